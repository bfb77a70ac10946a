"""Fetching a language model from the Hugging Face hub, in GGUF or to be converted to it."""

import re
from collections.abc import Collection
from fnmatch import fnmatch
from pathlib import Path

from tactful.embedded.checkpoint import WEIGHTS, read_config
from tactful.embedded.convert import convert
from tactful.embedded.repository import Repository, opened
from tactful.errors import TactfulError

# Best first. Q4_0 leads because llama.cpp repacks it for speed on a CPU.
_QUANTISATIONS = ("Q4_0", "Q4_K_M", "Q4_K_S", "IQ4_NL", "IQ4_XS", "Q5_K_M", "Q6_K", "Q8_0")
_PART = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf$)")
_TOKENIZER = ("tokenizer.json", "tokenizer_config.json", "chat_template.jinja")
# Sixteen-bit weights shrink to less than this share.
_CONVERTED_SHARE = 0.35


def fetch_model(name: str, choice: str | None, downloads: Path, target: Path) -> None:
    """Fill the new folder `target` with the model in GGUF."""
    target.mkdir()
    with opened(name, downloads) as repository:
        if files := choose_gguf(repository.files, choice):
            for path in repository.download(files):
                path.rename(target / path.name)
        else:
            _download_safetensors(repository)
            convert(repository.folder, target / "model.gguf", label=name)


def choose_gguf(files: Collection[str], choice: str | None) -> list[str]:
    """Every part of the GGUF that `choice` names, or of the best for a CPU. Empty if none is."""
    models: dict[str, list[str]] = {}
    for file in sorted(files):
        # An mmproj file is a model's eyes, and an imatrix file a by-product of quantising it.
        if file.endswith(".gguf") and not re.search(r"(^|/)imatrix|mmproj|imatrix\.gguf$", file):
            models.setdefault(_PART.sub("", file), []).append(file)
    if choice is None and len(models) <= 1:
        return next(iter(models.values()), [])
    for wanted in _QUANTISATIONS if choice is None else [_PART.sub("", choice)]:
        whole_word = re.compile(rf"(?<![a-z0-9]){re.escape(wanted)}(?!\w)", re.IGNORECASE)
        if matches := [model for model in models if whole_word.search(model)]:
            return models[min(matches, key=len)]
    raise TactfulError(
        "Name one of this repository's GGUF files after a colon, as in owner/name:file. "
        f"It has: {', '.join(map(repr, models)) or 'none'}."
    )


def _download_safetensors(repository: Repository) -> None:
    weights = [file for file in repository.files if fnmatch(file, WEIGHTS) and "/" not in file]
    if not weights or "config.json" not in repository.files:
        raise TactfulError(f"{repository.name} holds neither GGUF files nor a safetensors model.")
    # Refuse what cannot be converted before spending gigabytes on it.
    repository.download_quietly("config.json")
    read_config(repository.folder)
    tokenizer = [file for file in _TOKENIZER if file in repository.files]
    repository.download(tokenizer + weights, room_to_spare=_CONVERTED_SHARE)
