"""Conversations in Redis.

Under each person's prefix:

    conversations   sorted set   conversation id, by the time of its last turn
    rapport         string       what the listener has learned about them
    turns:ID        list         one `Turn` each, oldest first
    why:TURN        string       the turn's explanation; expires
    mark:DIGEST     string       a `Mark`, by the digest of a message and its reply; expires
"""

import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal, TypeVar, cast

from pydantic import BaseModel, Field, JsonValue, ValidationError
from redis.asyncio import BlockingConnectionPool, Redis
from redis.exceptions import RedisError

from persona.person import Person, digest
from persona.rapport import STRANGER, Rapport

EXPLANATIONS_LAST = timedelta(days=30)
ANONYMOUS_MARKS_LAST = timedelta(days=1)
CACHE_LASTS = timedelta(days=30)
TITLE_LENGTH = 60


class StoreError(Exception):
    """Redis could not be used. The message is fit to show to the user."""


class Record(BaseModel, frozen=True):
    format: Literal[1] = 1


class Turn(Record, frozen=True):
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    time: float = Field(default_factory=time.time)
    message: str
    reply: str
    verdict: JsonValue = None


class Why(Record, frozen=True):
    explanation: JsonValue


class Mark(Record, frozen=True):
    """What lets an exchange be recognised when a client sends it back as history."""

    conversation: str | None
    verdict: JsonValue


class Cached(Record, frozen=True):
    value: JsonValue


@dataclass(frozen=True)
class Conversation:
    id: str
    title: str
    updated: datetime


R = TypeVar("R", bound=BaseModel)


class Store:
    def __init__(self, url: str) -> None:
        try:
            # The default pool fails commands under load where this one makes them wait.
            pool = BlockingConnectionPool.from_url(url, decode_responses=True)
        except ValueError as error:
            raise StoreError(f"The Redis URL is not valid: {error}") from None
        self._redis = Redis.from_pool(pool)

    async def ping(self) -> None:
        with _reported():
            await self._redis.ping()

    async def aclose(self) -> None:
        await self._redis.aclose()

    async def append(
        self,
        person: Person,
        conversation: str,
        turn: Turn,
        explanation: JsonValue,
        rapport: Rapport,
    ) -> None:
        """Store the whole of a turn, or none of it."""
        mark = Mark(conversation=conversation, verdict=turn.verdict)
        why = Why(explanation=explanation)
        with _reported():
            async with self._redis.pipeline(transaction=True) as write:
                write.rpush(_turns_key(person, conversation), turn.model_dump_json())
                write.zadd(_conversations_key(person), {conversation: turn.time})
                write.set(_why_key(person, turn), why.model_dump_json(), ex=EXPLANATIONS_LAST)
                write.set(
                    _mark_key(person, turn.message, turn.reply),
                    mark.model_dump_json(),
                    ex=EXPLANATIONS_LAST,
                )
                write.set(_rapport_key(person), rapport.model_dump_json())
                await write.execute()

    async def rapport(self, person: Person) -> Rapport:
        (found,) = await self._records(Rapport, [_rapport_key(person)])
        return found or STRANGER

    async def mark_anonymous(self, message: str, reply: str, verdict: JsonValue) -> None:
        """Keep a verdict for a caller with no identity. It must hold no text."""
        mark = Mark(conversation=None, verdict=verdict)
        with _reported():
            await self._redis.set(
                _mark_key(None, message, reply), mark.model_dump_json(), ex=ANONYMOUS_MARKS_LAST
            )

    async def marks(
        self, person: Person | None, exchanges: Sequence[tuple[str, str]]
    ) -> list[Mark | None]:
        return await self._records(Mark, [_mark_key(person, *pair) for pair in exchanges])

    async def turns(self, person: Person, conversation: str, *, last: int = 0) -> list[Turn]:
        """The `last` turns of a conversation, or all of them, oldest first."""
        with _reported():
            stored = await self._redis.lrange(_turns_key(person, conversation), -last, -1)
            return [Turn.model_validate_json(turn) for turn in stored]

    async def explanations(self, person: Person, turns: Sequence[Turn]) -> list[JsonValue]:
        """Each turn's explanation, or None where it has expired."""
        whys = await self._records(Why, [_why_key(person, turn) for turn in turns])
        return [why.explanation if why else None for why in whys]

    async def conversations(self, person: Person) -> list[Conversation]:
        """Newest first, each titled by its opening words."""
        with _reported():
            found = await self._redis.zrevrange(_conversations_key(person), 0, -1, withscores=True)
            listed = cast(list[tuple[str, float]], found)
            async with self._redis.pipeline(transaction=False) as read:
                for conversation, _ in listed:
                    read.lindex(_turns_key(person, conversation), 0)
                firsts = [Turn.model_validate_json(turn) for turn in await read.execute()]
        return [
            Conversation(
                id=conversation,
                title=" ".join(first.message.split())[:TITLE_LENGTH],
                updated=datetime.fromtimestamp(updated, UTC),
            )
            for (conversation, updated), first in zip(listed, firsts, strict=True)
        ]

    async def cached(self, *parts: str) -> JsonValue:
        (found,) = await self._records(Cached, [_cache_key(parts)])
        return found.value if found else None

    async def cache(self, *parts: str, value: JsonValue) -> None:
        """Keep a model's general knowledge for everyone. It must be about no one."""
        with _reported():
            record = Cached(value=value).model_dump_json()
            await self._redis.set(_cache_key(parts), record, ex=CACHE_LASTS)

    async def _records(self, kind: type[R], keys: Sequence[str]) -> list[R | None]:
        if not keys:
            return []
        with _reported():
            stored = await self._redis.mget(keys)
            return [kind.model_validate_json(record) if record else None for record in stored]


def _conversations_key(person: Person) -> str:
    return f"{person.prefix}:conversations"


def _rapport_key(person: Person) -> str:
    return f"{person.prefix}:rapport"


def _turns_key(person: Person, conversation: str) -> str:
    return f"{person.prefix}:turns:{digest(conversation)}"


def _why_key(person: Person, turn: Turn) -> str:
    return f"{person.prefix}:why:{turn.id}"


def _mark_key(person: Person | None, message: str, reply: str) -> str:
    prefix = person.prefix if person else "tactful:{anonymous}"
    return f"{prefix}:mark:{digest(message.strip(), reply.strip())}"


def _cache_key(parts: Sequence[str]) -> str:
    return f"tactful:cache:{digest(*parts)}"


@contextmanager
def _reported() -> Iterator[None]:
    """Errors are not chained: Redis and pydantic both repeat the stored text in theirs."""
    try:
        yield
    except RedisError as error:
        # In a transaction, redis-py puts the failed command before the cause.
        cause = str(error).rpartition("caused error: ")[2]
        raise StoreError(f"Redis is not usable: {cause}") from None
    except ValidationError:
        raise StoreError(
            "A stored record is damaged, or was written by a newer Tactful. It was left as it is."
        ) from None
