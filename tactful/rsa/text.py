"""Read a user's file as text."""

from pathlib import Path

from tactful.errors import TactfulError

MAX_BYTES = 10_000_000


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise TactfulError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB.")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise TactfulError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise TactfulError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
