"""What a person has chosen, and what has been learned about how they talk. It holds no text.

It is a hash with one JSON value a field, so a choice made during a turn is not overwritten by it.
"""

import json
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from persona.affect import Affect
from persona.database import Command, Database, Record, parse
from persona.person import Person
from persona.rapport import STRANGER, Rapport
from persona.state import UserState

TraitName = Literal[
    "wordiness", "formality", "directness",
    "openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism",
]  # fmt: skip


class Choices(BaseModel, frozen=True, extra="forbid"):
    """Null leaves a choice to the default. As a change, only the fields that were set count."""

    memory: bool | None = Field(None, description="Off, nothing is kept, and nothing kept is used.")
    tone: Literal["candid", "balanced", "gentle", "playful"] | None = None
    length: Literal["short", "long"] | None = None
    teasing: bool | None = None
    big_five: bool = Field(False, description="Whether Big Five traits may be inferred.")
    traits: dict[TraitName, Annotated[float, Field(ge=0, le=1)]] = Field(
        {}, description="What they say of themselves, 0 to 1. It beats any estimate."
    )


class Profile(Record, frozen=True):
    choices: Choices = Choices()
    rapport: Rapport = STRANGER
    state: UserState | None = None
    affects: dict[str, Affect] = Field(default_factory=dict)
    """Each character's feelings toward them."""


def key(person: Person) -> str:
    return f"{person.prefix}:profile"


async def load(database: Database, person: Person) -> Profile:
    stored: Mapping[bytes, bytes] = await database.run("HGETALL", key(person))
    fields = {name.decode(): json.loads(value) for name, value in stored.items()}
    choices = {name: fields.pop(name) for name in Choices.model_fields if name in fields}
    return parse(Profile, json.dumps({**fields, "choices": choices}))


def changes(person: Person, change: Choices | Profile) -> list[Command]:
    """Stores the fields that were set, and no others."""
    fields = change.model_dump(mode="json")
    pairs = [
        part
        for name in sorted(change.model_fields_set - {"choices"})
        for part in (name, json.dumps(fields[name], separators=(",", ":")))
    ]
    return [("HSET", key(person), "format", 1, *pairs)] if pairs else []
