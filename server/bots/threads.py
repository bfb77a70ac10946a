"""What is kept for everyone, briefly, so that a conversation can be followed.

Under a channel's prefix, all expiring:

    thread:THREAD    sorted set   the ids of the messages to the bot, by time
    said:ID          string       an `Asked`. It has no words until its turn comes
    reply:ID         string       a `Reply`
    why:USER         string       a `Why`, for the last reply to this person here
    dropped:THREAD   set          erased messages, which are not read from the platform again

Under a person's prefix:

    threads   set    the threads that they have spoken in; expires
    notes     hash   whether they were offered a profile, and when they last started afresh
"""

import json
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from agent.exchange import Done
from agent.explanation import Explanation
from persona import Person
from persona.database import Command, Database, Record
from persona.person import digest
from server.bots.incoming import Channel, Said, rank

MOST_MESSAGES = 40
"""No more of a thread than this is read for a reply."""
DROPPED_LAST_SECONDS = 30 * 24 * 3600
LONGEST_WAIT_SECONDS = 6 * 3600


class Asked(Record, frozen=True):
    id: str
    thread: str
    time: float
    user: str
    name: str = ""
    text: str = ""


class Reply(Record, frozen=True):
    text: str


class Why(Record, frozen=True):
    explanation: Explanation


@dataclass(frozen=True)
class Thread:
    exchanges: tuple[tuple[Asked, Reply | None], ...]
    dropped: frozenset[str]


@dataclass(frozen=True)
class Threads:
    database: Database
    lasts: int
    """Seconds for which words are kept."""

    async def expect(self, channel: Channel, asked: Asked) -> None:
        """From here on, an erasure finds this message and so cancels its turn."""
        index, order = _index(channel.member(asked.user)), _thread(channel, asked.thread)
        longest = self.lasts + LONGEST_WAIT_SECONDS
        await self.database.write(
            [("SADD", index, json.dumps([channel.id, asked.thread])), ("EXPIRE", index, longest)]
        )
        await self.database.write(
            [
                _keeping(_said(channel, asked.id), asked, LONGEST_WAIT_SECONDS),
                ("ZREMRANGEBYSCORE", order, 0, asked.time - longest),
                ("ZADD", order, asked.time, asked.id),
                ("EXPIRE", order, longest),
            ]
        )

    async def asked(self, channel: Channel, message: str) -> Asked | None:
        (found,) = await self.database.records(Asked, [_said(channel, message)])
        return found

    async def word(self, channel: Channel, asked: Asked, said: Said) -> None:
        """Give a message its words, or new ones, unless it has been erased."""
        worded = asked.model_copy(update={"name": said.name, "text": said.text})
        await self.database.run(
            "SET", _said(channel, asked.id), worded.model_dump_json(), "XX", "KEEPTTL"
        )

    async def keep(self, channel: Channel, asked: Asked, done: Done, seen: Thread) -> bool:
        """False, and nothing is kept, if the message has been erased."""
        said, why = _said(channel, asked.id), _why(channel, asked.user)
        changes: list[Command] = [("EXPIRE", said, self.lasts), ("DEL", why)]
        # A reply that was written while someone was being forgotten may repeat their words.
        if await self._dropped(channel, asked.thread) <= seen.dropped:
            changes += [
                _keeping(_reply(channel, asked.id), Reply(text=done.reply), self.lasts),
                _keeping(why, Why(explanation=done.explanation), self.lasts),
            ]
        return await self.database.write(changes, only_if=[("EXISTS", said)])

    async def before(self, channel: Channel, asked: Asked) -> Thread:
        """The last messages that were sent before one. Some may have arrived just after it."""
        key = _thread(channel, asked.thread)
        place = await self.database.run("ZRANK", key, asked.id) or 0
        near = await self._ids(key, max(place - 2 * MOST_MESSAGES, 0), place + MOST_MESSAGES)
        ids = [each for each in near if rank(each) < rank(asked.id)]
        return await self._read(channel, asked.thread, ids[-MOST_MESSAGES:])

    async def reply(self, channel: Channel, message: str) -> Reply | None:
        (found,) = await self.database.records(Reply, [_reply(channel, message)])
        return found

    async def why(self, channel: Channel, user: str) -> Explanation | None:
        (found,) = await self.database.records(Why, [_why(channel, user)])
        return found.explanation if found else None

    async def discard(self, channel: Channel, asked: Asked) -> None:
        """For a message that got no reply, or that its writer deleted."""
        changes: list[Command] = [("DEL", _said(channel, asked.id))]
        if await self.database.run("EXISTS", _reply(channel, asked.id)):
            changes += _without_reply(channel, asked)
        await self.database.write(changes)

    async def first_offer(self, person: Person) -> bool:
        return bool(await self.database.run("HSETNX", _notes(person), "offered", 1))

    async def start_afresh(self, channel: Channel, user: str) -> None:
        await self.database.run("HSET", _notes(channel.member(user)), channel.id, time.time())

    async def started(self, channel: Channel, user: str) -> float:
        """For this person, nothing that was said here before this time counts."""
        return float(await self.database.run("HGET", _notes(channel.member(user)), channel.id) or 0)

    async def of(self, person: Person) -> list[tuple[Channel, str, Thread]]:
        """Every thread that they have spoken in lately."""
        found = []
        for entry in sorted(await self.database.run("SMEMBERS", _index(person))):
            channel_id, thread = json.loads(entry)
            channel = Channel(person.platform, person.tenant, channel_id)
            ids = await self._ids(_thread(channel, thread), 0, -1)
            found.append((channel, thread, await self._read(channel, thread, ids)))
        return found

    async def erase(self, person: Person) -> None:
        """Their words, and every later reply in those threads, since it may repeat them."""
        for channel, name, thread in await self.of(person):
            theirs: list[str] = []
            changes: list[Command] = [("DEL", _why(channel, person.name))]
            for asked, _ in thread.exchanges:
                if asked.user == person.name:
                    theirs.append(asked.id)
                if theirs:
                    changes += _without_reply(channel, asked)
            await self.database.write([*changes, *_dropping(channel, name, theirs)])
        await self.database.write([("DEL", key) for key in keys(person)])

    async def _ids(self, key: str, first: int, last: int) -> list[str]:
        stored = await self.database.run("ZRANGE", key, first, last)
        return sorted((each.decode() for each in stored), key=rank)

    async def _read(self, channel: Channel, thread: str, ids: Sequence[str]) -> Thread:
        asked = await self.database.records(Asked, [_said(channel, each) for each in ids])
        replies = await self.database.records(Reply, [_reply(channel, each) for each in ids])
        pairs = tuple((each, reply) for each, reply in zip(asked, replies, strict=True) if each)
        return Thread(pairs, await self._dropped(channel, thread))

    async def _dropped(self, channel: Channel, thread: str) -> frozenset[str]:
        found = await self.database.run("SMEMBERS", _dropped(channel, thread))
        return frozenset(each.decode() for each in found)


def keys(person: Person) -> Sequence[str]:
    return _index(person), _notes(person)


def _without_reply(channel: Channel, asked: Asked) -> list[Command]:
    return [("DEL", _reply(channel, asked.id)), ("DEL", _why(channel, asked.user))]


def _dropping(channel: Channel, thread: str, messages: Collection[str]) -> list[Command]:
    dropped = _dropped(channel, thread)
    return [
        *(("DEL", _said(channel, each)) for each in messages),
        *(("SADD", dropped, each) for each in messages),
        ("EXPIRE", dropped, DROPPED_LAST_SECONDS),
    ]


def _keeping(key: str, record: Record, seconds: int) -> Command:
    return ("SET", key, record.model_dump_json(), "EX", seconds)


def _thread(channel: Channel, thread: str) -> str:
    return f"{channel.prefix}:thread:{thread}"


def _dropped(channel: Channel, thread: str) -> str:
    return f"{channel.prefix}:dropped:{thread}"


def _said(channel: Channel, message: str) -> str:
    return f"{channel.prefix}:said:{message}"


def _reply(channel: Channel, message: str) -> str:
    return f"{channel.prefix}:reply:{message}"


def _why(channel: Channel, user: str) -> str:
    return f"{channel.prefix}:why:{digest(user)}"


def _index(person: Person) -> str:
    return f"{person.prefix}:threads"


def _notes(person: Person) -> str:
    return f"{person.prefix}:notes"
