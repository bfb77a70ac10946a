"""What a metaphor means: the language model knows the nouns, and the RSA listener chooses."""

from collections.abc import Mapping, Sequence
from typing import cast

from agent.calls import Calls
from agent.errors import GarbledReply
from agent.exchange import Message
from agent.meanings import Metaphor
from agent.prompts import metaphor as prompts
from agent.prompts.metaphor import Candidates, Topic
from persona import Store
from pragmatics.typicality_metaphor import TypicalityMetaphor
from reading import Reading

LAMBDA = 4.0
LONGEST_NOUN = 40
LONGEST_FEATURE = 24
MOST_CACHED_RATINGS = 100
_SHOWN = 3
_MAX_TOKENS = 120
# A small model ranks better than it rates, so places stand in for the paper's scale of 1 to 7.
_BY_PLACE = (7, 6, 5, 4)
_UNPLACED = 3


async def interpret(reading: Reading, calls: Calls, store: Store) -> Metaphor | None:
    """None, and no call, unless the reader found both a topic and a vehicle."""
    if not reading.topic or not reading.vehicle:
        return None
    topic, vehicle = _one_line(reading.topic), _one_line(reading.vehicle)
    if topic.casefold() == vehicle.casefold() or max(len(topic), len(vehicle)) > LONGEST_NOUN:
        return None
    try:
        ratings = await rated(topic, vehicle, calls, store)
    except GarbledReply:
        calls.notes.append("A metaphor went unread: the language model's answer was not usable.")
        return None
    return Metaphor(topic=topic, vehicle=vehicle, features=intended(ratings))


def intended(ratings: Mapping[str, int], lambda_: float = LAMBDA) -> dict[str, float]:
    """L1's likeliest features, from the topic's ratings of them in the vehicle's order."""
    features = list(ratings)
    of_vehicle = _BY_PLACE[: len(features)]
    model = TypicalityMetaphor(
        ("topic", "vehicle"), features, [list(ratings.values()), of_vehicle], lambda_=lambda_
    )
    l1 = dict(zip(features, model.interpret("topic", "vehicle").values.tolist(), strict=True))
    return dict(sorted(l1.items(), key=lambda item: -item[1])[:_SHOWN])


async def candidates(topic: str, vehicle: str, calls: Calls) -> list[str]:
    """What the vehicle is known for that could be said of the topic, most typical first."""
    answer = (await calls.decide(prompts.pair(topic, vehicle), Candidates, _MAX_TOKENS)).value
    features = _tidied(answer.features)
    if not features:
        raise GarbledReply("The language model named no features.")
    return features


async def rated(topic: str, vehicle: str, calls: Calls, store: Store) -> dict[str, int]:
    """The candidates, in order, each with how typical it is of the topic."""
    key = _key(prompts.PAIR_PREFIX, calls, topic, vehicle)
    known = cast(list[str] | None, await store.cached(*key))
    features = known or await candidates(topic, vehicle, calls)
    ratings = await typicality(topic, features, calls, store)
    # A vehicle seldom opens a sentence, so a capital marks a name.
    if ratings and not known and vehicle == vehicle.lower():
        await store.cache(*key, value=[*features])
    return ratings or dict.fromkeys(features, _UNPLACED)


async def typicality(
    noun: str, features: Sequence[str], calls: Calls, store: Store
) -> dict[str, int] | None:
    """How typical each feature is of a topic. None for a name, which is not cached."""
    key = _key(prompts.TOPIC_PREFIX, calls, noun)
    known = cast(dict[str, int], await store.cached(*key) or {})
    if not known.keys() >= set(features):
        answer = (await calls.decide(prompts.topic(noun, features), Topic, _MAX_TOKENS)).value
        if answer.proper_name:
            return None
        placed = dict(zip(_tidied(answer.typical), _BY_PLACE, strict=False))
        known |= {f: placed.get(f, _UNPLACED) for f in features if f not in known}
        await store.cache(*key, value=dict(list(known.items())[-MOST_CACHED_RATINGS:]))
    return {feature: known[feature] for feature in features}


def _key(prefix: Sequence[Message], calls: Calls, *nouns: str) -> tuple[str, ...]:
    """With the prompt in the key, an answer to another prompt is never read."""
    return (calls.model_name, *map(str.casefold, nouns), *(message.content for message in prefix))


def _tidied(features: Sequence[str]) -> list[str]:
    distinct = dict.fromkeys(_one_line(feature).lower() for feature in features)
    return [f for f in distinct if 0 < len(f) <= LONGEST_FEATURE][: prompts.FEATURES]


def _one_line(text: str) -> str:
    return " ".join(text.split())
