"""Persona consistency: whether a reply holds to its character's facts, and sounds like them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from agent.calls import Calls
from agent.errors import GarbledReply
from agent.exchange import Message
from agent.model import Answer, LanguageModel
from agent.model.structured import T
from agent.perception import Perception
from evaluation.cache import CallCache
from evaluation.dialogue import Exchange
from evaluation.record import source_digest
from persona.characters import Character
from reading import Reader, Reading

_ANY_ASSISTANT = Character(id="assistant", name="Assistant", ai=True)


@dataclass(frozen=True)
class FactChecker:
    model: LanguageModel
    cache: CallCache


class _Unanswered(Exception):
    pass


class _StrictCalls(Calls):
    """A turn gives a reply the benefit of a garbled check. A measure must not."""

    async def decide(self, prompt: Sequence[Message], form: type[T], max_tokens: int) -> Answer[T]:
        try:
            return await super().decide(prompt, form, max_tokens)
        except GarbledReply as error:
            raise _Unanswered from error


def has_facts(character: Character) -> bool:
    """Only a language model can tell whether a reply contradicts them."""
    return bool(character.facts or character.background)


class Consistency:
    """An agent with no character is held only to being an AI."""

    def __init__(
        self, reader: Reader, characters: Mapping[str, Character], checker: FactChecker | None
    ) -> None:
        self._perception = Perception(reader, {})
        self._characters = characters
        self._checker = checker

    def voice(self, name: str | None, reply: str, reading: Reading) -> float | None:
        if (character := self._characters.get(name or "")) is None:
            return None
        return float(np.exp(self._perception.sounds_like(character, [reply], [reading])[0]))

    async def holds(self, name: str | None, exchange: Exchange, reading: Reading) -> float | None:
        """1 or 0, or None where the reply could not be checked."""
        character = self._characters.get(name) if name else _ANY_ASSISTANT
        if character is None:
            return None

        async def check(calls: Calls | None) -> bool:
            return not await self._perception.contradiction(
                character, exchange.reply, reading, calls, exchange.message
            )

        if not has_facts(character):
            return float(await check(None)) if character.ai else None
        if (checker := self._checker) is None:
            return None
        question = ("consistency", source_digest(), checker.model.name, character, exchange)
        calls = _StrictCalls(checker.model)
        try:
            return float(await checker.cache.answer(question, bool, lambda: check(calls)))
        except _Unanswered:
            return None
