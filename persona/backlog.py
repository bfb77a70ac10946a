"""Messages that wait to have their facts extracted. They outlast any process.

A cluster cannot write a person's keys and a shared one at once. So the person is announced in the
shared `tactful:backlog` first, due a little later, and their own `pending` lists the messages.
"""

import json
import time
from collections.abc import Sequence
from dataclasses import astuple, dataclass

from persona.database import Command, Database
from persona.person import Person

_PEOPLE = "tactful:backlog"
_HEAD_START_SECONDS = 5
_PEOPLE_AT_ONCE = 20
_REMOVE_IF_DUE = """
if tonumber(redis.call('ZSCORE', KEYS[1], ARGV[1]) or 0) <= tonumber(ARGV[2]) then
  redis.call('ZREM', KEYS[1], ARGV[1])
end
"""


@dataclass(frozen=True)
class Backlog:
    database: Database

    def key(self, person: Person) -> str:
        return f"{person.prefix}:pending"

    def line(self, person: Person) -> str:
        return f"{person.prefix}:learning"

    async def additions(self, person: Person, message: str) -> list[Command]:
        await self.put_off(person, _HEAD_START_SECONDS)
        return [("ZADD", self.key(person), time.time(), message)]

    def removals(self, person: Person, messages: Sequence[str]) -> list[Command]:
        return [("ZREM", self.key(person), message) for message in messages]

    async def oldest(self, person: Person) -> str | None:
        found = await self.database.run("ZRANGE", self.key(person), 0, 0)
        return found[0].decode() if found else None

    async def send_to_the_back(self, person: Person, message: str) -> None:
        await self.database.run("ZADD", self.key(person), "XX", time.time(), message)

    async def finish(self, person: Person, message: str, results: Sequence[Command]) -> None:
        """The results are dropped if the message was erased meanwhile."""
        await self.database.write(results, only_if=self.removals(person, [message]))

    async def due(self, now: float) -> list[Person]:
        found = await self.database.run(
            "ZRANGEBYSCORE", _PEOPLE, 0, now, "LIMIT", 0, _PEOPLE_AT_ONCE
        )
        return [Person(*json.loads(member)) for member in found]

    async def put_off(
        self, person: Person, seconds: float, *, only_if_listed: bool = False
    ) -> None:
        flags = ["XX"] if only_if_listed else []
        await self.database.run("ZADD", _PEOPLE, *flags, time.time() + seconds, _member(person))

    async def cross_off(self, person: Person, due_by: float) -> None:
        """Unless they have been announced again since."""
        await self.database.script(_REMOVE_IF_DUE, [_PEOPLE], _member(person), due_by)


def _member(person: Person) -> str:
    return json.dumps(astuple(person))
