"""Reading a user's file as text, JSON or TOML, and writing a file whole or not at all."""

import json
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from evaluation.errors import EvaluationError

DOCUMENTS = (".json", ".toml")


def read_text(path: Path, most_characters: int) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(most_characters + 1)
    except OSError as error:
        raise EvaluationError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise EvaluationError(
            f"{path} is not UTF-8 text. Save it again as UTF-8 (from a spreadsheet, as CSV UTF-8)."
        ) from error
    if len(text) > most_characters:
        raise EvaluationError(f"{path} is over the limit of {most_characters:,} characters.")
    return text


def read_document(path: Path, most_characters: int) -> object:
    """JSON or TOML, as the file's name says."""
    suffix = path.suffix.lower()
    if suffix not in DOCUMENTS:
        raise EvaluationError(f"{path} should end in .json or .toml.")
    text = read_text(path, most_characters)
    try:
        if suffix == ".toml":
            return tomllib.loads(text)
        return json.loads(text, object_pairs_hook=_once) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        raise EvaluationError(f"{path} is not valid {suffix[1:].upper()}: {error}.") from error


def write_text(path: Path, text: str) -> None:
    """Only its owner can read the file, as it may hold people's conversations."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".partial", delete=False) as file:
            file.write(text.encode(errors="replace"))
        Path(file.name).replace(path)
    except OSError as error:
        raise EvaluationError(f"Cannot write {path}: {error.strerror}.") from error


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for key, value in pairs:
        if key in merged and merged[key] != value:
            raise ValueError(f"the key {key!r} has two different values")
        merged[key] = value
    return merged
