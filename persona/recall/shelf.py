"""How a person's messages and their vectors lie in Redis."""

import json
import secrets
import time
from collections.abc import AsyncIterator, Collection, Sequence
from dataclasses import dataclass

from persona.database import PAGE, Command, Database, pages, parse
from persona.errors import Refused
from persona.person import Person
from persona.recall.entry import Entry
from persona.recall.index import Stored

# A worker that is further behind than this loads everything again.
_CHANGES_KEPT = 256

# ARGV is the command that logs the change, then each id, the entry that was embedded and its
# vector. An entry that was erased or replaced meanwhile gets nothing.
_REVECTOR = """#!lua
local size, changed = tonumber(ARGV[1]), false
for at = size + 2, #ARGV, 3 do
  if redis.call('HGET', KEYS[1], ARGV[at]) == ARGV[at + 1] then
    redis.call('HSET', KEYS[2], ARGV[at], ARGV[at + 2])
    changed = true
  end
end
if changed then redis.call('XADD', KEYS[3], unpack(ARGV, 2, size + 1)) end
"""


@dataclass(frozen=True)
class Version:
    """A place in the log of changes. The token is random, so no later log can repeat it."""

    position: bytes
    token: bytes


class Shelf:
    """One person's keys. Vectors are read and written in the name of `model`."""

    def __init__(self, database: Database, person: Person, model: str) -> None:
        self._database = database
        self._label = f"1:{model}:".encode()
        self.keys = [
            f"{person.prefix}:archive:{name}" for name in ("entries", "vectors", "changes", "order")
        ]
        self._entries, self._vectors, self._changes, self._order = self.keys

    async def additions(self, entries: Sequence[Entry], vectors: Sequence[bytes]) -> list[Command]:
        last = await self._database.run("ZRANGE", self._order, -1, -1, "WITHSCORES")
        # The clock keeps apart batches that are prepared before either is written.
        first = max(time.time_ns() // 1000, int(float(last[1])) + 1 if last else 0)
        commands: list[Command] = []
        for place, (entry, vector) in enumerate(zip(entries, vectors, strict=True), first):
            commands += [
                ("HSET", self._entries, entry.id, _record(entry)),
                ("HSET", self._vectors, entry.id, self._label + vector),
                ("ZADD", self._order, "NX", place, entry.id),
            ]
        return [*commands, ("XADD", self._changes, *_change([entry.id for entry in entries]))]

    def removals(self, ids: Sequence[str]) -> list[Command]:
        commands: list[Command] = []
        for page in pages(ids):
            commands += [
                ("HDEL", self._entries, *page),
                ("HDEL", self._vectors, *page),
                ("ZREM", self._order, *page),
            ]
        return [*commands, ("XADD", self._changes, "NOMKSTREAM", *_change(ids))]

    async def replace_vectors(self, records: dict[str, bytes], vectors: Sequence[bytes]) -> None:
        change = ("NOMKSTREAM", *_change(records))
        triples = [
            part
            for (id, record), vector in zip(records.items(), vectors, strict=True)
            for part in (id, record, self._label + vector)
        ]
        keys = [self._entries, self._vectors, self._changes]
        await self._database.script(_REVECTOR, keys, len(change), *change, *triples)

    async def records(self, ids: Sequence[str]) -> dict[str, bytes]:
        """The entries that exist, as they are stored."""
        found: dict[str, bytes] = {}
        for page in pages(ids):
            records = await self._database.run("HMGET", self._entries, *page)
            found |= {id: record for id, record in zip(page, records, strict=True) if record}
        return found

    async def stored(self, ids: Sequence[str]) -> list[Stored]:
        """Those of a page of messages that exist."""
        records, vectors, places = await self._database.run_all(
            [
                ("HMGET", self._entries, *ids),
                ("HMGET", self._vectors, *ids),
                ("ZMSCORE", self._order, *ids),
            ]
        )
        return [
            Stored(parse(Entry, record), float(place), self._own(vector))
            for record, vector, place in zip(records, vectors, places, strict=True)
            if record and place is not None
        ]

    async def ids(self) -> list[str]:
        """In order. A scan misses none that stay, whatever is removed while it runs."""
        places = {id: place async for id, place in self._scan()}
        return [id.decode() for id in sorted(places, key=lambda id: (places[id], id))]

    async def latest(self, count: int) -> list[str]:
        return [id.decode() for id in await self._database.run("ZRANGE", self._order, -count, -1)]

    async def count(self) -> int:
        return int(await self._database.run("ZCARD", self._order))

    async def version(self) -> Version | None:
        """None if nothing is kept."""
        log = await self._database.run("XREVRANGE", self._changes, "+", "-", "COUNT", 1)
        return Version(log[0][0], log[0][1][b"token"]) if log else None

    async def changes(self, since: Version) -> tuple[Version, set[str]] | None:
        """The version now and the ids changed on the way, unless the log has lost `since`."""
        log = await self._database.run("XRANGE", self._changes, since.position, "+")
        if not log or log[0][1][b"token"] != since.token:
            return None
        ids = {id for _, change in log[1:] for id in json.loads(change[b"ids"])}
        return Version(log[-1][0], log[-1][1][b"token"]), ids

    async def _scan(self) -> AsyncIterator[tuple[bytes, float]]:
        cursor = 0
        while True:
            cursor, pairs = await self._database.run(
                "ZSCAN", self._order, cursor, "COUNT", 4 * PAGE
            )
            for pair in pairs:
                yield pair
            if not cursor:
                return

    def _own(self, vector: bytes | None) -> bytes | None:
        return vector[len(self._label) :] if vector and vector.startswith(self._label) else None


def _record(entry: Entry) -> str:
    try:
        return entry.model_dump_json()
    except ValueError:
        raise Refused("A message holds half of a surrogate pair, which is not text.") from None


def _change(ids: Collection[str]) -> Command:
    token = secrets.token_hex(8)
    return ("MAXLEN", _CHANGES_KEPT, "*", "token", token, "ids", json.dumps(list(ids)))
