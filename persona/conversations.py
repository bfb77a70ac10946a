"""A person's conversations. Their words are in the archive, and nowhere else.

Under the person's prefix:

    conversations   sorted set   conversation id, by the time of its last turn
    turns:ID        list         one `_Link` for each turn, oldest first
    why:TURN        string       a `Why`; expires
    mark:DIGEST     string       a `Mark`, by the digest of a message and its reply; expires
    receipts        list         the newest `Receipt`s; expires
"""

import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel, Field, JsonValue

from persona.archive import Archive, Entry
from persona.audience import PRIVATE
from persona.database import Command, Database, Record, pages, parse
from persona.person import Person, digest
from persona.rapport import Rapport

EXPLANATIONS_LAST = timedelta(days=30)
ANONYMOUS_MARKS_LAST = timedelta(days=1)
RECEIPTS_LAST = timedelta(days=1)
MOST_RECEIPTS = 100
TITLE_LENGTH = 60


class _Link(Record, frozen=True):
    id: str
    character: str
    verdict: JsonValue


class Turn(BaseModel, frozen=True):
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    time: float = Field(default_factory=time.time)
    message: str
    reply: str
    character: str = ""
    verdict: JsonValue = None

    @property
    def entry_ids(self) -> tuple[str, str]:
        return entry_ids(self.id)


class Why(Record, frozen=True):
    explanation: JsonValue
    rapport: Rapport
    """As it stood before the turn, for when the reply is written again."""


class Mark(Record, frozen=True):
    """What lets an exchange be recognised when a client sends it back as history."""

    conversation: str | None = None
    turn: str | None = None
    verdict: JsonValue


class Receipt(Record, frozen=True):
    """What lets a request that arrives twice be answered once."""

    key: str
    request: str
    """Both are digests."""
    conversation: str
    turn: str
    truncated: bool


class Conversation(BaseModel, frozen=True):
    id: str
    title: str
    updated: datetime


def entry_ids(turn: str) -> tuple[str, str]:
    """The archive's names for a turn's message and its reply."""
    return turn, f"{turn}.reply"


@dataclass(frozen=True)
class Conversations:
    database: Database
    archive: Archive

    async def listed(self, person: Person, *, most: int = 0) -> list[Conversation]:
        """Newest first, each titled by its opening words."""
        found = await self.database.run("ZREVRANGE", _index(person), 0, most - 1)
        ids = [conversation.decode() for conversation in found]
        ends = await self.database.run_all(
            [
                command
                for each in ids
                for command in (
                    ("LINDEX", _turns(person, each), 0),
                    ("ZSCORE", _index(person), each),
                )
            ]
        )
        whole = [row for row in zip(ids, ends[::2], ends[1::2], strict=True) if all(row)]
        firsts = await self.archive.get(person, [parse(_Link, link).id for _, link, _ in whole])
        return [
            Conversation(
                id=conversation,
                title=" ".join(first.content[: 8 * TITLE_LENGTH].split())[:TITLE_LENGTH],
                updated=datetime.fromtimestamp(float(updated), UTC),
            )
            for (conversation, _, updated), first in zip(whole, firsts, strict=True)
            if first
        ]

    async def turns(self, person: Person, conversation: str, *, last: int = 0) -> list[Turn]:
        """The `last` turns of a conversation, or all of them, oldest first."""
        stored = await self.database.run("LRANGE", _turns(person, conversation), -last, -1)
        return [turn for page in pages(stored) for turn in await self._linked(person, page)]

    async def _linked(self, person: Person, stored: Sequence[bytes]) -> list[Turn]:
        links = [parse(_Link, link) for link in stored]
        said = await self.archive.get(person, [i for link in links for i in entry_ids(link.id)])
        return [
            Turn(
                id=link.id,
                time=message.time,
                message=message.content,
                reply=reply.content,
                character=link.character,
                verdict=link.verdict,
            )
            for link, message, reply in zip(links, said[::2], said[1::2], strict=True)
            if message and reply
        ]

    async def whys(self, person: Person, turns: Sequence[Turn]) -> list[Why | None]:
        """None where the explanation has expired."""
        return await self.database.records(Why, [_why(person, turn) for turn in turns])

    async def marks(
        self, person: Person | None, exchanges: Sequence[tuple[str, str]]
    ) -> list[Mark | None]:
        return await self.database.records(Mark, [_mark(person, *pair) for pair in exchanges])

    async def mark_anonymous(self, message: str, reply: str, verdict: JsonValue) -> None:
        """Keep a verdict for a caller with no identity. It must hold no text."""
        mark = Mark(verdict=verdict).model_dump_json()
        await self.database.run(*_expiring(_mark(None, message, reply), mark, ANONYMOUS_MARKS_LAST))

    async def receipts(self, person: Person, *, most: int = 0) -> list[Receipt]:
        """Newest first."""
        stored = await self.database.run("LRANGE", _receipts(person), 0, most - 1)
        return [parse(Receipt, receipt) for receipt in stored]

    def receipt_additions(self, person: Person, receipt: Receipt) -> list[Command]:
        key = _receipts(person)
        return [
            ("LPUSH", key, receipt.model_dump_json()),
            ("LTRIM", key, 0, MOST_RECEIPTS - 1),
            ("EXPIRE", key, int(RECEIPTS_LAST.total_seconds())),
        ]

    async def additions(
        self,
        person: Person,
        conversation: str,
        turn: Turn,
        why: Why,
        *,
        audience: str = PRIVATE,
        replacing: Turn | None = None,
    ) -> list[Command]:
        """`replacing` is the conversation's last turn, which must have this turn's id."""
        where = {"time": turn.time, "conversation": conversation, "audience": audience}
        entries = [
            Entry(id=turn.entry_ids[0], role="user", content=turn.message, **where),
            Entry(id=turn.entry_ids[1], role="assistant", content=turn.reply, **where),
        ]
        link = _Link(id=turn.id, character=turn.character, verdict=turn.verdict)
        mark = Mark(conversation=conversation, turn=turn.id, verdict=turn.verdict)
        undo: list[Command] = []
        if replacing:
            old_mark = _mark(person, replacing.message, replacing.reply)
            undo = [("RPOP", _turns(person, conversation)), ("DEL", old_mark)]
        return [
            *undo,
            *await self.archive.additions(person, entries),
            ("RPUSH", _turns(person, conversation), link.model_dump_json()),
            ("ZADD", _index(person), time.time(), conversation),
            _expiring(_why(person, turn), why.model_dump_json(), EXPLANATIONS_LAST),
            _expiring(
                _mark(person, turn.message, turn.reply), mark.model_dump_json(), EXPLANATIONS_LAST
            ),
        ]

    def turn_removals(self, person: Person, turns: Sequence[Turn]) -> list[Command]:
        """What is kept about these turns outside the archive."""
        keys = (k for t in turns for k in (_why(person, t), _mark(person, t.message, t.reply)))
        return [("DEL", key) for key in keys]

    def removals(self, person: Person, conversation: str) -> list[Command]:
        return [("DEL", _turns(person, conversation)), ("ZREM", _index(person), conversation)]

    async def ids(self, person: Person) -> list[str]:
        return [each.decode() for each in await self.database.run("ZRANGE", _index(person), 0, -1)]

    def keys(self, person: Person) -> list[str]:
        """Those that belong to no one conversation."""
        return [_index(person), _receipts(person)]


def _expiring(key: str, value: str, lasts: timedelta) -> Command:
    return ("SET", key, value, "EX", int(lasts.total_seconds()))


def _index(person: Person) -> str:
    return f"{person.prefix}:conversations"


def _receipts(person: Person) -> str:
    return f"{person.prefix}:receipts"


def _turns(person: Person, conversation: str) -> str:
    return f"{person.prefix}:turns:{digest(conversation)}"


def _why(person: Person, turn: Turn) -> str:
    return f"{person.prefix}:why:{turn.id}"


def _mark(person: Person | None, message: str, reply: str) -> str:
    prefix = person.prefix if person else "tactful:{anonymous}"
    return f"{prefix}:mark:{digest(message.strip(), reply.strip())}"
