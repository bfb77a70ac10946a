"""A language model that is never asked for the same decision twice."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from agent.exchange import Message, Usage
from agent.model import Answer, LanguageModel
from agent.model.structured import T, json_schema
from evaluation.cache import CallCache


class CachedDecisions(LanguageModel):
    """So a verdict is paid for once, across framings, tones and changes to the speaker."""

    def __init__(self, name: str, cache: CallCache, address: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.cache = cache
        self.address = address

    async def structured(
        self,
        messages: Sequence[Message],
        schema: type[T],
        *,
        usage: Usage,
        max_tokens: int,
        temperature: float,
    ) -> Answer[T]:
        options: dict[str, Any] = {"max_tokens": max_tokens, "temperature": temperature}
        ask = partial(super().structured, messages, schema, usage=usage, **options)
        if temperature:
            return await ask()

        async def written() -> tuple[str, list[dict[str, Any]]]:
            answer = await ask()
            return answer.value.model_dump_json(), list(answer.logprobs)

        question = (self.name, self.address, messages, json_schema(schema), max_tokens)
        value, logprobs = await self.cache.answer(
            question, tuple[str, list[dict[str, Any]]], written
        )
        return Answer(schema.model_validate_json(value), logprobs)
