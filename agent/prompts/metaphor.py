"""What the model is asked about a noun. It never sees the message, so its answers suit anyone."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from agent.exchange import Message
from agent.prompts import at_most

FEATURES = 4
# Holds a constrained model to the count, without failing one that ignores the schema.
FEW = Field(json_schema_extra={"maxItems": FEATURES})


class Vehicle(BaseModel):
    # Asked for the list alone, a small model describes the animal: a snake is "reptilian".
    meaning: str = at_most(100)
    features: Annotated[list[str], FEW]


class Topic(BaseModel):
    proper_name: bool
    typical: Annotated[list[str], FEW]


def vehicle(noun: str) -> list[Message]:
    return [*VEHICLE_PREFIX, _about_vehicle(noun)]


def topic(noun: str, features: Sequence[str]) -> list[Message]:
    return [*TOPIC_PREFIX, _about_topic(noun, features)]


def _about_vehicle(noun: str) -> Message:
    return Message("user", f'What does it mean to call someone "{noun}"?')


def _about_topic(noun: str, features: Sequence[str]) -> Message:
    question = f'Is "{noun}" a proper name? Which are typical of it?'
    return Message("user", f"{', '.join(features)}\n{question}")


def _vehicle_example(noun: str, calling: str, features: str) -> tuple[Message, Message]:
    answer = Vehicle(meaning=f"Calling {calling} implies {features}", features=features.split(", "))
    return _about_vehicle(noun), Message("assistant", answer.model_dump_json())


def _topic_example(noun: str, features: str, typical: str, *, name: bool) -> tuple[Message, ...]:
    answer = Topic(proper_name=name, typical=typical.split())
    return _about_topic(noun, features.split()), Message("assistant", answer.model_dump_json())


VEHICLE_PREFIX = (
    Message("system", f"Explain the metaphor in JSON, with {FEATURES} qualities."),
    *_vehicle_example("mule", "someone a mule", "stubbornness, endurance, strength, stupidity"),
    *_vehicle_example("glaciers", "people glaciers", "slowness, coldness, size, persistence"),
    *_vehicle_example("maze", "something a maze", "confusion, complexity, entrapment, mystery"),
)
TOPIC_PREFIX = (
    Message("system", "Answer in JSON, the most typical first."),
    *_topic_example("Exams", "warmth length greed difficulty", "difficulty length", name=False),
    *_topic_example("Tom", "mess size noise charm", "", name=True),
    *_topic_example("coach", "rigour wetness pride drive", "rigour drive pride", name=False),
    *_topic_example("aunt meg", "speed pride mess calm", "", name=True),
    *_topic_example("we", "calm size wit fear", "", name=False),
)
