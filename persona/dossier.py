"""What is held about a person, laid out for them to see."""

import asyncio
import json
import time
from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import BaseModel, Field, JsonValue
from pydantic_core import to_jsonable_python

from persona.affect import Affect
from persona.archive import Entry
from persona.conversations import Conversation, Turn
from persona.database import pages
from persona.facts import Fact
from persona.moods import Moment
from persona.person import Person
from persona.profile import Choices, Profile
from persona.rapport import Rapport
from persona.state import BIG_FIVE, Mood, StateModel, UserState
from persona.store import Store


class KnownTrait(BaseModel, frozen=True):
    value: float | None = Field(description="0 to 1, or null if it is unknown.")
    error: float | None = Field(description="The standard error of an estimate.")
    source: Literal["stated", "estimated", "unknown"]


class About(BaseModel, frozen=True):
    choices: Choices
    mood: Mood
    traits: dict[str, KnownTrait]
    facts: list[Fact]
    rapport: Rapport
    message_count: int


class ExplainedTurn(Turn, frozen=True):
    explanation: JsonValue = Field(description="Null once it has expired.")


class Transcript(Conversation, frozen=True):
    turns: list[ExplainedTurn]


class Export(About, frozen=True):
    format: Literal[1] = 1
    user: str
    state: UserState | None
    affects: dict[str, Affect]
    states: list[Moment]
    conversations: list[Transcript]
    messages: list[Entry] = Field(description="All of them, imported ones too, ready to import.")


def current_state(model: StateModel, profile: Profile) -> UserState:
    """Another model's state means nothing to this one. The next turn rebuilds it."""
    return profile.state if profile.state and profile.state.model == model.name else model.blank()


def traits(
    model: StateModel, state: UserState, choices: Choices, facts: Sequence[Fact]
) -> dict[str, KnownTrait]:
    """What people say about themselves beats any estimate."""
    estimated = {
        name: KnownTrait(
            value=trait.value,
            error=trait.error,
            source="unknown" if trait.value is None else "estimated",
        )
        for name, trait in model.traits(state).items()
        if choices.big_five or name not in BIG_FIVE
    }
    stated = dict(fact.trait for fact in facts if fact.trait) | choices.traits
    return estimated | {
        name: KnownTrait(value=value, error=None, source="stated") for name, value in stated.items()
    }


def values(known: Mapping[str, KnownTrait]) -> dict[str, float]:
    """An unknown trait is not used."""
    return {name: trait.value for name, trait in known.items() if trait.value is not None}


async def about(store: Store, person: Person) -> About:
    profile, facts = await store.profile(person), await store.facts.of(person)
    state = current_state(store.state_model, profile)
    return About(
        choices=profile.choices,
        mood=store.state_model.mood(state, time.time()),
        traits=traits(store.state_model, state, profile.choices, facts),
        facts=facts,
        rapport=profile.rapport,
        message_count=await store.archive.count(person),
    )


async def explained_turns(store: Store, person: Person, conversation: str) -> list[ExplainedTurn]:
    return [
        ExplainedTurn(**dict(turn), explanation=why.explanation if why else None)
        for turns in pages(await store.conversations.turns(person, conversation))
        for turn, why in zip(turns, await store.conversations.whys(person, turns), strict=True)
    ]


async def export(store: Store, person: Person) -> Export:
    profile = await store.profile(person)
    return Export(
        **dict(await about(store, person)),
        user=person.name,
        state=profile.state,
        affects=profile.affects,
        states=await store.moods.between(person),
        conversations=[
            Transcript(**dict(each), turns=await explained_turns(store, person, each.id))
            for each in await store.conversations.listed(person)
        ],
        messages=await store.archive.entries(person),
    )


async def as_json(document: object, *, indent: int | None = None) -> str:
    """Record by record: in one call, pydantic would stop the event loop even from a thread."""

    def plain(part: object) -> object:
        return dict(part) if isinstance(part, Export | Transcript) else to_jsonable_python(part)

    return await asyncio.to_thread(
        json.dumps, document, default=plain, indent=indent, ensure_ascii=False
    )
