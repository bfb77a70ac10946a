"""A reading as `tactful read --json` and `POST /v1/read` give it."""

from collections.abc import Sequence

from pydantic import Field

from agent.explanation import Part
from agent.listening.hedges import implied
from reading import Reading

_PLACES = 4


class ReadingReport(Part):
    """What one text says and how, in the writer's own voice."""

    emotions: dict[str, float] = Field(description="The probability of each emotion.")
    valence: float = Field(description="From unpleasant, 0, to pleasant, 1.")
    arousal: float = Field(description="From calm, 0, to excited, 1.")
    politeness: float = Field(description="The probability that it is polite.")
    sarcasm: float = Field(description="The probability that it is sarcastic.")
    hostility: float = Field(description="The probability that it is hostile to the addressee.")
    empathy: float = Field(description="How much it shows, 0 to 1.")
    warmth: float = Field(description="From contemptuous, 0, to caring, 1.")
    verdict: float = Field(description="The state that it literally expresses, 0 to 3.")
    implied: float = Field(description="The state that a pragmatic listener infers, 0 to 3.")


_AS_READ = tuple(ReadingReport.model_fields.keys() - {"emotions", "implied"})


def reports(readings: Sequence[Reading]) -> list[ReadingReport]:
    """One for each reading, which no other affects."""
    return [
        ReadingReport(
            emotions={name: round(p, _PLACES) for name, p in reading.emotions.items()},
            implied=round(implied([reading]).item(), _PLACES),
            **{name: round(getattr(reading, name), _PLACES) for name in _AS_READ},
        )
        for reading in readings
    ]
