"""The sentence embedder that recall uses, downloaded once."""

from pathlib import Path

from huggingface_hub import constants

from reading.embedder import MODEL_FILE, TOKENIZER_FILE
from tactful.embedded.files import build_once, file_errors
from tactful.embedded.hub import Repository, hub_errors

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_FILES = {"onnx/model_quantized.onnx": MODEL_FILE, "tokenizer.json": TOKENIZER_FILE}


def embedder_folder(cache_dir: Path) -> Path:
    """The folder to give to `Embedder`. Only the first call uses the network."""
    with file_errors(f"prepare the embedder {REPOSITORY}"):
        return build_once(cache_dir / "embedders" / REPOSITORY.replace("/", "--"), _download)


def _download(target: Path) -> None:
    constants.HF_HUB_DISABLE_TELEMETRY = True
    downloads = target.with_name("downloads")
    with hub_errors(REPOSITORY):
        Repository(REPOSITORY).download(list(_FILES), downloads)
    target.mkdir()
    for published, name in _FILES.items():
        (downloads / published).rename(target / name)
