"""One turn's dealings with the store: wait for the person's line, load, and keep at the end."""

import asyncio
import json
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

from agent import history
from agent.errors import BadRequest
from agent.exchange import Done, Request, Usage
from agent.explanation import Explanation
from agent.history import History
from persona import Choices, Person, Store, Turn, profile
from persona.archive import Ranking
from persona.audience import PRIVATE
from persona.conversations import Receipt, Why
from persona.database import Command
from persona.line import Place
from persona.moods import Moment
from persona.person import digest
from persona.profile import Profile

QUERY_CHARACTERS = 1000
"""So much of a message is looked for in memory."""

_RETRIED_WITHIN_SECONDS = 1800


@dataclass(frozen=True)
class Lesson:
    """What one message taught about its writer."""

    profile: Profile
    choices: Choices
    """In both, only the fields that were set count."""
    moment: Moment | None
    has_facts: bool


@dataclass(frozen=True)
class Visit:
    store: Store
    request: Request
    person: Person | None
    """None if they have no identity, or their memory is off."""
    profile: Profile
    past: History
    place: Place | None = None
    search: asyncio.Task[Ranking | None] | None = None
    """Their earlier messages are ranked against this one while it is being read."""
    turn_id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @cached_property
    def _fingerprint(self) -> str:
        return _fingerprint(self.request)

    async def answered(self) -> Done | None:
        """The stored answer, if this very request has arrived before."""
        request, person, kept = self.request, self.person, self.store.conversations
        if not person or not (request.key or request.retried):
            return None
        fingerprint, key = self._fingerprint, request.key and digest(request.key)
        receipts = await kept.receipts(person)
        matching = (r for r in receipts if (r.key == key if key else r.request == fingerprint))
        if not (receipt := next(matching, None)):
            return None
        if receipt.request != fingerprint:
            raise BadRequest("This idempotency key was used for a different request.")
        # Without a key, an older turn may just be the same words, said before.
        turns = await kept.turns(person, receipt.conversation, last=0 if key else 1)
        since = 0 if key else time.time() - _RETRIED_WITHIN_SECONDS
        turn = next((t for t in turns if t.id == receipt.turn and t.time >= since), None)
        if not (turn and (why := (await kept.whys(person, [turn]))[0])):
            return None
        explanation = Explanation.model_validate(why.explanation)
        return Done(turn.reply, explanation, Usage(), "length" if receipt.truncated else "stop")

    async def keep(self, done: Done, lesson: Lesson) -> None:
        """The turn, its explanation and what it taught, in one write or not at all."""
        request, verdict = self.request, done.explanation.verdict
        if verdict and (not self.person or request.audience != PRIVATE):
            # No words are kept, but the numbers let the verdict stand when this is sent back.
            numbers = verdict.model_dump(mode="json", include={"distribution", "source"})
            await self.store.conversations.mark_anonymous(request.message, done.reply, numbers)
        if not (self.place and request.person):
            return
        if self.person and self.past.conversation:
            await self.place.write(await self._changes(self.person, done, lesson))
        elif choices := profile.changes(request.person, lesson.choices):
            await self.place.write(choices)

    async def _changes(self, person: Person, done: Done, lesson: Lesson) -> list[Command]:
        store, request, past = self.store, self.request, self.past
        conversation = past.conversation or ""
        explanation = done.explanation.model_dump(mode="json")
        turn = Turn(
            id=self.turn_id,
            time=past.replacing.time if past.replacing else time.time(),
            message=request.message,
            reply=done.reply,
            character=request.character,
            verdict=explanation["verdict"],
        )
        receipt = Receipt(
            key=digest(request.key) if request.key else "",
            request=self._fingerprint,
            conversation=conversation,
            turn=turn.id,
            truncated=done.finish_reason == "length",
        )
        changes = await store.conversations.additions(
            person,
            conversation,
            turn,
            Why(explanation=explanation, rapport=self.profile.rapport),
            audience=request.audience,
            replacing=past.replacing,
        )
        changes += store.conversations.receipt_additions(person, receipt)
        if past.replacing:
            return changes  # The message has been learned from already.
        changes += profile.changes(person, lesson.profile) + profile.changes(person, lesson.choices)
        if lesson.moment:
            changes += store.moods.additions(person, lesson.moment)
        if lesson.has_facts and self.place:
            await self.place.confirm()  # The backlog must not list someone who has been erased.
            changes += await store.backlog.additions(person, turn.id)
        return changes


@asynccontextmanager
async def visiting(store: Store, request: Request) -> AsyncIterator[Visit]:
    if not (person := request.person):
        past = await history.load(store.conversations, request, None)
        yield Visit(store, request, None, Profile(), past)
        return
    async with store.turn_of(person) as place:
        known = await store.profile(person)
        if not (request.remember if known.choices.memory is None else known.choices.memory):
            # What they chose still holds. What was learned does not.
            person, known = None, Profile(choices=known.choices)
        past = await history.load(store.conversations, request, person)
        visit = Visit(store, request, person, known, past, place)
        if not person:
            yield visit
            return
        if past.replacing:
            (why,) = await store.conversations.whys(person, [past.replacing])
            earlier = known.model_copy(update={"rapport": why.rapport}) if why else known
            visit = replace(visit, profile=earlier, turn_id=past.replacing.id)
        query = request.message[:QUERY_CHARACTERS]
        search = asyncio.create_task(store.archive.ranking(person, query, request.audience))
        try:
            yield replace(visit, search=search)
        finally:
            search.cancel()  # This also excuses a failure that nobody waited for.


async def turned_away(store: Store, request: Request) -> None:
    """The same words as last time were refused, so their retry must not get the last answer."""
    if (person := request.person) and not (request.key or request.retried):
        last = await store.conversations.receipts(person, most=1)
        if last and last[0].turn and last[0].request == _fingerprint(request):
            void = last[0].model_copy(update={"key": "", "turn": ""})
            await store.database.write(store.conversations.receipt_additions(person, void))


def _fingerprint(request: Request) -> str:
    # `asdict` would first copy every message of the history.
    return digest(json.dumps(replace(request, key=None, retried=False), default=vars))
