"""Read a user's file as text."""

from pathlib import Path

from tactful.errors import TactfulError

MAX_CHARACTERS = 10_000_000


def read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise TactfulError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise TactfulError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    if len(text) > MAX_CHARACTERS:
        raise TactfulError(f"{path} is over the limit of {MAX_CHARACTERS:,} characters.")
    return text
