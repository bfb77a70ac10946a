"""A character, however it was written down."""

import re
from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from persona.affect import Temperament

LONGEST_LINE = 500
LONGEST_TEXT = 20_000
MOST_LINES = 64
MOST_LORE = 1_000

AN_AI = "I am an AI, with no body, family, pets, job or past."

Line = Annotated[str, StringConstraints(min_length=1, max_length=LONGEST_LINE)]
Lines = Annotated[tuple[Line, ...], Field(max_length=MOST_LINES)]
Text = Annotated[str, StringConstraints(max_length=LONGEST_TEXT)]
Level = Annotated[float, Field(ge=0, le=1)]
ToneName = Annotated[
    Literal["candid", "balanced", "gentle", "playful"],
    BeforeValidator(lambda name: name.strip().lower() if isinstance(name, str) else name),
]

_STRICT = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)
_MACRO = re.compile(
    r"\{\{(?:(char)|(user)|(?://|comment:|hidden_key:)[^{}]*)\}\}|<(bot|char)>|<(user)>", re.I
)


class CharacterError(Exception):
    """A character cannot be loaded. The message names the file, the field and the fix."""


class Traits(BaseModel):
    """The Big Five, from 0 to 1. A trait near the middle goes unmentioned."""

    model_config = _STRICT

    openness: Level = 0.5
    conscientiousness: Level = 0.5
    extraversion: Level = 0.5
    agreeableness: Level = 0.5
    neuroticism: Level = 0.5


class Lore(BaseModel):
    """Something that the model is told only when a message brings it up."""

    model_config = _STRICT

    content: Text
    keys: Lines = ()
    secondary_keys: Lines = ()
    """If there are any, one of these must be mentioned too."""
    constant: bool = False
    """Told on every turn."""
    case_sensitive: bool = False

    @model_validator(mode="after")
    def _can_come_up(self) -> Self:
        if not self.keys and not self.constant:
            raise ValueError("nothing would bring it up. Give it keys, or make it constant")
        return self


class Character(BaseModel):
    """Texts are kept as written: `expand` fills in `{{char}}` and `{{user}}`."""

    model_config = _STRICT

    id: str
    name: Annotated[str, StringConstraints(min_length=1, max_length=100)]
    nickname: Annotated[str, StringConstraints(max_length=100)] = ""
    """If there is one, `{{char}}` stands for it."""
    description: Annotated[str, StringConstraints(max_length=LONGEST_LINE)] = ""
    """One line for a picker. The model never sees it."""
    role: Annotated[str, StringConstraints(max_length=LONGEST_LINE)] = ""
    """Follows the name: "an AI tutor"."""
    ai: bool = False
    """Whether it holds to `AN_AI`. A character from fiction may have a life."""
    facts: Lines = ()
    """In the first person."""
    traits: Traits = Traits()
    voice: Text = ""
    tone: ToneName | None = None
    temperament: Temperament = Temperament()
    greeting: Text = ""
    examples: Lines = ()
    """Lines that it might say. Candidates are compared with them; the model never sees them."""

    background: Text = ""
    scenario: Text = ""
    dialogue: Text = ""
    """Example exchanges, which the model does see."""
    system_prompt: Text = ""
    """Replaces the opening of the system message, which `{{original}}` stands for."""
    post_history_instructions: Text = ""
    lore: Annotated[tuple[Lore, ...], Field(max_length=MOST_LORE)] = ()

    @model_validator(mode="after")
    def _constant_lore_is_bounded(self) -> Self:
        if sum(len(lore.content) for lore in self.lore if lore.constant) > LONGEST_TEXT:
            raise ValueError(
                f"lore: its constant entries hold over {LONGEST_TEXT:,} characters, all sent on "
                "every turn. Give some of them keys instead"
            )
        return self

    def expand(self, text: str, user_name: str = "") -> str:
        """In one pass, so that a name which looks like a macro stays a name."""

        def filled(macro: re.Match[str]) -> str:
            if macro[1] or macro[3]:
                return self.nickname or self.name
            return (user_name or "the user") if macro[2] or macro[4] else ""

        return _MACRO.sub(filled, text)

    def greet(self, user_name: str = "") -> str:
        return self.expand(self.greeting, user_name or "friend")
