"""One message, as it is kept."""

from dataclasses import dataclass
from typing import Literal

from pydantic import FiniteFloat

from persona.audience import PRIVATE
from persona.database import Record


class Entry(Record, frozen=True):
    id: str
    role: Literal["user", "assistant"]
    content: str
    time: FiniteFloat
    """Seconds since the epoch."""
    conversation: str | None = None
    audience: str = PRIVATE
    name: str = ""
    """The speaker's, if known."""


@dataclass(frozen=True)
class Found:
    entry: Entry
    score: float
    """Higher is better. Scores of different searches cannot be compared."""
    relevant: bool
    """Whether it is close enough to put in a prompt unasked."""
