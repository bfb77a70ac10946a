"""What the operator has set: who may talk to the bot, where, how often, and in what voice."""

import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
)

from agent.explanation import Tone
from persona.characters import DEFAULT
from server.bots.incoming import Channel, SetupError

Platform = Literal["slack", "discord"]

_IDS = {
    "slack": (r"[CDGSUW](?=.*\d)[A-Z0-9]+", "C0123ABCDEF"),
    "discord": (r"[0-9]+", "81384788765712384"),
}


def _an_id(text: str, info: ValidationInfo) -> str:
    if not info.context:
        return text
    shape, example = _IDS[info.context["platform"]]
    if not re.fullmatch(shape, text.upper()):
        raise ValueError(f"{text[:40]!r} is not an id such as {example}. Names cannot be used")
    return text.upper()


def _a_character(name: str, info: ValidationInfo) -> str:
    known: Collection[str] = info.context["characters"] if info.context else [name]
    if found := [each for each in known if each.lower() == name.lower()]:
        return found[0]
    raise ValueError(f"There is no character {name[:40]!r}. Use one of: {', '.join(known)}")


Id = Annotated[str, AfterValidator(_an_id)]


class _Table(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True
    )


class Voice(_Table):
    character: Annotated[str, AfterValidator(_a_character)] | None = None
    tone: Annotated[Tone, BeforeValidator(lambda word: str(word).strip().lower())] | None = None


class Allow(_Table):
    """A list that is left out restricts nothing. An empty one lets no one in."""

    users: frozenset[Id] | None = None
    roles: frozenset[Id] | None = None
    channels: frozenset[Id] | None = None
    direct_messages: bool = True


class Rules(Voice):
    messages_per_minute: int = Field(12, ge=1, le=60_000)
    thread_minutes: int = Field(120, ge=1, le=7 * 24 * 60)
    moderators: frozenset[Id] = frozenset()
    """Users and roles, besides those whom the platform counts as moderators."""
    allow: Allow = Allow()
    channels: dict[Id, Voice] = {}

    def character_in(self, channel: Channel) -> str:
        return next((v.character for v in self._voices(channel) if v.character), DEFAULT)

    def tone_in(self, channel: Channel) -> Tone | None:
        return next((voice.tone for voice in self._voices(channel) if voice.tone), None)

    def _voices(self, channel: Channel) -> list[Voice]:
        return [*(self.channels[each] for each in channel.lineage if each in self.channels), self]


def load_rules(path: Path, platform: Platform, characters: Collection[str]) -> Rules:
    """The file has a table for each platform."""
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SetupError(f"{path} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise SetupError(f"{path} is not TOML in UTF-8: {error}.") from None
    if not tables:  # Saved empty by mistake, it would let everyone in.
        raise SetupError(f"{path} has no [slack] or [discord] table.")
    if stray := [name for name in tables if name not in _IDS]:
        fix = "be in lower case" if stray[0].lower() in _IDS else "stand under [slack] or [discord]"
        raise SetupError(f"{path}: {stray[0]} must {fix}.")
    context = {"platform": platform, "characters": characters}
    try:
        return Rules.model_validate(tables.get(platform, {}), context=context)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(
            p for p in (platform, *first["loc"]) if isinstance(p, str) and p != "[key]"
        )
        cause = first["msg"].removeprefix("Value error, ").replace("frozenset", "list")
        cause = "There is no such setting" if first["type"] == "extra_forbidden" else cause
        raise SetupError(f"{path}: {where}: {cause}.") from None
