"""What a person has said about themselves.

Under the person's prefix:

    facts         hash   a `Fact`, by its id
    retired       set    messages whose fact was replaced or removed, which no prompt may recall
    retractions   list   the latest `Retraction`s
"""

import time
import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pydantic import Field

from persona.audience import PRIVATE
from persona.conversations import entry_ids
from persona.database import Command, Database, Record, parse
from persona.errors import Refused
from persona.person import Person, digest
from persona.profile import TraitName
from persona.recall.keywords import content_keywords

MOST_FACTS = 50
LONGEST_TOPIC = 40
LONGEST_VALUE = 120
LONGEST_QUOTE = 300
_MOST_RETRACTIONS = 100


class Fact(Record, frozen=True):
    id: str = Field(default_factory=lambda: uuid.uuid4().hex[:8])
    topic: str
    value: str
    quote: str = Field("", description="Their own words. Empty if they entered the fact directly.")
    message: str | None = Field(None, description="The id of the message that it comes from.")
    time: float = Field(default_factory=time.time)
    audience: str = PRIVATE
    trait: tuple[TraitName, float] | None = Field(None, description="The trait that it states.")

    def __str__(self) -> str:
        return f"{self.topic}: {self.value}"


class Retraction(Record, frozen=True):
    """What keeps a fact that was replaced or removed from coming back out of older words."""

    time: float
    words: frozenset[str]
    """Short digests of its value's keywords."""


def retracted(retractions: Sequence[Retraction], text: str, said_at: float) -> bool:
    """Whether the text touches on something that was taken back after it was said."""
    later = [each.words for each in retractions if each.time > said_at]
    return bool(later and _digests(text) & frozenset().union(*later))


@dataclass(frozen=True)
class Facts:
    database: Database

    def keys(self, person: Person) -> list[str]:
        return [_facts(person), _retired(person), _retractions(person)]

    async def of(self, person: Person) -> list[Fact]:
        """Oldest first."""
        stored = await self.database.run("HVALS", _facts(person))
        return sorted((parse(Fact, fact) for fact in stored), key=lambda fact: fact.time)

    def changes(
        self, person: Person, held: Sequence[Fact], new: Sequence[Fact], outdated: Collection[Fact]
    ) -> list[Command]:
        """Past the limit, the oldest extracted facts go first. Their messages stay."""
        kept = sorted((f for f in held if f not in outdated), key=lambda fact: not fact.quote)
        crowded_out = kept[: max(len(kept) + len(new) - MOST_FACTS, 0)]
        return [
            *self.removals(person, outdated, new),
            *(("HDEL", _facts(person), fact.id) for fact in crowded_out),
            *(("HSET", _facts(person), fact.id, fact.model_dump_json()) for fact in new),
        ]

    def removals(
        self, person: Person, facts: Collection[Fact], replacements: Sequence[Fact] = ()
    ) -> list[Command]:
        if not facts:
            return []
        retraction = Retraction(
            time=max((fact.time for fact in replacements), default=time.time()),
            words=_digests(*(f.value for f in facts)) - _digests(*map(str, replacements)),
        )
        return [
            ("LPUSH", _retractions(person), retraction.model_dump_json()),
            ("LTRIM", _retractions(person), 0, _MOST_RETRACTIONS - 1),
            *(("HDEL", _facts(person), fact.id) for fact in facts),
            *(("SADD", _retired(person), *entry_ids(f.message)) for f in facts if f.message),
        ]

    async def state(self, person: Person, topic: str, value: str) -> Fact:
        """Add a fact that the person enters directly, in place of any on the same topic."""
        fact = _entered(topic, value)
        held = await self.of(person)
        same = [each for each in held if each.topic == fact.topic]
        await self.database.write(self.changes(person, held, [fact], same))
        return fact

    async def correct(self, person: Person, fact_id: str, value: str) -> Fact | None:
        """None if there is no such fact."""
        if not (old := await self._find(person, fact_id)):
            return None
        update = {"id": old.id, "message": old.message, "audience": old.audience}
        fact = _entered(old.topic, value).model_copy(update=update)
        changes = self.changes(person, [], [fact], [old])
        done = await self.database.write(changes, only_if=[("HEXISTS", _facts(person), old.id)])
        return fact if done else None

    async def forget(self, person: Person, fact_id: str) -> bool:
        fact = await self._find(person, fact_id)
        return fact is not None and await self.database.write(
            self.removals(person, [fact]), only_if=[("HEXISTS", _facts(person), fact.id)]
        )

    async def retired(self, person: Person, ids: Sequence[str]) -> set[str]:
        found = await self.database.run("SMISMEMBER", _retired(person), *ids) if ids else []
        return {each for each, is_retired in zip(ids, found, strict=True) if is_retired}

    async def retractions(self, person: Person) -> list[Retraction]:
        stored = await self.database.run("LRANGE", _retractions(person), 0, -1)
        return [parse(Retraction, each) for each in stored]

    async def _find(self, person: Person, fact_id: str) -> Fact | None:
        stored = await self.database.run("HGET", _facts(person), fact_id)
        return parse(Fact, stored) if stored else None


def _entered(topic: str, value: str) -> Fact:
    topic, value = " ".join(topic.lower().split()), " ".join(value.split())
    for name, text, longest in (("topic", topic, LONGEST_TOPIC), ("value", value, LONGEST_VALUE)):
        if not 0 < len(text) <= longest:
            raise Refused(f"A fact's {name} must have 1 to {longest} characters.")
    return Fact(topic=topic, value=value)


def _digests(*texts: str) -> frozenset[str]:
    return frozenset(digest(word)[:6] for text in texts for word in content_keywords(text))


def _retractions(person: Person) -> str:
    return f"{person.prefix}:retractions"


def _facts(person: Person) -> str:
    return f"{person.prefix}:facts"


def _retired(person: Person) -> str:
    return f"{person.prefix}:retired"
