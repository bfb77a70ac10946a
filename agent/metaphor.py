"""What a metaphor means: the language model knows the nouns, and the RSA listener chooses."""

from collections.abc import Mapping, Sequence
from typing import cast

from agent.calls import Calls
from agent.errors import GarbledReply
from agent.meanings import Metaphor
from agent.prompts import metaphor as prompts
from agent.prompts.metaphor import TOP_RATING, Features, Ratings
from persona import Store
from pragmatics.typicality_metaphor import TypicalityMetaphor
from reading import Reading

LAMBDA = 4.0
LONGEST_NOUN = 40
MOST_CACHED_RATINGS = 100
_SHOWN = 3
_MAX_TOKENS = 80


async def interpret(reading: Reading, calls: Calls, store: Store) -> Metaphor | None:
    """None, and no call, unless the reader found both a topic and a vehicle."""
    if not reading.topic or not reading.vehicle:
        return None
    topic, vehicle = _one_line(reading.topic), _one_line(reading.vehicle)
    if topic.casefold() == vehicle.casefold() or max(len(topic), len(vehicle)) > LONGEST_NOUN:
        return None
    try:
        features = await typical_features(vehicle, calls, store)
        ratings = await typicality(topic, features, calls, store)
    except GarbledReply:
        calls.notes.append("A metaphor went unread: the language model's answer was not usable.")
        return None
    return Metaphor(topic=topic, vehicle=vehicle, features=intended(ratings))


def intended(ratings: Mapping[str, int], lambda_: float = LAMBDA) -> dict[str, float]:
    """L1's likeliest features, from the topic's ratings of them in the vehicle's order."""
    features = list(ratings)
    of_vehicle = [TOP_RATING - rank for rank in range(len(features))]
    model = TypicalityMetaphor(
        ("topic", "vehicle"), features, [list(ratings.values()), of_vehicle], lambda_=lambda_
    )
    l1 = dict(zip(features, model.interpret("topic", "vehicle").values.tolist(), strict=True))
    return dict(sorted(l1.items(), key=lambda item: -item[1])[:_SHOWN])


async def typical_features(noun: str, calls: Calls, store: Store) -> list[str]:
    """What the noun is known for, most typical first."""
    key = _key("features", noun, calls)
    if known := await store.cached(*key):
        return cast(list[str], known)
    answer = (await calls.decide(prompts.features(noun), Features, _MAX_TOKENS)).value
    named = dict.fromkeys(_one_line(feature).lower() for feature in answer.features)
    features = [f for f in named if 0 < len(f) <= prompts.LONGEST_FEATURE][: prompts.FEATURES]
    if not features:
        raise GarbledReply("The language model named no features.")
    if answer.common:
        await store.cache(*key, value=[*features])
    return features


async def typicality(
    noun: str, features: Sequence[str], calls: Calls, store: Store
) -> dict[str, int]:
    """How typical each feature is of the noun. A name or pronoun favours none."""
    key = _key("ratings", noun, calls)
    known = cast(dict[str, int], await store.cached(*key) or {})
    if not known.keys() >= set(features):
        answer = (await calls.decide(prompts.ratings(noun, features), Ratings, _MAX_TOKENS)).value
        if not answer.common:
            return dict.fromkeys(features, 1)
        if len(answer.ratings) < len(features):
            raise GarbledReply("The language model left features unrated.")
        rated = zip(features, answer.ratings, strict=False)
        known = known | {f: max(rating, 1) for f, rating in rated if f not in known}
        await store.cache(*key, value=dict(list(known.items())[-MOST_CACHED_RATINGS:]))
    return {feature: known[feature] for feature in features}


def _key(kind: str, noun: str, calls: Calls) -> tuple[str, ...]:
    """With the prompt in the key, an answer to an older prompt is never read."""
    prompt = (message.content for message in prompts.PREFIX)
    return (kind, calls.model_name, noun.casefold(), *prompt)


def _one_line(text: str) -> str:
    return " ".join(text.split())
