"""What the model is asked about the nouns. It never sees the message, so answers suit anyone."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from agent.exchange import Message
from agent.prompts import at_most

FEATURES = 4
# Holds a constrained model to the count, without failing one that ignores the schema.
FEW = Field(json_schema_extra={"maxItems": FEATURES})


class Candidates(BaseModel):
    # Asked for the list alone, a small model describes the animal: bees mean "pollination".
    meaning: str = at_most(100)
    features: Annotated[list[str], FEW]


class Topic(BaseModel):
    proper_name: bool
    typical: Annotated[list[str], FEW]


def pair(topic: str, vehicle: str) -> list[Message]:
    return [*PAIR_PREFIX, _about_pair(topic, vehicle)]


def topic(noun: str, features: Sequence[str]) -> list[Message]:
    return [*TOPIC_PREFIX, _about_topic(noun, features)]


def _about_pair(topic: str, vehicle: str) -> Message:
    # Clumsy for singular nouns, but "X as Y" draws worse answers from a small model.
    return Message("user", f"{topic.capitalize()} are {vehicle}.")


def _about_topic(noun: str, features: Sequence[str]) -> Message:
    question = f'Is "{noun}" a proper name? Which are typical of it?'
    return Message("user", f"{', '.join(features)}\n{question}")


def _pair_example(topic: str, vehicle: str, both: str, features: str) -> tuple[Message, Message]:
    meaning = f"{vehicle.capitalize()} are famously {both}, and so are {topic}"
    answer = Candidates(meaning=meaning, features=features.split())
    return _about_pair(topic, vehicle), Message("assistant", answer.model_dump_json())


def _topic_example(noun: str, features: str, typical: str, *, name: bool) -> tuple[Message, ...]:
    answer = Topic(proper_name=name, typical=typical.split())
    return _about_topic(noun, features.split()), Message("assistant", answer.model_dump_json())


PAIR_PREFIX = (
    Message(
        "system",
        f"Answer in JSON: the {FEATURES} qualities that the metaphor may mean, the most obvious "
        "first. Each is one plain, common noun.",
    ),
    *_pair_example("toddlers", "mules", "stubborn", "stubbornness strength noise endurance"),
    *_pair_example("porters", "mules", "strong", "strength endurance patience stubbornness"),
    *_pair_example("contracts", "mazes", "complex", "complexity confusion length danger"),
    *_pair_example("queues", "glaciers", "slow", "slowness length size coldness"),
)
TOPIC_PREFIX = (
    Message("system", "Answer in JSON, the most typical first."),
    *_topic_example("Exams", "warmth length greed difficulty", "difficulty length", name=False),
    *_topic_example("Tom", "mess size noise charm", "", name=True),
    *_topic_example("coach", "rigour wetness pride drive", "rigour drive pride", name=False),
    *_topic_example("aunt meg", "speed pride mess calm", "", name=True),
    *_topic_example("we", "calm size wit fear", "", name=False),
)
