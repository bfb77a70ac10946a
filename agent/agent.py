"""The turn: read, listen, assess, propose, choose, continue, remember."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

from agent import context, history
from agent.acquaintance import hear
from agent.assessing import Assessment, Assessor, in_context, supplied
from agent.calls import Calls
from agent.errors import BadRequest
from agent.exchange import Done, Event, PastTurn, Progress, Request, Text
from agent.explanation import Candidate, Explanation, Tone
from agent.floors import Floors
from agent.history import History
from agent.judge import Judge
from agent.listening import Heard, listen
from agent.metaphor import interpret
from agent.model import LanguageModel
from agent.prompts.speaker import brief
from agent.proposing import Proposer
from agent.readers import Readers
from agent.reading_report import ReadingReport, reports
from agent.reply import Reply
from agent.speaker import Speaker
from agent.subject import kind_of
from persona import Conversation, Person, Store, StoreError
from persona.rapport import STRANGER
from reading import Reader


class Agent:
    """`rubric` is the operator's, for requests that bring none of their own."""

    def __init__(
        self,
        reader: Reader,
        model: LanguageModel,
        store: Store,
        *,
        rubric: str = "",
        model_labels: bool = False,
    ) -> None:
        self._reader = reader
        self._model = model
        self._store = store
        self._rubric = rubric
        self._model_labels = model_labels
        self._speaker = Speaker(reader)

    async def turn(self, request: Request) -> AsyncGenerator[Event]:
        """A turn that fails, or is closed before `Done`, stops the model and stores nothing."""
        if not request.message.strip():
            raise BadRequest("The message is empty.", param="messages")
        calls = Calls(self._model)
        readers = Readers(self._reader, calls, self._model_labels)
        past = await history.recall(self._store, request)
        fitted = await asyncio.to_thread(context.fit, calls, request, past.exchanges)

        yield Progress("reading")
        reading = in_context(await readers.message(request.message), past.exchanges)
        heard = await hear(request, reading, past.exchanges, readers, self._store)

        yield Progress("assessing")
        assessment = await self._assess(request, heard, past, readers)
        verdict = assessment.verdict if assessment else None
        floors = Floors(heard, verdict, past.standing(reading.move))
        metaphor = None if verdict or heard.crisis else await interpret(reading, calls, self._store)
        guidance = brief(heard, assessment, metaphor, request.tone)

        yield Progress("proposing")
        async with aclosing(
            Proposer(calls, readers, self._speaker, fitted, request.tone)
        ) as proposer:
            choice = await proposer.propose(guidance, floors)

            yield Progress("continuing")
            reply = Reply(choice, assessment, floors, readers, fitted.reply_tokens, guidance.enough)
            async with aclosing(reply.pieces()) as pieces:
                async for piece in pieces:
                    yield Text(piece)

        explanation = Explanation(
            conversation=past.conversation,
            tone=request.tone,
            listener=heard.explained(),
            metaphor=metaphor,
            verdict=verdict,
            candidates=choice.candidates,
            notes=tuple(calls.notes),
            degraded=reply.degraded,
        )
        await history.remember(self._store, request, reply.text, explanation, heard.rapport)
        yield Done(reply.text, explanation, calls.usage, "length" if reply.truncated else "stop")

    async def choose(
        self,
        message: str,
        candidates: Sequence[str],
        *,
        verdict: float | None,
        tone: Tone,
        person: Person | None,
    ) -> tuple[Candidate, ...]:
        """Rank the caller's own replies, with no language model."""
        rapport = await self._store.rapport(person) if person else STRANGER

        def rank() -> tuple[Candidate, ...]:
            reading, *readings = self._reader.read([message, *candidates])
            known = None if verdict is None else supplied(verdict)
            floors = Floors(listen(message, reading, tone, rapport), known, english_only=True)
            return self._speaker.choose(candidates, readings, floors, tone)

        return await asyncio.to_thread(rank)

    async def read(self, texts: Sequence[str]) -> list[ReadingReport]:
        """What each text says and how, with no language model."""
        return await asyncio.to_thread(lambda: reports(self._reader.read(texts)))

    async def turns(self, person: Person, conversation: str) -> list[PastTurn]:
        turns = await self._store.turns(person, conversation)
        whys = await self._store.explanations(person, turns)
        return [
            PastTurn(turn.message, turn.reply, Explanation.model_validate(why) if why else None)
            for turn, why in zip(turns, whys, strict=True)
        ]

    async def conversations(self, person: Person) -> list[Conversation]:
        return await self._store.conversations(person)

    async def ready(self) -> bool:
        try:
            await self._store.ping()
        except StoreError:
            return False
        return True

    async def _assess(
        self, request: Request, heard: Heard, past: History, readers: Readers
    ) -> Assessment | None:
        if heard.crisis:
            return None
        if request.verdict is not None:
            return Assessment(supplied(request.verdict, request.reason), kind_of(heard.reading))
        judge = Judge(readers.calls, request.rubric or self._rubric, request.instructions)
        return await Assessor(judge, readers, past.exchanges).assess(request.message, heard.reading)
