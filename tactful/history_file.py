"""A JSON file of earlier messages."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from evaluation.errors import EvaluationError
from evaluation.files import read_text
from persona.store import Imported
from tactful.errors import TactfulError

_MOST_CHARACTERS = 500_000_000


class _History(BaseModel):
    messages: list[Imported]


def read_history(path: Path) -> list[Imported]:
    try:
        return _History.model_validate_json(read_text(path, _MOST_CHARACTERS)).messages
    except EvaluationError as error:
        raise TactfulError(str(error)) from None
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or 'it must be {"messages": [...]}'
        raise TactfulError(f"{path}: {where}: {first['msg']}.") from None
