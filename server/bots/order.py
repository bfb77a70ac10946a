"""One answer for each message, in the order they were sent, however many processes there are.

Under a channel's prefix:

    claim:ID        string       a `Claim` on a message that was taken up or posted; expires
    waiting:THREAD  sorted set   messages that wait to join the line, by the end of their lease
    line:THREAD     hash         see `persona.line`
"""

import asyncio
import uuid
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from weakref import WeakValueDictionary

from pydantic import Field

from persona import StoreError
from persona.database import Database, Record
from persona.line import LEASE_SECONDS, in_line
from server.bots.incoming import Caller, Channel, Incoming, rank
from server.bots.promises import Promise

CLAIMS_LAST_SECONDS = 7 * 24 * 3600
_POLL_SECONDS = 0.03
_SLOWEST_POLL_SECONDS = 2

# Claiming and starting to wait are one step. Otherwise the process that claimed a later message
# could start on it before the process that claimed an earlier one had made that known.
_WAIT = """
local waiting, mine, lease = KEYS[1], ARGV[1], tonumber(ARGV[2])
local holder = KEYS[2] and redis.call('SET', KEYS[2], ARGV[3], 'NX', 'GET', 'EX', ARGV[4])
if holder and holder ~= ARGV[3] then return -1 end
local now = tonumber(redis.call('TIME')[1])
if (tonumber(redis.call('ZSCORE', waiting, mine)) or 0) < now + lease - 1 then
  redis.call('ZADD', waiting, now + lease, mine)
  redis.call('EXPIRE', waiting, 6 * lease)
end
local ahead = 0
for _, other in ipairs(redis.call('ZRANGEBYSCORE', waiting, now, '+inf')) do
  if other < mine then ahead = ahead + 1 end
end
return ahead
"""


class Claim(Record, frozen=True):
    thread: str = ""
    token: str = Field(default_factory=lambda: uuid.uuid4().hex[:12])
    """It tells a claim that was sent twice, after a lost answer, from a rival's."""


@dataclass(frozen=True)
class Ticket:
    """The right to answer one message."""

    database: Database
    channel: Channel
    thread: str
    message: str

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """The line goes by arrival, so a message joins it only after those sent before it."""
        while ahead := await self.wait():  # noqa: ASYNC110
            await asyncio.sleep(min(ahead * _POLL_SECONDS, _SLOWEST_POLL_SECONDS))
        async with in_line(self.database, f"{self.channel.prefix}:line:{self.thread}"):
            await self.leave()
            yield

    async def wait(self, *claim: str) -> int:
        """How many are ahead, or -1 if the claim is someone else's."""
        record = Claim(thread=self.thread).model_dump_json()
        arguments = rank(self.message), LEASE_SECONDS, record, CLAIMS_LAST_SECONDS
        return int(await self.database.script(_WAIT, [self._waiting, *claim], *arguments))

    async def leave(self) -> None:
        with suppress(StoreError):  # The lease runs out by itself.
            await self.database.run("ZREM", self._waiting, rank(self.message))

    @property
    def _waiting(self) -> str:
        return f"{self.channel.prefix}:waiting:{self.thread}"


class Claims:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._doors: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def ticket(self, message: Incoming) -> Ticket | None:
        """None if it has been taken up before. A channel's claims are made in calling order."""
        channel, thread = message.channel, message.thread
        async with self._doors.setdefault(channel.prefix, asyncio.Lock()):
            if message.replies_to:
                (known,) = await self._database.records(
                    Claim, [_claim(channel, message.replies_to)]
                )
                thread = known.thread if known else thread
            ticket = Ticket(self._database, channel, thread, message.id)
            return ticket if await ticket.wait(_claim(channel, message.id)) >= 0 else None

    def inherited(self, promise: Promise) -> Ticket:
        """For a message that was claimed by a process that has died."""
        return Ticket(self._database, promise.channel, promise.thread, promise.message)

    async def first(self, command: Caller) -> bool:
        return await self._take(command.channel, command.id, "")

    async def posted(self, ticket: Ticket, posts: Sequence[str]) -> None:
        """A reply to one of these will join the same thread."""
        for post in posts:
            await self._take(ticket.channel, post, ticket.thread)

    async def _take(self, channel: Channel, message: str, thread: str) -> bool:
        key, record = _claim(channel, message), Claim(thread=thread).model_dump_json()
        await self._database.run("SET", key, record, "NX", "EX", CLAIMS_LAST_SECONDS)
        return bool(await self._database.run("GET", key) == record.encode())


def _claim(channel: Channel, message: str) -> str:
    return f"{channel.prefix}:claim:{message}"
