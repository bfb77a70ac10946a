import pytest

from tactful.embedded import embedder
from tactful.embedded.repository import Repository
from tactful.errors import TactfulError
from tests.tactful.embedded.local_hub import NAME


def test_a_broken_download_is_not_used_and_a_whole_one_is_never_repeated(
    hub,
    tmp_path,
    monkeypatch,
):
    monkeypatch.setattr(embedder, "REPOSITORY", NAME)
    cache = tmp_path / "cache"
    (hub.folder / "onnx").mkdir()
    (hub.folder / "onnx/model_quantized.onnx").write_text("weights")
    (hub.folder / "tokenizer.json").write_text("words")
    download = Repository._get

    def interrupted(repository, file, *arguments):
        if file == "tokenizer.json":
            raise ConnectionError
        download(repository, file, *arguments)

    with monkeypatch.context() as patch, pytest.raises(TactfulError, match="Check the network"):
        patch.setattr(Repository, "_get", interrupted)
        embedder.embedder_folder(cache)

    folder = embedder.embedder_folder(cache)
    files = {file.name: file.read_text() for file in folder.iterdir()}
    assert files == {"model.onnx": "weights", "tokenizer.json": "words"}
    assert hub.downloads().count("model_quantized.onnx") == 1
    hub.requests.clear()
    assert embedder.embedder_folder(cache) == folder
    assert hub.requests == []
