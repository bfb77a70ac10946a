"""Everything that is kept about people, and the changes that span several kinds of it."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from datetime import UTC, datetime, timedelta
from typing import Literal

from pydantic import AliasChoices, BaseModel, Field, JsonValue, field_validator

from persona import profile, rate
from persona.archive import Archive, Entry
from persona.backlog import Backlog
from persona.conversations import Conversations
from persona.database import Database, Record, pages
from persona.errors import Refused
from persona.facts import Facts
from persona.line import Place, in_line
from persona.moods import Moods
from persona.person import Person, digest
from persona.profile import Choices, Profile
from persona.state import StateModel
from reading.embedder import Embedder

CACHE_LASTS = timedelta(days=30)
STATES_LAST = timedelta(days=365)


class Cached(Record, frozen=True):
    value: JsonValue


class Imported(BaseModel, frozen=True, coerce_numbers_to_str=True):
    """A message from somewhere else."""

    id: str | None = Field(None, min_length=1, max_length=256)
    role: Literal["user", "assistant"]
    content: str
    time: datetime | None = Field(
        None,
        description="ISO 8601 (UTC by default), or seconds since 1970.",
        # Under another program's name, a time would be dropped and the message dated today.
        validation_alias=AliasChoices("time", "timestamp", "created_at", "create_time"),
    )
    name: str = Field("", max_length=256)

    @field_validator("time")
    @classmethod
    def _in_utc(cls, time: datetime | None) -> datetime | None:
        time = time and time.replace(tzinfo=time.tzinfo or UTC)
        if time and not 1970 <= time.year < 3000:
            raise ValueError("Must lie between the years 1970 and 2999")
        return time


class Store:
    """With `own_redis`, an erasure also rewrites Redis's log, which keeps deleted values."""

    def __init__(
        self,
        database: Database,
        embedder: Embedder,
        state_model: StateModel,
        *,
        states_last: timedelta = STATES_LAST,
        own_redis: bool = False,
    ) -> None:
        self.database = database
        self.embedder = embedder
        self.state_model = state_model
        self.archive = Archive(database, embedder)
        self.conversations = Conversations(database, self.archive)
        self.facts = Facts(database)
        self.moods = Moods(database, states_last)
        self.backlog = Backlog(database)
        self._own_redis = own_redis

    def turn_of(
        self, person: Person, *, cut_in: bool = False
    ) -> AbstractAsyncContextManager[Place]:
        """One person's turns, imports and erasures happen one at a time."""
        return in_line(self.database, f"{person.prefix}:line", cut_in=cut_in)

    async def profile(self, person: Person) -> Profile:
        return await profile.load(self.database, person)

    async def choose(self, person: Person, change: Choices) -> Choices:
        """Turning memory off also stops whatever was about to be kept."""
        commands = profile.changes(person, change)
        if change.memory is False:
            async with self.turn_of(person, cut_in=True) as place:
                await place.write([*commands, ("DEL", self.backlog.key(person))])
        else:
            await self.database.write(commands)
        return (await self.profile(person)).choices

    async def import_messages(self, person: Person, messages: Sequence[Imported]) -> list[str]:
        """Their ids. Importing the same messages again changes nothing."""
        entries = await asyncio.to_thread(_entries, messages)
        ids = [entry.id for entry in entries]
        if len(set(ids)) < len(ids):
            raise Refused("Two of the messages have the same id, so one would replace the other.")
        async with self.turn_of(person) as place:
            if (await self.profile(person)).choices.memory is False:
                raise Refused("This person has turned memory off, so nothing can be imported.")
            held = await self.archive.get(person, ids)
            # A turn's own messages, as in an export that is imported again, stay as they are.
            new = [
                e for e, old in zip(entries, held, strict=True) if not (old and old.conversation)
            ]
            for batch in pages(new):
                await place.write(await self.archive.additions(person, batch))
        return ids

    async def delete_conversation(self, person: Person, conversation: str) -> bool:
        """Its facts go with it. False if there is no such conversation."""
        async with self.turn_of(person) as place:
            turns = await self.conversations.turns(person, conversation)
            if not turns:
                return False
            ids = [turn.id for turn in turns]
            await place.write(self.backlog.removals(person, ids))
            facts = [fact for fact in await self.facts.of(person) if fact.message in ids]
            said = [entry for turn in turns for entry in turn.entry_ids]
            await place.write(
                [
                    *self.facts.removals(person, facts),
                    *self.conversations.turn_removals(person, turns),
                    *(c for batch in pages(said) for c in self.archive.removals(person, batch)),
                    *self.conversations.removals(person, conversation),
                ]
            )
        await self._purge_disk()
        return True

    async def start_afresh(self, person: Person) -> None:
        """For someone who erases their own data, which must not be what turns memory back on."""
        off = (await self.profile(person)).choices.memory is False
        await self.erase(person)
        if off:
            await self.choose(person, Choices(memory=False))

    async def erase(self, person: Person) -> None:
        """No key survives, and turns in progress keep nothing. If cut short, run it again."""
        async with self.turn_of(person, cut_in=True) as place:
            await place.write([("DEL", self.backlog.key(person))])
            for conversation in await self.conversations.ids(person):
                turns = await self.conversations.turns(person, conversation)
                for batch in pages(turns):
                    await place.write(self.conversations.turn_removals(person, batch))
                await place.write(self.conversations.removals(person, conversation))
            keys = [
                *self.archive.keys(person),
                *self.conversations.keys(person),
                *self.facts.keys(person),
                self.moods.key(person),
                self.backlog.line(person),
                profile.key(person),
                rate.key(person),
            ]
            await place.write([("UNLINK", key) for key in keys])
            await self.backlog.cross_off(person, due_by=2 * time.time())
        self.archive.release(person)
        await self._purge_disk()

    async def cached(self, *parts: str) -> JsonValue:
        (found,) = await self.database.records(Cached, [_cache_key(parts)])
        return found.value if found else None

    async def cache(self, *parts: str, value: JsonValue) -> None:
        """Keep a model's general knowledge for everyone. It must be about no one."""
        record, seconds = Cached(value=value).model_dump_json(), int(CACHE_LASTS.total_seconds())
        await self.database.run("SET", _cache_key(parts), record, "EX", seconds)

    async def aclose(self) -> None:
        await self.archive.aclose()
        await self.database.aclose()

    async def _purge_disk(self) -> None:
        if self._own_redis:
            await self.database.rewrite_log()


def _entries(messages: Sequence[Imported]) -> list[Entry]:
    now = time.time()
    return [
        Entry(
            id=message.id or digest(message.role, message.content, str(message.time), str(place)),
            role=message.role,
            content=message.content,
            time=message.time.timestamp() if message.time else now,
            conversation=None,
            name=message.name,
        )
        for place, message in enumerate(messages)
    ]


def _cache_key(parts: Sequence[str]) -> str:
    return f"tactful:cache:{digest(*parts)}"
