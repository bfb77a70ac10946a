import pytest

from tests.agent.memory.telling import ASK
from tests.support.scripted_turn import asks_for


@pytest.fixture
def tell(talk, script):
    """Say something in which the extractor finds these facts, and wait for it."""

    async def say(message, facts, **options):
        script.facts = facts
        done = await talk.say(message, **options)
        await talk.agent.learner.settle()
        script.facts = {}
        return done

    return say


@pytest.fixture
def shown(talk, scripted):
    """All that the model and the person get to see of a turn in a new conversation."""

    async def say(message=ASK, by=talk, **options):
        before = len(scripted.requests)
        done = await by.say(message, **{"conversation": f"new {before}", **options})
        await by.agent.learner.settle()
        prompts = [r.prompt for r in scripted.requests[before:] if not asks_for(r, "facts")]
        return "\n".join([*prompts, done.explanation.model_dump_json()])

    return say
