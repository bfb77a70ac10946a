"""Hears a message in the light of who sent it, and learns about them from it."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from agent.explanation import Tone
from agent.listening import Heard, Intent, listen, turns_on_the_last_reply
from agent.probes import asks_to_mock
from agent.readers import Readers
from agent.visit import Lesson, Visit
from persona import Choices, Person
from persona.affect import Affect, felt
from persona.audience import PRIVATE
from persona.characters import Character
from persona.moods import Moment
from persona.profile import Profile
from persona.rapport import Rapport
from persona.state import Mood, UserState
from reading import Move, Reading

ANONYMOUS_LOOK_BACK = 24
"""With no memory, rapport is rebuilt from this many resent exchanges."""
REBUILD_FROM = 200
"""A state that another model made is rebuilt from this many of the latest messages."""

# A missed fact is lost, while a false alarm costs a call after the reply.
_DISCLOSES = 0.3
# A preference lasts, and below this the reader takes some requests for their opposite.
_WANTS = 0.8


@dataclass(frozen=True)
class Acquaintance:
    """The person, as they are known once this message has been heard."""

    heard: Heard
    choices: Choices
    state: UserState | None
    mood: Mood | None
    affect: Affect
    lesson: Lesson


async def meet(
    visit: Visit, reading: Reading, character: Character, default_tone: Tone, readers: Readers
) -> Acquaintance:
    request, known, now = visit.request, visit.profile, time.time()
    stated = requested(reading)
    choices = known.choices.model_copy(update=stated)
    tone = Tone(request.tone or choices.tone or character.tone or default_tone)
    heard = await _hear(visit, reading, tone, readers)
    if heard.asks_to_stop or (choices.teasing is False and not heard.rapport.asked_to_stop):
        stated["teasing"] = False if heard.asks_to_stop else None

    affect = known.affects.get(character.id, Affect())
    if not visit.past.replacing:
        provocation, kindness = _provocation(heard), max(2 * reading.warmth - 1, 0)
        affect = felt(
            affect, character.temperament, provocation=provocation, kindness=kindness, time=now
        )
    state = mood = moment = None
    if visit.person:
        state = await _state(visit, visit.person, reading, readers, now)
        mood = visit.store.state_model.mood(state, now)
        moment = Moment(
            time=now,
            valence=round(mood.valence, 3),
            arousal=round(mood.arousal, 3),
            mood=mood.word,
            emotion=max(reading.emotions, key=reading.emotions.__getitem__),
        )
    learned = Profile(
        rapport=heard.rapport, state=state, affects=known.affects | {character.id: affect}
    )
    has_facts = discloses(reading) and not heard.crisis
    lesson = Lesson(learned, Choices(**stated), moment, has_facts)
    return Acquaintance(heard, choices, state, mood, affect, lesson)


def discloses(reading: Reading) -> bool:
    return reading.discloses > _DISCLOSES


def consenting(rapport: Rapport, choices: Choices) -> Rapport:
    """Whether they want teasing is a choice, which lasts even where nothing else is kept."""
    enjoys = rapport.enjoys_teasing if choices.teasing is None else choices.teasing
    update = {"asked_to_stop": choices.teasing is False, "enjoys_teasing": enjoys}
    return rapport.model_copy(update=update)


def requested(reading: Reading) -> dict[str, Any]:
    """The standing requests in a message, as changes to their choices."""
    wishes = {
        "tone": {"candid": reading.wants_blunt, "gentle": reading.wants_gentle},
        "length": {"short": reading.wants_short, "long": reading.wants_detail},
    }
    return {
        choice: max(options, key=options.__getitem__)
        for choice, options in wishes.items()
        if max(options.values()) > _WANTS
    }


async def _hear(visit: Visit, reading: Reading, tone: Tone, readers: Readers) -> Heard:
    request, known = visit.request, visit.profile
    rapport = consenting(known.rapport, known.choices)
    theirs = [e for e in visit.past.exchanges if e.speaker in ("", request.speaker)]
    last: tuple[Reading, str] | None = None

    async def listened(message: str, reading: Reading, rapport: Rapport) -> Heard:
        if last is None:
            return listen(message, reading, tone, rapport)
        reply = await readers.encode(last[1]) if turns_on_the_last_reply(reading) else None
        return listen(message, reading, tone, rapport, reply, last[0])

    for exchange in theirs[-1 if visit.person else -ANONYMOUS_LOOK_BACK :]:
        earlier = await readers.encode(exchange.message)
        if earlier.is_foreign:
            # The encoder cannot tell whether that was a request to stop teasing.
            if not request.person:
                rapport = rapport.model_copy(update={"asked_to_stop": True})
            last = None
            continue
        if not visit.person:
            rapport = (await listened(exchange.message, earlier, rapport)).rapport
        last = earlier, exchange.reply
    if known.choices.teasing is not None:
        rapport = consenting(rapport, known.choices)
    heard = await listened(request.message, reading, rapport)
    # In company, a task may be "roast them", and the target has agreed to nothing.
    in_company = request.audience != PRIVATE and heard.intent is not Intent.BANTER
    return replace(
        heard,
        may_concern_others=in_company and reading.move is not Move.CHAT,
        asks_to_mock=request.in_community and asks_to_mock(request.message, reading),
    )


def _provocation(heard: Heard) -> float:
    return heard.jab.abuse if heard.jab and heard.intent else 0.0


async def _state(
    visit: Visit, person: Person, reading: Reading, readers: Readers, now: float
) -> UserState:
    model, state = visit.store.state_model, visit.profile.state
    said: Sequence[tuple[str, Reading, float]] = []
    if state and state.model != model.name:
        entries = await visit.store.archive.latest(person, REBUILD_FROM)
        own = [entry for entry in entries if entry.role == "user" and entry.conversation]
        readings = await readers.encode_all([entry.content for entry in own])
        said = [(e.content, r, e.time) for e, r in zip(own, readings, strict=True)]
        state = None
    if not visit.past.replacing:
        said = [*said, (visit.request.message, reading, now)]

    def updated(state: UserState) -> UserState:
        for message in said:
            state = model.update(state, *message, big_five=visit.profile.choices.big_five)
        return state

    return await asyncio.to_thread(updated, state or model.blank())
