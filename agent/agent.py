"""The turn: read, listen, assess, propose, choose, continue, remember."""

import asyncio
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing

from agent import context
from agent.acquaintance import consenting, meet
from agent.assessing import Assessment, Assessor, in_context, supplied
from agent.calls import Calls
from agent.danger import is_safe_to_judge
from agent.errors import AgentError, BadRequest, UnknownCharacter
from agent.exchange import Done, Event, PastTurn, Progress, Request, Text
from agent.explanation import Candidate, Explanation, Tone
from agent.floors import Floors
from agent.framing import Framing
from agent.history import History
from agent.judge import Judge
from agent.learning import Learner
from agent.listening import Heard, listen
from agent.metaphor import interpret
from agent.model import LanguageModel
from agent.perception import Perception
from agent.portrayal import Portrayal
from agent.prompts.speaker import brief
from agent.proposing import Proposer
from agent.readers import Readers
from agent.reading_report import ReadingReport, reports
from agent.recollection import Recollection, recollect
from agent.reply import Reply
from agent.speaker import Speaker
from agent.visit import visiting
from persona import Person, Store, StoreError, dossier
from persona.characters import DEFAULT, Character
from persona.profile import Profile
from reading import Reader


class Agent:
    """`rubric` and `tone` are the operator's, for turns that bring none of their own."""

    def __init__(
        self,
        reader: Reader,
        model: LanguageModel,
        store: Store,
        characters: Mapping[str, Character],
        *,
        rubric: str = "",
        tone: Tone = Tone.BALANCED,
        model_labels: bool = False,
    ) -> None:
        self.model = model
        self.store = store
        self.characters = characters
        self.tone = tone
        self.learner = Learner(store, self._readers)
        self._reader = reader
        self._rubric = rubric
        self._model_labels = model_labels
        self._speaker = Speaker(reader)
        self._perception = Perception(reader, characters)

    async def turn(self, request: Request) -> AsyncGenerator[Event]:
        """A turn that fails, or is closed before `Done`, stops the model and stores nothing."""
        if not request.message.strip():
            raise BadRequest("The message is empty.", param="messages")
        character, readers = self.character(request.character), self._readers()
        calls = readers.calls
        readers.read_ahead(request.message)

        yield Progress("waiting")
        async with visiting(self.store, request) as visit:
            if done := await visit.answered():
                yield Text(done.reply)
                yield done
                return
            past = visit.past
            fitted = await asyncio.to_thread(context.fit, calls, request, character, past.exchanges)

            yield Progress("reading")
            reading = await in_context(readers, request.message, past.exchanges)
            met = await meet(visit, reading, character, self.tone, readers)
            heard = met.heard

            yield Progress("assessing")
            assessment = await self._assess(request, heard, past, readers)
            verdict = assessment.verdict if assessment else None
            metaphor = (
                None if verdict or heard.crisis else await interpret(reading, calls, self.store)
            )
            known = await recollect(visit, met, fitted.turns, readers)
            floors = Floors(heard, verdict, past.standing(reading.move))
            portrayal = Portrayal(self._perception, fitted.character, known, calls, request.message)
            guidance = brief(heard, assessment, metaphor, fitted.reminder, met.affect, known)

            yield Progress("proposing")
            async with aclosing(Proposer(readers, self._speaker, fitted, portrayal)) as proposer:
                choice = await proposer.propose(guidance, floors)

                yield Progress("continuing")
                reply = Reply(
                    choice,
                    assessment,
                    floors,
                    portrayal,
                    readers,
                    fitted.reply_tokens,
                    guidance.enough,
                )
                async with aclosing(reply.pieces(request.stops)) as pieces:
                    async for piece in pieces:
                        yield Text(piece)

            yield Progress("remembering")
            explanation = Explanation(
                conversation=past.conversation,
                turn=visit.turn_id if visit.person else None,
                character=character.id,
                tone=heard.tone,
                listener=heard.explained(),
                metaphor=metaphor,
                memory=known.explained(),
                affect=met.affect.model_dump(include={"anger", "fear", "mistrust"}),
                verdict=verdict,
                candidates=choice.candidates,
                notes=tuple(calls.notes),
                degraded=reply.degraded,
            )
            done = Done(
                reply.text, explanation, calls.usage, "length" if reply.truncated else "stop"
            )
            await visit.keep(done, met.lesson)
        if visit.person and met.lesson.has_facts:
            self.learner.take_up(visit.person)
        yield done

    async def choose(
        self,
        message: str,
        candidates: Sequence[str],
        *,
        verdict: float | None,
        tone: Tone | None,
        person: Person | None,
    ) -> tuple[Candidate, ...]:
        """Rank the caller's own replies, with no language model."""
        known = await self.store.profile(person) if person else Profile()
        if known.choices.memory is False:
            known = Profile(choices=known.choices)
        model = self.store.state_model
        traits = dossier.traits(model, dossier.current_state(model, known), known.choices, [])
        them = Recollection(traits=dossier.values(traits))
        rapport = consenting(known.rapport, known.choices)

        def rank() -> tuple[Candidate, ...]:
            reading, *readings = self._reader.read([message, *candidates])
            heard = listen(message, reading, Tone(tone or known.choices.tone or self.tone), rapport)
            floors = Floors(
                heard, None if verdict is None else supplied(verdict), english_only=True
            )
            portrayal = Portrayal(self._perception, None, them)
            return self._speaker.choose(candidates, readings, floors, portrayal)

        return await asyncio.to_thread(rank)

    async def read(self, texts: Sequence[str]) -> list[ReadingReport]:
        """What each text says and how, with no language model."""
        return await asyncio.to_thread(lambda: reports(self._reader.read(texts)))

    async def turns(self, person: Person, conversation: str) -> list[PastTurn]:
        stored = await dossier.explained_turns(self.store, person, conversation)
        past = (
            PastTurn(
                turn.message,
                turn.reply,
                turn.character,
                Explanation.model_validate(turn.explanation) if turn.explanation else None,
            )
            for turn in stored
        )
        return await asyncio.to_thread(list, past)

    def character(self, name: str = DEFAULT) -> Character:
        if name not in self.characters:
            choices = ", ".join(self.characters)
            raise UnknownCharacter(
                f"There is no character {name[:60]!r}. Use one of: {choices}.", param="model"
            )
        return self.characters[name]

    async def ready(self) -> bool:
        try:
            await self.store.database.ping()
        except StoreError:
            return False
        return True

    def _readers(self) -> Readers:
        return Readers(self._reader, Calls(self.model), self._model_labels)

    async def _assess(
        self, request: Request, heard: Heard, past: History, readers: Readers
    ) -> Assessment | None:
        """The judge is handed nothing about the person or the character."""
        framing = Framing(readers, request.message, heard.reading)
        judge = Judge(readers.calls, request.rubric or self._rubric, request.instructions)
        try:
            if heard.asks_to_mock or (heard.crisis and not await is_safe_to_judge(framing)):
                return None
            if request.verdict is not None:
                return Assessment(supplied(request.verdict, request.reason), await framing.genre())
            return await Assessor(judge, readers, past.exchanges).assess(framing)
        except AgentError:
            if heard.crisis:
                return None  # Someone who may be in danger is never shown only an error.
            raise
