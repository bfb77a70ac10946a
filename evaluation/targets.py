"""Agents that can be talked to: Tactful itself, or a language model behind a prompt."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from agent import Agent
from agent.exchange import Done, Message, Request, Usage
from agent.explanation import Tone
from agent.model import LanguageModel
from evaluation.cache import CallCache
from evaluation.dialogue import Exchange
from evaluation.record import Description, source_digest
from persona import Person

Sample = int | tuple[str | int, ...]
"""Tells apart askings of the same thing that must not share an answer."""
Advance = Callable[[int], None]
"""Is told of turns as they are done."""


class Target(Protocol):
    @property
    def character(self) -> str | None: ...

    @property
    def description(self) -> Description:
        """Everything that its replies depend on, and no secret."""

    async def converse(
        self, messages: Sequence[str], sample: Sample, cache: CallCache, advance: Advance
    ) -> tuple[Exchange, ...]:
        """A new conversation, or the one that is cached for this sample."""


@dataclass(frozen=True)
class Prompted:
    """A model that is sent the whole conversation on each turn. Every call is cached."""

    model: LanguageModel
    address: str
    """Tells apart two servers that call their models the same."""
    system: str
    temperature: float
    max_tokens: int
    character: str | None = None

    @property
    def description(self) -> Description:
        return {
            "kind": "model",
            "model": self.model.name,
            "address": self.address,
            "system": self.system,
            "character": self.character,
            "temperature": self.temperature,
            "max_tokens": self.max_tokens,
        }

    async def converse(
        self, messages: Sequence[str], sample: Sample, cache: CallCache, advance: Advance
    ) -> tuple[Exchange, ...]:
        exchanges: list[Exchange] = []
        for message in messages:
            exchanges.append(await self.reply(exchanges, message, sample, cache))
            advance(1)
        return tuple(exchanges)

    async def reply(
        self, earlier: Sequence[Exchange], message: str, sample: Sample, cache: CallCache
    ) -> Exchange:
        prompt = [Message("system", self.system)] if self.system else []
        for each in earlier:
            prompt += [Message("user", each.message), Message("assistant", each.reply)]
        prompt.append(Message("user", message))

        async def ask() -> Exchange:
            async with self.model.stream(
                prompt, usage=Usage(), max_tokens=self.max_tokens, temperature=self.temperature
            ) as stream:
                reply = "".join([text async for text in stream])
            return Exchange(message, reply.strip(), stream.truncated)

        return await cache.answer((self.description, prompt, sample), Exchange, ask)


@dataclass(frozen=True)
class InProcess:
    """Tactful, meeting a new person in each conversation. Its store should be a throwaway one.

    A turn depends on what the turns before it stored, so conversations are cached whole.
    """

    agent: Agent
    settings: Description
    """Whatever else the agent was built with."""
    character: str
    tone: Tone | None
    max_tokens: int

    @property
    def description(self) -> Description:
        character = self.agent.character(self.character)
        return {
            "kind": "tactful",
            "model": self.agent.model.name,
            "character": self.character,
            "tone": str(self.tone or character.tone or self.agent.tone),
            "max_tokens": self.max_tokens,
            **self.settings,
        }

    async def converse(
        self, messages: Sequence[str], sample: Sample, cache: CallCache, advance: Advance
    ) -> tuple[Exchange, ...]:
        taken: list[Exchange] = []

        async def talk() -> tuple[Exchange, ...]:
            person = Person("evaluation", "evaluation", uuid.uuid4().hex)
            for message in messages:
                taken.append(await self._turn(person, message))
                advance(1)
            return tuple(taken)

        character = self.agent.character(self.character)
        question = (self.description, source_digest(), character, messages, sample)
        exchanges = await cache.answer(question, tuple[Exchange, ...], talk)
        advance(len(messages) - len(taken))
        return exchanges

    async def _turn(self, person: Person, message: str) -> Exchange:
        request = Request(
            message,
            person,
            conversation="evaluation",
            character=self.character,
            tone=self.tone,
            max_tokens=self.max_tokens,
        )
        [done] = [event async for event in self.agent.turn(request) if isinstance(event, Done)]
        # A person takes longer to type than their facts take to be extracted.
        await self.agent.learner.settle()
        return Exchange(message, done.reply, done.finish_reason == "length")
