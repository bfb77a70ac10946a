import uuid
from contextlib import aclosing
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from redis import Redis

from agent.calls import Calls
from agent.errors import ModelError
from agent.metaphor import LAMBDA, LONGEST_NOUN, MOST_CACHED_RATINGS, intended, interpret
from agent.model import LanguageModel
from tests.support.scripted_model import Failure

SHARK = ["ruthlessness", "speed", "hunger", "size"]


def features(named=SHARK):
    return {"meaning": "It implies several things.", "features": named}


def typical(*placed, name=False):
    return {"proper_name": name, "typical": placed}


def new_model(scripted):
    """The cache outlives a test, so each test's model has a name of its own."""
    return aclosing(LanguageModel(f"openai:{uuid.uuid4()}", base_url=scripted.url))


@pytest.fixture
async def calls(scripted):
    async with new_model(scripted) as model:
        yield Calls(model)


@pytest.fixture
def hear(encoder, calls, store):
    (blank,) = encoder.read([""])

    async def hear(topic, vehicle, calls=calls):
        return await interpret(replace(blank, topic=topic, vehicle=vehicle), calls, store)

    return hear


async def test_a_metaphor_is_read_from_its_nouns_alone(encoder, scripted, calls, store):
    scripted.say(features(), typical())
    (reading,) = encoder.read(["Honestly, my boss is a shark"])
    metaphor = await interpret(reading, calls, store)
    assert (metaphor.topic, metaphor.vehicle) == ("boss", "shark")
    assert list(metaphor.features) == SHARK[:3]
    assert not any("Honestly" in request.prompt for request in scripted.requests)
    assert calls.usage.completion_tokens > 0


async def test_a_literal_sentence_costs_no_call(encoder, scripted, calls, store):
    (reading,) = encoder.read(["my dog is a beagle"])
    assert await interpret(reading, calls, store) is None
    assert not scripted.requests
    assert not calls.notes


@pytest.mark.parametrize(
    "nouns",
    [(None, "shark"), ("boss", None), ("Shark", "shark"), ("boss", "x" * (LONGEST_NOUN + 1))],
)
async def test_without_two_nouns_there_is_no_call(hear, scripted, nouns):
    assert await hear(*nouns) is None
    assert not scripted.requests


async def test_the_topic_changes_what_a_vehicle_means(hear, scripted):
    scripted.say(features(), typical("ruthlessness"), features(), typical("Speed", "wetness"))
    assert next(iter((await hear("boss", "shark")).features)) == "ruthlessness"
    assert next(iter((await hear("swimmer", "shark")).features)) == "speed"


async def test_a_known_metaphor_costs_no_call(hear, scripted):
    scripted.say(features(), typical("hunger"))
    first, again = await hear("boss", "shark"), await hear("Boss", "SHARK")
    assert again.features == first.features
    assert len(scripted.requests) == 2


async def test_a_topic_keeps_its_ratings_across_vehicles(hear, scripted):
    scripted.say(features(), typical("speed"), features(SHARK[::-1]))
    await hear("boss", "shark")
    assert await hear("boss", "submarine")
    assert len(scripted.requests) == 3


async def test_a_topic_forgets_its_oldest_ratings(hear, scripted):
    for vehicle in range(MOST_CACHED_RATINGS // len(SHARK) + 1):
        scripted.say(features([f"{feature} {vehicle}" for feature in SHARK]), typical())
        await hear("boss", f"fish {vehicle}")
    asked = len(scripted.requests)
    scripted.say(typical())
    assert await hear("boss", "fish 1")
    assert len(scripted.requests) == asked
    assert await hear("boss", "fish 0")
    assert len(scripted.requests) == asked + 1


async def test_another_model_is_asked_afresh(hear, scripted):
    scripted.say(features(), typical(), features(SHARK[::-1]), typical())
    await hear("boss", "shark")
    async with new_model(scripted) as other:
        assert next(iter((await hear("boss", "shark", Calls(other))).features)) == "size"


@pytest.mark.parametrize("vehicle", ["Scrooge", "shark"])
async def test_names_are_not_cached_and_favour_no_feature(hear, scripted, redis_url, vehicle):
    scripted.say(features(), typical("speed", name=True))
    with Redis.from_url(redis_url) as redis:
        before = set(redis.keys())
        assert list((await hear("Priya", vehicle)).features) == SHARK[:3]
        assert set(redis.keys()) <= before


async def test_untidy_features_are_tidied(hear, scripted):
    scripted.say(features([" Speed", "speed", "", "sharp\nteeth", "x" * 200]), typical())
    assert list((await hear("boss", "shark")).features) == ["speed", "sharp teeth"]


@pytest.mark.parametrize(
    "garbled",
    [
        ["Sharks!", "Sharks!"],
        [features([])],
        [features(), {"typical": 7}, "Bosses!"],
    ],
)
async def test_a_garbled_answer_is_noted_and_not_cached(hear, scripted, calls, garbled):
    scripted.say(*garbled)
    assert await hear("boss", "shark") is None
    assert len(calls.notes) == 1
    scripted.responder = lambda _: features() | typical()
    assert list((await hear("boss", "shark")).features) == SHARK[:3]


async def test_a_model_that_refuses_fails_the_turn(hear, scripted):
    scripted.say(Failure(401))
    with pytest.raises(ModelError):
        await hear("boss", "shark")


def test_the_listener_is_the_topic_times_the_stretched_vehicle():
    l1 = intended({"first": 2, "second": 5})
    assert l1["first"] / l1["second"] == pytest.approx(2 / 5 * (7 / 6) ** LAMBDA)
    assert sum(l1.values()) == pytest.approx(1)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(1, 6), min_size=4, max_size=4), st.sampled_from(SHARK))
def test_a_feature_more_typical_of_the_topic_is_never_less_likely(rated, feature):
    before = dict(zip(SHARK, rated, strict=True))
    after = intended(before | {feature: before[feature] + 1})
    assert after.get(feature, 0) >= intended(before).get(feature, 0)
    assert list(after.values()) == sorted(after.values(), reverse=True)
