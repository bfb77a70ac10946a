import uuid

import pytest

from agent import Agent
from agent.exchange import Request, Text
from agent.model import LanguageModel
from persona import Person
from persona.characters import load_characters


class Talk:
    """One new person in one conversation, with an agent on the scripted model."""

    def __init__(self, agent):
        self.agent = agent
        self.person = Person("test", "agent", uuid.uuid4().hex)

    def request(self, message, **options):
        return Request(message, **{"person": self.person, "conversation": "c", **options})

    async def say(self, message, **options):
        *events, done = [event async for event in self.agent.turn(self.request(message, **options))]
        assert "".join(event.text for event in events if isinstance(event, Text)) == done.reply
        return done

    async def stored(self):
        return await self.agent.turns(self.person, "c")


@pytest.fixture
async def talk_with(encoder, scripted, script, store):
    agents = []

    def build(*, rubric="", model_labels=False, **options):
        model = LanguageModel("openai:scripted", base_url=scripted.url, **options)
        characters = load_characters(None)
        agents.append(
            Agent(encoder, model, store, characters, rubric=rubric, model_labels=model_labels)
        )
        return Talk(agents[-1])

    yield build
    for agent in agents:
        await agent.learner.aclose()
        await agent.model.aclose()


@pytest.fixture
def talk(talk_with):
    return talk_with()
