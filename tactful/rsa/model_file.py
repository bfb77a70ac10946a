"""Models as JSON or TOML files, and the bundled ones."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from evaluation.files import DOCUMENTS, read_document
from evaluation.sheet import fold
from pragmatics import CategoryMetaphor, Politeness, Teasing
from pragmatics.errors import unknown
from tactful.errors import TactfulError
from tactful.rsa.sheet import MOST_CHARACTERS

_MODELS = Path(__file__).parent / "models"
BUNDLED = {
    "politeness": _MODELS / "politeness.toml",
    "two-utility": _MODELS / "politeness.toml",
    "teasing": _MODELS / "teasing.toml",
    "metaphor": _MODELS / "metaphor.toml",
    "typicality": _MODELS / "typicality.csv",
}

# Shapes and ranges are left to `pragmatics`, whose messages name the utterance and the state.
_Values: TypeAlias = Any
_Model: TypeAlias = Politeness | Teasing | CategoryMetaphor


class _File(BaseModel, ABC):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    alpha: float | None = None

    def arguments(self) -> dict[str, Any]:
        """What the file sets; the model's own defaults cover the rest."""
        return {key: value for key, value in self if value is not None}

    @abstractmethod
    def build(self) -> _Model: ...


class _RatingFile(_File):
    utterances: list[str] | None = None
    states: list[int | float]
    lexicon: _Values
    costs: _Values = None
    state_prior: _Values = None
    phis: list[float] | None = None
    phi_prior: _Values = None
    alpha2: float | None = None
    lambda_: float | None = Field(None, alias="lambda")

    def arguments(self) -> dict[str, Any]:
        if self.utterances is None and not isinstance(self.lexicon, dict):
            raise TactfulError("utterances is missing. List them, or name each row of the lexicon.")
        utterances = list(self.lexicon) if self.utterances is None else self.utterances
        return super().arguments() | {"utterances": utterances, "lexicon": self.lexicon}


class _PolitenessFile(_RatingFile):
    simple_lambda: float = 1.25

    def arguments(self) -> dict[str, Any]:
        return {key: value for key, value in super().arguments().items() if key != "simple_lambda"}

    def build(self) -> _Model:
        return Politeness(**self.arguments())


class _TwoUtilityFile(_PolitenessFile):
    def arguments(self) -> dict[str, Any]:
        return {"lambda_": self.simple_lambda} | super().arguments()


class _TeasingFile(_RatingFile):
    p_good_given_state: list[_Values]
    p_high_given_state: list[_Values]
    valences: list[str] | None = None
    arousals: list[str] | None = None
    goals: list[str] | None = None
    goal_prior: _Values = None

    def build(self) -> _Model:
        return Teasing(**self.arguments())


class _MetaphorFile(_File):
    categories: list[str]
    features: list[str]
    feature_priors: _Values
    category_prior: _Values
    goal_prior: _Values = None

    def build(self) -> _Model:
        required = {"feature_priors": self.feature_priors, "category_prior": self.category_prior}
        return CategoryMetaphor(**self.arguments() | required)


_KINDS: dict[str, type[_File]] = {
    "politeness": _PolitenessFile,
    "two-utility": _TwoUtilityFile,
    "teasing": _TeasingFile,
    "metaphor": _MetaphorFile,
}


def locate(name: str) -> Path:
    """A bundled model's file, or the user's own."""
    if name in BUNDLED:
        return BUNDLED[name]
    path = Path(name)
    if not path.suffix:
        raise TactfulError(f"{unknown('model', name, list(BUNDLED))} Or give a file's path.")
    return path


def load_model(name: str, overrides: dict[str, float]) -> tuple[str, _Model]:
    """The kind of model that `name` holds, and the model, with `overrides` replacing its keys."""
    path = locate(name)
    if path.suffix.lower() not in DOCUMENTS:
        raise TactfulError(f"{path} should end in .json or .toml, or .csv for typicality ratings.")
    parsed = read_document(path, MOST_CHARACTERS)
    if not isinstance(parsed, dict):
        raise TactfulError(f'{path} must hold one object, with a "model" key.')
    settings = {fold(key): value for key, value in parsed.items()} | overrides
    if not (stated := fold(str(settings.pop("model", None) or ""))):
        raise TactfulError(f'{path} has no "model" key. Set it to one of {", ".join(_KINDS)}.')
    kind = name if name in BUNDLED else stated
    if kind not in _KINDS:
        raise TactfulError(unknown("model", kind, list(_KINDS)))
    schema = _KINDS[kind]
    keys = [field.alias or key for key, field in schema.model_fields.items()]
    for key in settings:
        if key not in keys:
            raise TactfulError(unknown(f"key for a {kind} model:", key, keys))
    try:
        return kind, schema.model_validate(settings).build()
    except ValidationError as error:
        raise TactfulError(f"{path}: {_describe(error)}") from error


def _describe(error: ValidationError) -> str:
    problem = error.errors()[0]
    key, *inside = problem["loc"]
    if problem["type"] == "missing":
        return f"{key} is missing. Add it."
    entry = f", entry {inside[0] + 1}," if inside and isinstance(inside[0], int) else ""
    expected = problem["msg"].replace("integer", "number")
    return f"{key}{entry} is {problem['input']!r:.60}. {expected}."
