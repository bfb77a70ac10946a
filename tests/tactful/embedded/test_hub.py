import os
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from huggingface_hub import constants, file_download

from tactful.embedded.header import read_header
from tactful.embedded.hub import choose_gguf
from tactful.embedded.weights import model_file
from tactful.errors import TactfulError
from tests.tactful.embedded.local_hub import NAME


@pytest.fixture
def models(tmp_path):
    return tmp_path / "cache" / "models"


def test_a_model_is_fetched_once_then_used_offline(hub, models, write_checkpoint, capsys):
    write_checkpoint(hub.folder)
    with ThreadPoolExecutor(2) as threads:
        [file] = set(threads.map(lambda _: model_file(NAME, models), range(2)))
    assert read_header(file).architecture == "llama"
    assert hub.downloads().count("model.safetensors") == 1
    assert list(models.rglob("*.safetensors")) == []
    assert not any("agent/" in agent or "torch" in agent for *_, agent in hub.requests)
    output = capsys.readouterr()
    assert output.out == ""
    assert f"Downloading {NAME}" in output.err and f"Converting {NAME}" in output.err

    hub.requests.clear()
    assert model_file(NAME, models) == file
    assert hub.requests == []


def test_a_killed_download_does_no_harm(hub, models, write_checkpoint, start_user, eventually):
    write_checkpoint(hub.folder)
    hub.flowing.clear()
    user = start_user("model", NAME, models.parent, env=os.environ | {"HF_ENDPOINT": hub.url})
    eventually(lambda: "model.safetensors" in hub.downloads())
    user.kill()
    hub.flowing.set()
    file = model_file(NAME, models)
    assert read_header(file).architecture == "llama"
    assert [path for path in models.iterdir() if path.is_dir()] == [file.parent]


@pytest.mark.parametrize("damaged", [False, True])
def test_a_download_that_was_cut_off_carries_on_unless_its_half_is_damaged(
    hub, models, write_checkpoint, monkeypatch, damaged
):
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 1000)
    monkeypatch.setattr(file_download, "time", SimpleNamespace(sleep=lambda _: None))
    write_checkpoint(hub.folder)
    size, hub.cut_after = (hub.folder / "model.safetensors").stat().st_size, 40_000
    with pytest.raises(TactfulError, match="carries on where it stopped"):
        model_file(NAME, models)
    [half] = models.rglob("model.safetensors")
    assert half.stat().st_size == hub.cut_after
    if damaged:
        half.write_bytes(half.read_bytes()[:-8] + bytes(8))

    hub.cut_after = None
    file = model_file(NAME, models)
    assert hub.weights_sent == size * (1 + damaged)
    assert [path for path in models.iterdir() if path.is_dir()] == [file.parent]
    assert file.read_bytes() == model_file(str(hub.folder), models).read_bytes()


def test_weights_that_cannot_be_converted_are_not_kept(hub, models, write_checkpoint):
    write_checkpoint(hub.folder)
    (hub.folder / "model.safetensors").write_text("A page from a proxy")
    with pytest.raises(TactfulError, match="corrupt"):
        model_file(NAME, models)
    assert not any(path.is_dir() for path in models.iterdir())


def test_every_part_of_the_chosen_gguf_is_fetched(hub, models):
    parts = [f"m-Q8_0-0000{part}-of-00002.gguf" for part in (1, 2)]
    (hub.folder / "big").mkdir()
    for file in ["m-Q4_0.gguf", *(f"big/{part}" for part in parts)]:
        (hub.folder / file).write_text(file)
    assert model_file(NAME, models).name == "m-Q4_0.gguf"
    first = model_file(f"{NAME}:q8_0", models)
    assert first.name == parts[0]
    assert sorted(file.name for file in first.parent.iterdir()) == parts


def test_an_unknown_repository(hub, models):
    with pytest.raises(TactfulError, match="no model maker/other on Hugging Face"):
        model_file("maker/other", models)


def test_a_repository_without_a_model(hub, models):
    with pytest.raises(TactfulError, match="neither GGUF files nor a safetensors model"):
        model_file(NAME, models)


def test_no_network(hub, models):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(TactfulError, match="Check the network"):
        model_file(NAME, models)


@pytest.mark.parametrize(
    ("architecture", "size", "message"),
    [("mamba", None, "this model is 'mamba'"), ("llama", 10**17, "Too little disk space")],
)
def test_refusals_come_before_weights(architecture, size, message, hub, models, write_checkpoint):
    write_checkpoint(hub.folder, model_type=architecture)
    hub.claimed_size = size
    with pytest.raises(TactfulError, match=message):
        model_file(NAME, models)
    assert "model.safetensors" not in hub.downloads()


GGUFS = ["m-BF16.gguf", "m-F16.gguf", "m-Q4_0_4_4.gguf", "m.q4_k_m.gguf", "mmproj-Q4_0.gguf"]


@pytest.mark.parametrize(
    ("files", "choice", "chosen"),
    [
        (GGUFS, None, ["m.q4_k_m.gguf"]),
        (GGUFS, "f16", ["m-F16.gguf"]),
        (GGUFS, "m-BF16.gguf", ["m-BF16.gguf"]),
        (["only.gguf", "imatrix.gguf"], None, ["only.gguf"]),
        (["model.safetensors"], None, []),
    ],
)
def test_choosing_a_quantisation(files, choice, chosen):
    assert choose_gguf(files, choice) == chosen


def test_a_wrong_choice_lists_the_right_ones():
    with pytest.raises(TactfulError, match=r"It has: 'm-BF16\.gguf', 'm-F16\.gguf'"):
        choose_gguf(GGUFS, "Q4_0")
