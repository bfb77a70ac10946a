"""What a person has said about themselves.

Under the person's prefix:

    facts     hash   a `Fact`, by its id
    retired   set    messages whose fact was replaced or removed, which no prompt may recall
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
from persona.person import Person
from persona.profile import TraitName

MOST_FACTS = 50
LONGEST_TOPIC = 40
LONGEST_VALUE = 120
LONGEST_QUOTE = 300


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


@dataclass(frozen=True)
class Facts:
    database: Database

    def keys(self, person: Person) -> list[str]:
        return [_facts(person), _retired(person)]

    async def of(self, person: Person) -> list[Fact]:
        """Oldest first."""
        stored = await self.database.run("HVALS", _facts(person))
        return sorted((parse(Fact, fact) for fact in stored), key=lambda fact: fact.time)

    def changes(
        self, person: Person, held: Sequence[Fact], new: Sequence[Fact], outdated: Collection[Fact]
    ) -> list[Command]:
        """Past the limit, the oldest extracted facts go first. Their messages stay."""
        kept = sorted((f for f in held if f not in outdated), key=lambda fact: not fact.message)
        crowded_out = kept[: max(len(kept) + len(new) - MOST_FACTS, 0)]
        return [
            *self.removals(person, outdated),
            *(("HDEL", _facts(person), fact.id) for fact in crowded_out),
            *(("HSET", _facts(person), fact.id, fact.model_dump_json()) for fact in new),
        ]

    def removals(self, person: Person, facts: Collection[Fact]) -> list[Command]:
        return [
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
        update = {"id": old.id, "audience": old.audience}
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

    async def _find(self, person: Person, fact_id: str) -> Fact | None:
        stored = await self.database.run("HGET", _facts(person), fact_id)
        return parse(Fact, stored) if stored else None


def _entered(topic: str, value: str) -> Fact:
    topic, value = " ".join(topic.lower().split()), " ".join(value.split())
    for name, text, longest in (("topic", topic, LONGEST_TOPIC), ("value", value, LONGEST_VALUE)):
        if not 0 < len(text) <= longest:
            raise Refused(f"A fact's {name} must have 1 to {longest} characters.")
    return Fact(topic=topic, value=value)


def _facts(person: Person) -> str:
    return f"{person.prefix}:facts"


def _retired(person: Person) -> str:
    return f"{person.prefix}:retired"
