"""An agent on simulated models, and the texts and histories that the ways in are given."""

import uuid
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, contextmanager
from dataclasses import dataclass

from agent import Agent
from agent.exchange import Done, Request
from agent.model import LanguageModel
from benchmarks.simulated import prose
from persona import Person, Turn
from persona.conversations import Why
from persona.rapport import STRANGER
from tactful.wiring import Services, Wiring

SHORT, REPLY_WORDS = 25, 200
REPLY_LENGTHS = SHORT, REPLY_WORDS, 10 * REPLY_WORDS
_TURNS_A_WRITE = 20


def words(count: int) -> str:
    return " ".join(prose(count))


def question() -> str:
    _, thing, *_, year, _, _, _ = prose(14)
    return f"What did a {thing} look like in {year}?"


def code(lines: int) -> list[str]:
    """One block, in the pieces that a reply would come in."""
    return ["```python", *(f"\ntotal_{n} = first[{n}] + second[{n}]" for n in range(lines))]


def history(messages: int) -> dict[str, list[dict[str, str]]]:
    roles = "user", "assistant"
    return {"messages": [{"role": roles[n % 2], "content": words(28)} for n in range(messages)]}


@dataclass(frozen=True)
class Bench:
    agent: Agent
    models: Mapping[int, LanguageModel]
    sample: Done

    @contextmanager
    def replying_in(self, length: int) -> Iterator[None]:
        self.agent.model = self.models[length]
        yield
        self.agent.model = self.models[SHORT]

    async def seed(self, person: Person, *, turns: int, conversations: int = 1) -> str:
        """Copies of one real turn, with its explanation. The last conversation's id."""
        store = self.agent.store
        why = Why(explanation=self.sample.explanation.model_dump(mode="json"), rapport=STRANGER)
        ids = [uuid.uuid4().hex for _ in range(conversations)]
        every = [each for each in ids for _ in range(turns)]
        for start in range(0, len(every), _TURNS_A_WRITE):
            changes = []
            for conversation in every[start : start + _TURNS_A_WRITE]:
                turn = Turn(message="And then?", reply=self.sample.reply, character="tactful")
                changes += await store.conversations.additions(person, conversation, turn, why)
            await store.database.write(changes)
        return ids[-1]


@asynccontextmanager
async def bench(services: Services, urls: Mapping[int, str]) -> AsyncIterator[Bench]:
    """`urls` has a simulated model for each length of reply."""
    async with AsyncExitStack() as stack:
        agent = (await stack.enter_async_context(Wiring(services))).agent
        tokens = services.model.context_tokens
        models = {
            length: await stack.enter_async_context(
                aclosing(LanguageModel("openai:simulated", base_url=url, context_tokens=tokens))
            )
            for length, url in urls.items()
        }
        agent.model = models[REPLY_WORDS]
        *_, sample = [event async for event in agent.turn(Request(question()))]
        assert isinstance(sample, Done)
        agent.model = models[SHORT]
        yield Bench(agent, models, sample)
