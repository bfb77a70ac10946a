"""What is worth remembering about this person for this message. No language model is asked."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from agent import sentences, subject
from agent.acquaintance import Acquaintance
from agent.explanation import Memory, Recalled
from agent.probes import is_order
from agent.readers import Readers
from agent.visit import QUERY_CHARACTERS, Visit
from persona import Choices, Person, dossier
from persona.archive import Entry
from persona.audience import PRIVATE, may_repeat
from persona.conversations import entry_ids
from persona.facts import Fact, retracted
from reading import Move, Role
from reading.embedder import Embedder

FACTS_IN_A_PROMPT = 6
RECALLED_IN_A_PROMPT = 2
LONGEST_RECALLED = 240
_CONSIDERED = 6
_ON_TOPIC = 0.35
_READ_OF_A_MESSAGE = 1200


@dataclass(frozen=True)
class Recollection:
    facts: tuple[Fact, ...] = ()
    recalled: tuple[Recalled, ...] = ()
    traits: dict[str, float] = field(default_factory=dict)
    mood: str | None = None
    length: str | None = None
    answers: bool = False
    """Whether they ask about the topic of one of the facts."""

    def explained(self) -> Memory:
        return Memory(
            facts=tuple(map(str, self.facts)),
            recalled=self.recalled,
            traits=self.traits,
            mood=self.mood,
            length=self.length,
        )


async def recollect(
    visit: Visit, met: Acquaintance, in_prompt: Collection[str], readers: Readers
) -> Recollection:
    """`in_prompt` names the turns that the model will see anyway."""
    person, store, audience = visit.person, visit.store, visit.request.audience
    if not (person and met.state):
        stated = {str(name): value for name, value in met.choices.traits.items()}
        return Recollection(traits=_uncontested(stated, met.choices), length=met.choices.length)
    query = visit.request.message[:QUERY_CHARACTERS]
    facts = [fact for fact in await store.facts.of(person) if may_repeat(fact.audience, audience)]
    traits = dossier.traits(store.state_model, met.state, met.choices, facts)
    distinct = {str(fact): fact for fact in facts}.values()
    unseen = [fact for fact in distinct if not (fact.quote and fact.message in in_prompt)]
    likeness = await _likeness(store.embedder, query, unseen)
    # A request may turn on any fact, as dinner does on a diet. Into chat, a small model drags all.
    move = met.heard.reading.move
    asks = move in (Move.ASK, Move.PLAN) or ("?" in query and move is not Move.WORK)
    ranked = sorted(zip(likeness, unseen, strict=True), key=lambda pair: -pair[0])
    used = [fact for like, fact in ranked if asks or like >= _ON_TOPIC][:FACTS_IN_A_PROMPT]
    seen = {*in_prompt, visit.turn_id, *(fact.message for fact in used if fact.message)}
    answers = asks and max(likeness, default=0) >= _ON_TOPIC
    return Recollection(
        facts=tuple(used),
        recalled=await _recalled(visit, person, seen, readers, asks=asks, answered=answers),
        answers=answers,
        traits=_uncontested(dossier.values(traits), met.choices),
        # A mood comes from everything they have said, so only they may hear of it.
        mood=met.mood.word if met.mood and audience == PRIVATE else None,
        length=met.choices.length,
    )


def _uncontested(traits: dict[str, float], choices: Choices) -> dict[str, float]:
    """What they asked for beats how they write."""
    settled = {"wordiness": choices.length, "directness": choices.tone}
    return {name: value for name, value in traits.items() if not settled.get(name)}


async def _likeness(embedder: Embedder, text: str, facts: Sequence[Fact]) -> list[float]:
    if not facts:
        return []
    vectors = await asyncio.to_thread(embedder.embed, [text, *map(str, facts)])
    return list(vectors[1:] @ vectors[0])


async def _recalled(
    visit: Visit,
    person: Person,
    seen: Collection[str],
    readers: Readers,
    *,
    asks: bool,
    answered: bool,
) -> tuple[Recalled, ...]:
    if not (visit.search and (ranking := await visit.search)):
        return ()
    store = visit.store
    skip = {entry for turn in seen for entry in entry_ids(turn)}
    found = await store.archive.best(person, ranking, _CONSIDERED, skip)
    entries = [each.entry for each in found if each.relevant]
    # Where a fact answers them, an earlier reply could only repeat that, or get it wrong.
    entries = [entry for entry in entries if entry.role == "user" or (asks and not answered)]
    retired = await store.facts.retired(person, [entry.id for entry in entries])
    has_replies = any(entry.role == "assistant" for entry in entries)
    retractions = await store.facts.retractions(person) if has_replies else []
    recalled: list[Recalled] = []
    for entry in sorted(entries, key=lambda entry: entry.role != "user"):
        # A reply may be repeating something that has since been corrected.
        stale = entry.role == "assistant" and retracted(
            retractions, entry.content[:_READ_OF_A_MESSAGE], entry.time
        )
        usable = entry.id not in retired and not stale
        if (
            usable
            and len(recalled) < RECALLED_IN_A_PROMPT
            and (text := await _told(entry, readers, asks=asks))
        ):
            when = datetime.fromtimestamp(entry.time, UTC)
            recalled.append(Recalled(role=entry.role, text=text, time=when))
    return tuple(sorted(recalled, key=lambda each: each.time))


async def _told(entry: Entry, readers: Readers, *, asks: bool) -> str:
    """The start of a message without its orders, which were for that moment and not for this."""
    text = entry.content[:_READ_OF_A_MESSAGE]
    reading = await readers.encode(text)
    if not asks and reading.move is Move.ASK:
        return ""  # The model would answer the old question.
    if entry.role == "user" and not reading.is_foreign:
        orders = subject.passages(text, reading, Role.INSTRUCTION)
        pieces = sentences.split(text[: 2 * LONGEST_RECALLED])
        readings = await readers.encode_all([piece.strip() for piece in pieces])
        text = "".join(
            piece
            for piece, each in zip(pieces, readings, strict=True)
            if not any(order in piece or piece.strip() in order for order in orders)
            and not is_order(piece, each)
        )
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_RECALLED else f"{text[:LONGEST_RECALLED]}…"
