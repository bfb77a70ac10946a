"""The facts in one message, each backed by the writer's own words about themselves."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agent import sentences, subject
from agent.probes import is_order
from agent.prompts import facts as prompts
from agent.prompts.facts import Comparison, Extraction, SelfDescription, Told
from agent.readers import Readers
from persona.archive import Entry
from persona.audience import may_repeat
from persona.facts import LONGEST_QUOTE, LONGEST_TOPIC, LONGEST_VALUE, Fact
from reading import Role
from reading.embedder import Embedder

_MOST_CHARACTERS = 2000
_JUST_SAID_SECONDS = 300
_SHORTEST_STEM = 4
_MAX_TOKENS = 160
_RELATED = 0.35
_RIVALS = 2


@dataclass(frozen=True)
class Extracted:
    new: list[Fact]
    outdated: list[Fact]


@dataclass(frozen=True)
class Extractor:
    readers: Readers
    embedder: Embedder

    async def extract(self, entry: Entry, held: Sequence[Fact]) -> Extracted:
        reading = await self.readers.message(entry.content)
        own = "\n".join(subject.passages(entry.content, reading, Role.OWN))[:_MOST_CHARACTERS]
        found = Extracted([], [])
        if not own:
            return found
        since = entry.time - _JUST_SAID_SECONDS
        recent = [f.quote for f in held if f.time > since and f.audience == entry.audience]
        answer = await self.readers.calls.decide(
            prompts.extraction(own, "".join(recent[-1:])), Extraction, _MAX_TOKENS
        )
        for told in answer.value.facts[: prompts.MOST_IN_A_MESSAGE]:
            fact = await self._backed(told, own, entry)
            if fact and all(_bare(fact) != _bare(other) for other in found.new):
                current = [each for each in held if each not in found.outdated]
                rivals = await self._outdated_by(fact, current)
                # The message may have waited, while the person said or entered something newer.
                if all(rival.time <= fact.time for rival in rivals):
                    found.outdated.extend(rivals)
                    found.new.append(fact)
        return found

    async def _backed(self, told: Told, own: str, entry: Entry) -> Fact | None:
        """None unless one of their sentences holds the value, and it is no order."""
        topic, value = " ".join(told.topic.lower().replace("_", " ").split()), told.value.strip()
        if not (0 < len(topic) <= LONGEST_TOPIC and len(value) <= LONGEST_VALUE):
            return None
        quote = max((s.strip() for s in sentences.split(own)), key=lambda s: _support(s, value))
        if not _copied(quote, value):
            # A paraphrase may have changed the sense, so their whole sentence stands in for it.
            if _support(quote, value) <= 0.5 or len(quote) > LONGEST_VALUE:
                return None
            value = quote
        # "I'm Kit, so always call me that" is an order that holds a name.
        if len(value.split()) > 1 and is_order(quote, await self.readers.encode(quote)):
            return None
        trait = None
        if topic == prompts.PERSONALITY:
            prompt = prompts.self_description(value)
            described = await self.readers.calls.decide(prompt, SelfDescription, _MAX_TOKENS)
            trait = prompts.TRAITS.get(described.value.word)
        start = max(min(quote.find(value) - LONGEST_VALUE, len(quote) - LONGEST_QUOTE), 0)
        return Fact(
            topic=topic,
            value=" ".join(value.split()),
            quote=quote[start : start + LONGEST_QUOTE],
            message=entry.id,
            time=entry.time,
            audience=entry.audience,
            trait=trait,
        )

    async def _outdated_by(self, fact: Fact, held: Sequence[Fact]) -> list[Fact]:
        """A repeat, or the other end of the same trait, needs no asking."""
        trait = fact.trait and fact.trait[0]
        settled = [f for f in held if _bare(f) == _bare(fact) or (f.trait and f.trait[0] == trait)]
        if settled or not held:
            # Saying it again elsewhere does not take it from those who were told first.
            return [
                f
                for f in settled
                if _bare(f) != _bare(fact) or may_repeat(fact.audience, f.audience)
            ]
        likeness = await asyncio.to_thread(self._likeness, fact, held)
        outdated = []
        for like, old in sorted(zip(likeness, held, strict=True), key=lambda p: -p[0])[:_RIVALS]:
            if like >= _RELATED:
                prompt = prompts.comparison(old, fact)
                answer = await self.readers.calls.decide(prompt, Comparison, _MAX_TOKENS)
                outdated += [old] * (answer.value.new == "replaces")
        return outdated

    def _likeness(self, fact: Fact, held: Sequence[Fact]) -> list[float]:
        """One subject gets different topics on different days, such as home and location."""
        every = [fact, *held]
        wholes = self.embedder.embed([str(each) for each in every])
        topics = self.embedder.embed([each.topic for each in every])
        return list(np.maximum(wholes[1:] @ wholes[0], topics[1:] @ topics[0]))


def _support(sentence: str, value: str) -> float:
    """The share of the value's words that the sentence has in some form."""
    wanted, said = subject.words(value), {w[:_SHORTEST_STEM] for w in subject.words(sentence)}
    found = sum(word[:_SHORTEST_STEM] in said for word in wanted)
    return 2 if _copied(sentence, value) else found / max(len(wanted), 1)


def _copied(sentence: str, value: str) -> bool:
    """A model may drop or reorder words as it copies. Some scripts have no spaces between them."""
    wanted, said = subject.words(value), subject.words(sentence)
    spaced = all(word in said for word in wanted)
    return bool(wanted) and (spaced or (not value.isascii() and value in sentence))


def _bare(fact: Fact) -> tuple[str, list[str]]:
    return fact.topic, subject.words(fact.value)
