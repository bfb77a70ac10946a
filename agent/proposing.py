"""Has the model open the reply in several registers, and keeps the one the speaker chooses."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from agent import sentences
from agent.context import Context
from agent.draft import Draft
from agent.errors import AgentError, GarbledReply
from agent.exchange import Message
from agent.explanation import Candidate
from agent.floors import Floors, commits
from agent.portrayal import Portrayal
from agent.prompts.guidance import Brief
from agent.readers import Readers
from agent.speaker import Speaker
from reading import Reading

# "Hi there!" is too little to choose by.
_SHORTEST_OPENING = 20
_SENTENCES_TO_COMMIT = 3
_RECENT_REPLIES = 3


@dataclass(frozen=True)
class Choice:
    candidates: tuple[Candidate, ...]
    draft: Draft | None
    """The chosen one, with its opening taken. None if no candidate was acceptable."""
    opening: str = ""
    """Its opening, in English."""
    failure: str = "None of the model's replies was acceptable."


@dataclass(frozen=True)
class Proposer:
    readers: Readers
    speaker: Speaker
    context: Context
    portrayal: Portrayal
    _drafts: list[Draft] = field(default_factory=list)

    async def propose(self, brief: Brief, floors: Floors) -> Choice:
        try:
            return await self._two_rounds(brief, floors)
        except AgentError as error:
            if not floors.heard.crisis:
                raise
            return Choice(
                (), None, failure=str(error)
            )  # Someone in danger is never shown only an error.

    async def aclose(self) -> None:
        for draft in self._drafts:
            await draft.pause()

    async def _two_rounds(self, brief: Brief, floors: Floors) -> Choice:
        """If no opening is acceptable, ask once more, saying what was wrong."""
        first = await self._round(brief, floors)
        if first.draft:
            return first
        faults = [candidate.rejected_because or "" for candidate in first.candidates]
        second = await self._round(brief.after(faults), floors)
        return replace(second, candidates=first.candidates + second.candidates)

    async def _round(self, brief: Brief, floors: Floors) -> Choice:
        drafts = [
            Draft(
                self.readers.calls,
                [*self.context.before, Message("user", brief.prompt(self.context.message, each))],
                self.context.reply_tokens,
                self.context.names,
            )
            for each in brief.registers
        ]
        self._drafts.extend(drafts)
        opened = await self._open_all(drafts, floors)
        replies = [m.content for m in self.context.before if m.role == "assistant"]
        candidates = await asyncio.to_thread(
            self.speaker.choose,
            [draft.text for draft in opened],
            [reading for _, reading in opened.values()],
            floors,
            self.portrayal,
            replies[-_RECENT_REPLIES:],
            [await self.portrayal.fault(*opening) for opening in opened.values()],
        )
        chosen = next((d for d, c in zip(opened, candidates, strict=True) if c.chosen), None)
        for draft in drafts:
            if draft is not chosen:
                await draft.pause()
        return Choice(candidates, chosen, opened[chosen][0] if chosen else "")

    async def _open_all(
        self, drafts: Sequence[Draft], floors: Floors
    ) -> dict[Draft, tuple[str, Reading]]:
        """A garbled draft is no loss if another comes through. Other failures end the turn."""
        tasks = [asyncio.create_task(self._open(draft, floors)) for draft in drafts]
        opened, garbled = {}, None
        try:
            for draft, task in zip(drafts, tasks, strict=True):
                try:
                    opened[draft] = await task
                except GarbledReply as error:
                    garbled = error
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        if garbled and not opened:
            raise garbled
        return opened

    async def _open(self, draft: Draft, floors: Floors) -> tuple[str, Reading]:
        """Take one sentence, or more while a verdict is due and they only lead up to it."""
        try:
            for _ in range(_SENTENCES_TO_COMMIT if floors.verdict else 1):
                start = len(draft.text)
                while len(draft.text) - start < _SHORTEST_OPENING and await draft.take():
                    pass
                latest = await self.readers.encode(draft.text[start:].strip())
                if sentences.fences(draft.text) or (not latest.is_foreign and commits(latest)):
                    break
        finally:
            if self.readers.calls.model.one_at_a_time:
                await draft.pause()
        reading = await self.readers.encode(draft.text) if start else latest
        if not self.readers.needs_model(reading):
            return draft.text, reading
        english = await self.readers.english(draft.text, reading)
        return english, await self.readers.reply(english)
