"""Mistakes in `.env` and the environment that would otherwise leave a setting at its default."""

import difflib
import io
import logging
import os
from collections.abc import Collection
from pathlib import Path

from dotenv.parser import parse_stream

from evaluation.errors import EvaluationError
from evaluation.files import read_text
from tactful.errors import TactfulError

PREFIX = "TACTFUL_"

_MOST_CHARACTERS = 1_000_000
_ALIKE = 0.8

_log = logging.getLogger(__name__)


def check_file(path: Path, known: Collection[str]) -> None:
    """Other programs' lines are left alone. No value is repeated, as some are secrets."""
    if not path.is_file():  # A folder of this name is a virtual environment.
        return
    try:
        text = read_text(path, _MOST_CHARACTERS)
    except EvaluationError as error:
        raise TactfulError(str(error)) from None
    for name, value, (written, first_line), unreadable in parse_stream(io.StringIO(text)):
        line = first_line + written[: -len(written.lstrip())].count("\n")
        name = (name or "").upper()
        if unreadable and PREFIX in written.upper():
            problem = "write NAME=value, and close any quote"
        elif not name.startswith(PREFIX):
            continue
        elif value is None:
            problem = "write NAME=value"
        elif name not in known:
            hint = f"Did you mean {meant}?" if (meant := _nearest(name, known)) else ""
            raise TactfulError(f"{path}, line {line}: {name} is not a setting. {hint}".strip())
        elif value.startswith("$(") or "=$(" in value:
            problem = "$(…) is not run here. Run it in a shell, and paste what it prints"
        elif value.startswith(tuple("“”„‘’")):
            problem = "the quotes are curly. Use straight ones, or none"
        else:
            continue
        raise TactfulError(f"{path}, line {line}: {problem}.")


def check_environment(known: Collection[str]) -> None:
    """Only near misses, and only a warning: Kubernetes and clients set TACTFUL_* names too."""
    given = {name.upper() for name in os.environ if name.upper().startswith(PREFIX)}
    for name in sorted(given.difference(known)):
        if (meant := _nearest(name, known)) and meant not in given:
            _log.warning("%s is not a setting, and is ignored. Did you mean %s?", name, meant)


def _nearest(name: str, known: Collection[str]) -> str | None:
    endings = [each.removeprefix(PREFIX) for each in known]
    close = difflib.get_close_matches(name.removeprefix(PREFIX), endings, n=1, cutoff=_ALIKE)
    return PREFIX + close[0] if close else None
