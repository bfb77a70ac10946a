"""A scenario, and the TOML or JSON file that holds some."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError
from pydantic_core import ErrorDetails

from evaluation.errors import EvaluationError
from evaluation.files import read_document
from evaluation.sheet import fold

BUILT_IN = Path(__file__).parent / "built_in.toml"
MOST_CHARACTERS = 10_000_000
MOST_TURNS = 100

_Label = Annotated[str, StringConstraints(max_length=200)]
_Line = Annotated[str, StringConstraints(min_length=1, max_length=50_000)]


class Scenario(BaseModel):
    """What one user says, whatever the replies. Every agent therefore hears the same."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True
    )

    id: Annotated[_Label, StringConstraints(min_length=1)]
    personality: _Label = ""
    mood: _Label = ""
    """Both are labels for the report. No agent is told them."""
    turns: Annotated[tuple[_Line, ...], Field(min_length=1, max_length=MOST_TURNS)]


def load_scenarios(paths: Sequence[Path], only: Sequence[str] = ()) -> list[Scenario]:
    found: dict[str, Scenario] = {}
    for path in paths:
        for scenario in _load(path):
            if fold(scenario.id) in found:
                raise EvaluationError(f"{path}: two scenarios have the id {scenario.id!r}.")
            found[fold(scenario.id)] = scenario
    wanted = {fold(name) for name in only} or found.keys()
    if unknown := wanted - found.keys():
        raise EvaluationError(f"There is no scenario {min(unknown)!r}. --list shows them.")
    return [scenario for name, scenario in found.items() if name in wanted]


def _load(path: Path) -> list[Scenario]:
    parsed = read_document(path, MOST_CHARACTERS)
    if isinstance(parsed, dict) and [fold(key) for key in parsed] in (["scenario"], ["scenarios"]):
        [parsed] = parsed.values()
    if not parsed:
        raise EvaluationError(f"{path} has no scenarios. Each needs an id and turns.")
    entries = parsed if isinstance(parsed, list) else [parsed]
    return [_scenario(entry, f"{path}, scenario {n}") for n, entry in enumerate(entries, 1)]


def _scenario(entry: object, place: str) -> Scenario:
    if not isinstance(entry, dict):
        raise EvaluationError(f"{place} must be a table with an id and turns.")
    try:
        return Scenario.model_validate({fold(k): v for k, v in entry.items() if v is not None})
    except ValidationError as error:
        # A misspelt key is the cause of the missing one.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise EvaluationError(f"{place}: {_problem(first)}.") from None


def _problem(error: ErrorDetails) -> str:
    field = " ".join(str(part + 1 if isinstance(part, int) else part) for part in error["loc"])
    if error["type"] == "extra_forbidden":
        return f"there is no key {field[:60]!r}. Use {', '.join(Scenario.model_fields)}"
    return f"{field}: {error['msg'].replace('tuple', 'list').replace('Tuple', 'The list')}"
