"""A target as it is written on the command line: what it is, then `,name=value` settings."""

import re
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, HttpUrl, ValidationError, field_validator

from agent.explanation import Tone
from tactful.errors import TactfulError

Kind = Literal["tactful", "model", "endpoint", "file"]

_SETTINGS: dict[Kind, tuple[str, ...]] = {
    "tactful": ("name", "character", "tone"),
    "model": ("name", "character", "system", "temperature"),
    "endpoint": ("name", "character", "system", "temperature", "model", "key"),
    "file": ("name", "character"),
}
_BEFORE_SETTING = re.compile(r",\s*(?=\w+=)")


class Spec(BaseModel, frozen=True):
    kind: Kind
    source: str = Field(repr=False)
    name: str | None = Field(None, min_length=1, max_length=100)
    character: str | None = None
    tone: Tone | None = None
    system: Path | None = None
    temperature: float = Field(0.7, ge=0, le=2)
    model: str | None = Field(None, min_length=1)
    key: str | None = Field(None, repr=False)
    """The name of a variable, so that the key stays out of the shell's history."""

    @field_validator("tone", mode="before")
    @classmethod
    def _in_any_case(cls, word: str) -> str:
        return word.lower()

    @classmethod
    def parse(cls, text: str) -> Self:
        source, *settings = _BEFORE_SETTING.split(text)
        kind = _kind(source)
        given = {name.lower(): value for name, _, value in (s.partition("=") for s in settings)}
        if unknown := given.keys() - _SETTINGS[kind]:
            raise TactfulError(
                f"The {kind} target has no setting {min(unknown)!r}. "
                f"It takes {', '.join(_SETTINGS[kind])}."
            )
        try:
            return cls.model_validate({"kind": kind, "source": source, **given})
        except ValidationError as error:
            first = error.errors()[0]
            raise TactfulError(f"The {kind} target's {first['loc'][0]}: {first['msg']}.") from None

    @property
    def label(self) -> str:
        if self.name:
            return self.name
        match self.kind:
            case "file":
                return Path(self.source).stem
            case "endpoint":
                base = self.model or urlsplit(self.source).netloc.rpartition("@")[2]
            case _:
                base = self.kind
        parts = (base, self.character, self.tone, self.system and self.system.stem)
        return "/".join(part for part in parts if part)


def _kind(source: str) -> Kind:
    if source == "tactful":
        return "tactful"
    if source == "model":
        return "model"
    if "://" in source:
        try:
            HttpUrl(source)
        except ValidationError:
            raise TactfulError("An endpoint is a URL such as http://localhost:8080/v1.") from None
        return "endpoint"
    if not Path(source).exists():
        raise TactfulError(
            f"There is no file {source!r}. A target is tactful, model, a file of transcripts, "
            "or a URL such as http://localhost:8080/v1."
        )
    return "file"
