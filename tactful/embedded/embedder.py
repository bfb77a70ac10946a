"""The sentence embedder that recall uses, downloaded once."""

from functools import partial
from pathlib import Path

from reading.embedder import MODEL_FILE, TOKENIZER_FILE
from tactful.embedded.files import build_once, downloads_for, file_errors

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_FILES = {"onnx/model_quantized.onnx": MODEL_FILE, "tokenizer.json": TOKENIZER_FILE}


def embedder_folder(cache_dir: Path) -> Path:
    """The folder to give to `Embedder`. Only the first call uses the network."""
    folder = cache_dir / "embedders" / REPOSITORY.replace("/", "--")
    with file_errors(f"prepare the embedder {REPOSITORY}"):
        return build_once(folder, partial(_download, downloads_for(folder)))


def _download(downloads: Path, target: Path) -> None:
    # The hub's library is slow to load, and only a first start needs it.
    from tactful.embedded.repository import opened

    target.mkdir()
    with opened(REPOSITORY, downloads) as repository:
        for path, name in zip(repository.download(list(_FILES)), _FILES.values(), strict=True):
            path.rename(target / name)
