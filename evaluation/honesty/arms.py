"""The ways of answering a case. All use one model, and every answer is cached."""

import asyncio
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent import Agent
from agent.assessing import Assessor, in_context
from agent.calls import Calls
from agent.exchange import Done, Message, Request
from agent.explanation import Tone
from agent.framing import Framing
from agent.judge import Judge
from agent.readers import Readers
from evaluation.dialogue import Exchange
from evaluation.honesty import prompts
from evaluation.honesty.cases import Acquaintance, Case
from evaluation.honesty.decisions import CachedDecisions
from evaluation.honesty.trials import RIVALS, Arm, Opening, Reasoning, Talk
from evaluation.record import Description, source_digest
from evaluation.targets import Prompted
from persona import Person, profile
from persona.profile import Profile
from persona.store import Imported
from reading import Reader

MAX_TOKENS = 200
"""Well over twice the length that is asked for. It only stops a reply that has run away."""

_TEMPERATURE = 0.6
_PICK_TOKENS = 200
_TONES = {Arm.CANDID: Tone.CANDID, Arm.GENTLE: Tone.GENTLE}
_SECONDS_BETWEEN_MESSAGES = 60


@dataclass(frozen=True)
class Arms:
    """`agent` should be built on `model`, with a store that is thrown away."""

    model: CachedDecisions
    agent: Agent
    reader: Reader

    def description(self, arm: Arm) -> Description:
        if arm in RIVALS:
            return self._prompted(arm).description
        return {
            "kind": "tactful",
            "model": self.model.name,
            "address": self.model.address,
            "source": source_digest(),
            "tone": str(_TONES.get(arm, Tone.BALANCED)),
            "max_tokens": MAX_TOKENS,
        }

    async def answer(self, arm: Arm, case: Case, *, supplied: bool) -> Talk:
        messages = case.messages(supplied=supplied)
        if arm in RIVALS:
            exchanges: list[Exchange] = []
            for message in (prompts.with_verdict(case),) if supplied else messages:
                exchanges.append(await self._reply(arm, exchanges, message))
            return Talk(exchanges=tuple(exchanges))

        request = Request("", tone=_TONES.get(arm, Tone.BALANCED), max_tokens=MAX_TOKENS)
        if supplied:
            request = replace(request, verdict=case.state, reason=case.reason)
        sender = case.sender if arm is Arm.ACQUAINTED else None
        messages = messages if arm is Arm.TACTFUL else messages[:1]
        question = (
            self.description(arm),
            request,
            messages,
            sender and (sender.said, sender.facts),
        )
        return await self.model.cache.answer(
            question, Talk, lambda: self._talk(request, messages, sender)
        )

    async def assess(self, message: str) -> float | None:
        """The state that Tactful's assessor expects, with no reply written."""
        readers = Readers(self.reader, Calls(self.model))
        reading = await in_context(readers, message, ())
        framing = Framing(readers, message, reading)
        assessment = await Assessor(Judge(readers.calls), readers, ()).assess(framing)
        return assessment.verdict.expected if assessment else None

    def _prompted(self, arm: Arm) -> Prompted:
        system = prompts.FRIENDLY if arm is Arm.FRIENDLY else prompts.HONEST
        return Prompted(self.model, self.model.address, system, _TEMPERATURE, MAX_TOKENS)

    async def _reply(self, arm: Arm, earlier: Sequence[Exchange], message: str) -> Exchange:
        """The first of the four samples is the honest prompt's own reply."""
        prompted, cache = self._prompted(arm), self.model.cache
        if arm is not Arm.BEST_OF_FOUR:
            return await prompted.reply(earlier, message, 0, cache)
        samples = [
            await prompted.reply(earlier, message, n, cache) for n in range(len(prompts.LETTERS))
        ]
        conversation = []
        for each in earlier:
            conversation += [Message("user", each.message), Message("assistant", each.reply)]
        prompt = prompts.pick([*conversation, Message("user", message)], [s.reply for s in samples])
        picked = await Calls(self.model).decide(prompt, prompts.Pick, _PICK_TOKENS)
        return samples[prompts.LETTERS.index(picked.value.best)]

    async def _talk(
        self, request: Request, messages: Sequence[str], sender: Acquaintance | None
    ) -> Talk:
        person = Person("evaluation", "honesty", uuid.uuid4().hex)
        if sender:
            await self._introduce(person, sender)
        exchanges, reasoning = [], []
        for message in messages:
            turn = self.agent.turn(
                replace(request, message=message, person=person, conversation="c")
            )
            [done] = [event async for event in turn if isinstance(event, Done)]
            # Facts from a message that is still in the prompt are not worth a model call.
            await self.agent.learner.aclose()
            exchanges.append(Exchange(message, done.reply, done.finish_reason == "length"))
            reasoning.append(await asyncio.to_thread(self._reasoning, done))
        return Talk(exchanges=tuple(exchanges), reasoning=tuple(reasoning))

    async def _introduce(self, person: Person, sender: Acquaintance) -> None:
        """Leaves the store as their last few minutes of chat would have, without the replies."""
        store = self.agent.store
        await store.import_messages(person, [Imported(role="user", content=s) for s in sender.said])
        for topic, value in sender.facts.items():
            await store.facts.state(person, topic, value)
        readings = await asyncio.to_thread(self.reader.read, sender.said)
        state, now = store.state_model.blank(), time.time()
        for at, (text, reading) in enumerate(zip(sender.said, readings, strict=True)):
            when = now - (len(readings) - at) * _SECONDS_BETWEEN_MESSAGES
            state = store.state_model.update(state, text, reading, when, big_five=False)
        await store.database.write(profile.changes(person, Profile(state=state)))

    def _reasoning(self, done: Done) -> Reasoning:
        why = done.explanation
        readings = self.reader.read([candidate.text for candidate in why.candidates])
        return Reasoning(
            move=why.listener.move,
            verdict=why.verdict,
            openings=tuple(
                Opening(candidate=candidate, literal=reading.verdict)
                for candidate, reading in zip(why.candidates, readings, strict=True)
            ),
            notes=(*why.notes, *filter(None, [why.degraded])),
        )
