"""A person's state after each of their turns: a Redis stream, trimmed to a retention period."""

import asyncio
import time
from dataclasses import dataclass
from datetime import timedelta

from pydantic import Field

from persona.database import Command, Database, Record, parse
from persona.person import Person


class Moment(Record, frozen=True):
    time: float
    valence: float = Field(description="Their mood, from 0 unpleasant to 1 pleasant.")
    arousal: float = Field(description="From 0 calm to 1 agitated.")
    mood: str | None = Field(description="The mood in a word, if it was remarkable.")
    emotion: str = Field(description="The strongest emotion in that message.")


@dataclass(frozen=True)
class Moods:
    database: Database
    retention: timedelta

    def key(self, person: Person) -> str:
        return f"{person.prefix}:states"

    def additions(self, person: Person, moment: Moment) -> list[Command]:
        key, seconds = self.key(person), int(self.retention.total_seconds())
        if not seconds:
            return [("DEL", key)]
        oldest = _milliseconds(moment.time - seconds)
        return [
            ("XADD", key, "MINID", oldest, "*", "state", moment.model_dump_json()),
            ("EXPIRE", key, seconds),
        ]

    async def between(
        self,
        person: Person,
        start: float | None = None,
        end: float | None = None,
        *,
        latest: int = 0,
    ) -> list[Moment]:
        """Oldest first. The times are seconds since 1970, and both are included."""
        start = max(start or 0, time.time() - self.retention.total_seconds())
        # An entry's id is Redis's time of writing, a moment after the entry's own.
        first = _milliseconds(start - 60)
        last = "+" if end is None else _milliseconds(end + 60)
        most = ("COUNT", latest) if latest else ()
        entries = await self.database.run("XREVRANGE", self.key(person), last, first, *most)
        moments = await asyncio.to_thread(
            lambda: [parse(Moment, fields[b"state"]) for _, fields in reversed(entries)]
        )
        return [m for m in moments if start <= m.time and (end is None or m.time <= end)]


def _milliseconds(seconds: float) -> int:
    return int(min(max(seconds, 0), 1e15) * 1000)
