"""Read a model or its data as text."""

from pathlib import Path

from evaluation import files
from evaluation.errors import EvaluationError
from tactful.errors import TactfulError

MAX_CHARACTERS = 10_000_000


def read_text(path: Path) -> str:
    try:
        return files.read_text(path, MAX_CHARACTERS)
    except EvaluationError as error:
        raise TactfulError(str(error)) from error
