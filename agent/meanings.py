"""What a figure of speech was taken to mean."""

from pydantic import BaseModel, Field


class Metaphor(BaseModel, frozen=True):
    """The meaning of "TOPIC is a VEHICLE"."""

    topic: str = Field(description="What the person is talking about.")
    vehicle: str = Field(description="What they liken it to.")
    features: dict[str, float] = Field(
        description="The qualities most likely meant, likeliest first, with probabilities."
    )
