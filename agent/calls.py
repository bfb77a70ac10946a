"""The language model as one turn sees it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from agent.exchange import Message, Usage
from agent.model import Answer, LanguageModel
from agent.model.structured import T


@dataclass(frozen=True)
class Calls:
    """Adds up what the turn spends, and collects what the explanation should mention."""

    model: LanguageModel
    usage: Usage = field(default_factory=Usage)
    notes: list[str] = field(default_factory=list)
    make_way: Callable[[], Awaitable[None]] | None = None
    """Hangs up the turn's own open call, which a model that takes one at a time would wait for."""

    @property
    def model_name(self) -> str:
        return self.model.name

    async def decide(self, prompt: Sequence[Message], form: type[T], max_tokens: int) -> Answer[T]:
        """A decision should not change with the dice, so nothing is sampled."""
        if self.make_way and self.model.one_at_a_time:
            await self.make_way()
        return await self.model.structured(
            prompt, form, usage=self.usage, max_tokens=max_tokens, temperature=0
        )
