"""Reading a user's file as text, and writing a file whole or not at all."""

import tempfile
from pathlib import Path

from evaluation.errors import EvaluationError


def read_text(path: Path, most_characters: int) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(most_characters + 1)
    except OSError as error:
        raise EvaluationError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise EvaluationError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    if len(text) > most_characters:
        raise EvaluationError(f"{path} is over the limit of {most_characters:,} characters.")
    return text


def write_text(path: Path, text: str) -> None:
    """Only its owner can read the file, as it may hold people's conversations."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".partial", delete=False) as file:
            file.write(text.encode(errors="replace"))
        Path(file.name).replace(path)
    except OSError as error:
        raise EvaluationError(f"Cannot write {path}: {error.strerror}.") from error
