"""The answers that are owed, so that another process gives them if the one that owes them dies.

For each bot:

    promises   sorted set   a `Promise` for each, by the end of its lease. It holds no words
"""

import logging
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from pydantic import Field

from persona import StoreError
from persona.database import Command, Database, Record, parse
from persona.line import LEASE_SECONDS
from persona.person import digest
from server.bots.incoming import Channel, Incoming, rank
from server.bots.threads import LONGEST_WAIT_SECONDS

RENEW_SECONDS = LEASE_SECONDS / 4
MOST_ATTEMPTS = 3
"""A message that is itself what kills a process must not be passed on for ever."""

_log = logging.getLogger(__name__)


class Promise(Record, frozen=True):
    channel: Channel
    thread: str
    message: str
    attempt: int = 1
    token: str = Field(default_factory=lambda: uuid.uuid4().hex[:12])


@dataclass(frozen=True)
class Held:
    """A promise, and where it is kept."""

    key: str
    promise: Promise

    @property
    def member(self) -> str:
        return self.promise.model_dump_json()

    def lease(self, *options: str, now: float) -> Command:
        return "ZADD", self.key, *options, now + LEASE_SECONDS, self.member


class Promises:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._mine: set[Held] = set()

    async def make(self, message: Incoming, thread: str) -> Held:
        promise = Promise(channel=message.channel, thread=thread, message=message.id)
        held = Held(_key(message.addressee), promise)
        expiry = ("EXPIRE", held.key, LONGEST_WAIT_SECONDS)
        await self._database.write([held.lease(now=await self._now()), expiry])
        return held

    @asynccontextmanager
    async def keeping(self, held: Held) -> AsyncIterator[None]:
        """However it ends, the person has had an answer or been told why not."""
        self._mine.add(held)
        try:
            yield
        finally:
            self._mine.remove(held)
            with suppress(StoreError):
                await self._database.run("ZREM", held.key, held.member)

    async def renew(self) -> None:
        """All to the same moment, so that they lapse together and are taken over in order."""
        now = await self._now()
        await self._database.write([held.lease("XX", now=now) for held in self._mine])

    async def was_taken(self, held: Held) -> bool:
        """This process may only have been frozen. Without Redis, it is given the benefit."""
        with suppress(StoreError):
            return await self._database.run("ZSCORE", held.key, held.member) is None
        return False

    async def take_lapsed(self, addressee: str) -> list[Held]:
        """Those that no one has renewed, oldest first. Each goes to one process."""
        key, now, taken = _key(addressee), await self._now(), []
        for member in await self._database.run("ZRANGEBYSCORE", key, 0, now):
            try:
                old = parse(Promise, member)
            except StoreError:
                continue  # It is for a newer release to take, and must not hold up the others.
            if old.attempt == MOST_ATTEMPTS:
                _log.error("A message is left unanswered: %d processes died on it.", old.attempt)
                await self._database.run("ZREM", key, member)
                continue
            again = {**old.model_dump(exclude={"token"}), "attempt": old.attempt + 1}
            held = Held(key, Promise(**again))
            changes = [held.lease(now=now), ("ZREM", key, member)]
            if await self._database.write(changes, only_if=[("ZSCORE", key, member)]):
                taken.append(held)
        return sorted(taken, key=lambda held: rank(held.promise.message))

    async def _now(self) -> float:
        """By one Redis node's clock, since those of the bots' hosts may differ."""
        seconds, _ = await self._database.run("EVAL", "return redis.call('TIME')", 1, _key(""))
        return float(seconds)


def _key(addressee: str) -> str:
    return f"tactful:{{{digest('bot', addressee)}}}:promises"
