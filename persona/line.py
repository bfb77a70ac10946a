"""Taking turns, first come first served, across every process that shares the Redis."""

import asyncio
import itertools
import uuid
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from persona.database import Command, Database
from persona.errors import Busy, StoreError, Withdrawn

LEASE_SECONDS = 10
"""A place whose process has died is given up after this long."""
LONGEST = 64

# A holder whose process is too busy to renew keeps its place, unless someone else wants it.
_UNWANTED_SECONDS = 3600
_POLL_SECONDS = 0.015
_SLOWEST_POLL_SECONDS = 0.25
_GONE, _FULL = -1, -2
_WITHDRAWN = (
    "Nothing of this was kept: the person's data was erased, their memory was turned off, or "
    "Redis was out of reach for too long. Send it again."
)

# A hash from each token to "place deadline". It answers how many are ahead. Polling writes only
# now and then, since a durable Redis syncs every write to disk.
_STAND = """
local key, token, how = KEYS[1], ARGV[1], ARGV[2]
local lease, longest = tonumber(ARGV[3]), tonumber(ARGV[4])
local now = tonumber(redis.call('TIME')[1])
if how == 'cut in' then redis.call('DEL', key, KEYS[2]) end
local all, others, mine, due, last = redis.call('HGETALL', key), {}, nil, 0, 0
for i = 1, #all, 2 do
  local place, deadline = string.match(all[i + 1], '(%d+) (%d+)')
  place, deadline = tonumber(place), tonumber(deadline)
  if all[i] == token then mine, due = place, deadline
  elseif deadline < now then redis.call('HDEL', key, all[i])
  else others[#others + 1] = place; last = math.max(last, place) end
end
if not mine then
  if how == 'stay' then return -1 end
  if #others >= longest then return -2 end
  mine = last + 1
end
if due < now + lease - 1 then
  redis.call('HSET', key, token, mine .. ' ' .. (now + lease))
  redis.call('EXPIRE', key, ARGV[5])
end
local ahead = 0
for _, place in ipairs(others) do if place < mine then ahead = ahead + 1 end end
return ahead
"""


@dataclass(frozen=True)
class Place:
    """The head of a line."""

    database: Database
    key: str
    token: str
    _numbers: Iterator[int] = field(default_factory=lambda: itertools.count(1))

    async def write(self, commands: Sequence[Command]) -> None:
        """All of them, exactly once, or none if the place has been lost. One write at a time."""
        # Writes are numbered, so that one sent again after a lost answer is seen to be a repeat.
        number, written = next(self._numbers), _written(self.key)
        unwritten = ("ZADD", written, "GT", "CH", number, self.token)
        if await self.database.write(
            [*commands, ("EXPIRE", written, 6 * LEASE_SECONDS)],
            only_if=[("HEXISTS", self.key, self.token), unwritten],
        ):
            return
        if (await self.database.run("ZSCORE", written, self.token) or 0) < number:
            raise Withdrawn(_WITHDRAWN)

    async def confirm(self) -> None:
        """For before a write that cannot go through `write`, as its key is not the person's."""
        if not await self.database.run("HEXISTS", self.key, self.token):
            raise Withdrawn(_WITHDRAWN)


@asynccontextmanager
async def in_line(
    database: Database, key: str, *, longest: int = LONGEST, cut_in: bool = False
) -> AsyncIterator[Place]:
    """Wait for the head of the line, whose key must have a hash tag.

    With `cut_in`, everyone in it loses their place at once.
    """
    token, keys = uuid.uuid4().hex, [key, _written(key)]

    async def stand(how: str) -> int:
        limits = (LEASE_SECONDS, longest, _UNWANTED_SECONDS)
        ahead: int = await database.script(_STAND, keys, token, how, *limits)
        if ahead == _FULL:
            raise Busy(f"{longest} messages are already waiting here. Let them finish first.")
        if ahead == _GONE:
            raise Withdrawn(_WITHDRAWN)
        return ahead

    async def renew() -> None:
        while True:
            await asyncio.sleep(LEASE_SECONDS / 4)
            with suppress(StoreError):  # The write at the end finds out whether the place held.
                await stand("stay")

    async def leave() -> None:
        with suppress(StoreError):  # The lease runs out by itself.
            await database.run_all([("HDEL", key, token), ("ZREM", _written(key), token)])

    renewing = asyncio.create_task(renew())
    try:
        ahead = await stand("cut in" if cut_in else "join")
        while ahead:
            await asyncio.sleep(min(ahead * _POLL_SECONDS, _SLOWEST_POLL_SECONDS))
            ahead = await stand("stay")
        yield Place(database, key, token)
    finally:
        renewing.cancel()
        await asyncio.shield(leave())


def _written(key: str) -> str:
    """A sorted set from each token to the number of its latest write."""
    return f"{key}:written"
