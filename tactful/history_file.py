"""A JSON file of earlier messages."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from persona.store import Imported
from tactful.errors import TactfulError


class _History(BaseModel):
    messages: list[Imported]


def read_history(path: Path) -> list[Imported]:
    try:
        return _History.model_validate_json(path.read_text(encoding="utf-8-sig")).messages
    except (OSError, UnicodeError) as error:
        raise TactfulError(f"{path} cannot be read as UTF-8 text: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or 'it must be {"messages": [...]}'
        raise TactfulError(f"{path}: {where}: {first['msg']}.") from None
