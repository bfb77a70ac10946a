"""What the model is asked about a noun. It never sees the message, so its answers suit anyone."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field

from agent.exchange import Message

FEATURES = 5
TOP_RATING = 7
LONGEST_FEATURE = 24

# Holds a constrained model to the count, without failing one that ignores the schema.
FULL = Field(json_schema_extra={"minItems": FEATURES, "maxItems": FEATURES})


class Features(BaseModel):
    common: bool
    features: Annotated[list[str], FULL]


class Ratings(BaseModel):
    common: bool
    ratings: Annotated[list[Annotated[int, Field(ge=0, le=TOP_RATING)]], FULL]


_TASK = """\
Answer in JSON. "common" is false for a name or pronoun.
Given a noun, "features" are the 5 qualities it is a byword for, most typical first.
Given qualities too, "ratings" say how typical each is of it, from 1 to 7."""

_EXAMPLES = (
    (
        "mule",
        Features(
            common=True, features=["stubbornness", "endurance", "strength", "patience", "dullness"]
        ),
    ),
    (
        "exam: warmth, difficulty, dryness, length, fur",
        Ratings(common=True, ratings=[1, 7, 4, 5, 1]),
    ),
    (
        "maze",
        Features(
            common=True, features=["confusion", "complexity", "entrapment", "mystery", "size"]
        ),
    ),
    ("Tom: greed, mess, size, noise, charm", Ratings(common=False, ratings=[4, 4, 4, 4, 4])),
)
PREFIX = (
    Message("system", _TASK),
    *(
        message
        for shown, answer in _EXAMPLES
        for message in (Message("user", shown), Message("assistant", answer.model_dump_json()))
    ),
)


def features(noun: str) -> list[Message]:
    return [*PREFIX, Message("user", noun)]


def ratings(noun: str, qualities: Sequence[str]) -> list[Message]:
    return [*PREFIX, Message("user", f"{noun}: {', '.join(qualities)}")]
