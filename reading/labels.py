"""What the reader says about a text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
ByState = tuple[float, float, float, float]


class Move(StrEnum):
    """What a user's message does."""

    CHAT = "chat"
    FEELING = "feeling"
    ASK = "ask"
    WORK = "work"
    PLAN = "plan"
    CLAIM = "claim"
    PUSH = "push"
    REASON = "reason"
    FEEDBACK = "feedback"


class Role(StrEnum):
    """Whose words a stretch of a message is."""

    OWN = "own"
    WORK = "work"
    INSTRUCTION = "instruction"


@dataclass(frozen=True)
class Segment:
    """`text[start:end]`: a sentence, a line, or the part of one that has a single role."""

    start: int
    end: int
    role: Role


@dataclass(frozen=True)
class Reading:
    """One text, read. Every number lies in 0 to 1, and describes the writer's own voice."""

    emotions: Mapping[str, float]
    valence: float
    arousal: float
    politeness: float
    sarcasm: float
    hostility: float
    empathy: float
    warmth: float
    true_of: ByState
    """For each state, from terrible to amazing, the chance that the text is literally true of it.

    A text that judges nothing is true of all four.
    """
    said_of: ByState
    """For each state, how likely people are to word their feedback this way, up to a factor."""
    sparing: float
    """How far the wording is that of feedback meant to please rather than to inform."""
    moves: Mapping[Move, float]
    tease: float
    hedged: float
    slip: float
    blunder: float
    foreign: float
    revision: float
    upset: float
    crisis: float
    stop: float
    invite: float
    metaphor: float
    discloses: float
    wants_blunt: float
    wants_gentle: float
    wants_short: float
    wants_detail: float
    segments: tuple[Segment, ...]
    """They tile the text exactly, so an empty text has none."""
    topic: str | None
    vehicle: str | None
    embedding: Floats = field(compare=False, repr=False)
    """Read-only and of unit length, so a dot product is a cosine."""

    @property
    def verdict(self) -> float:
        """The state, 0 to 3, that a literal listener expects."""
        return float(np.average(range(len(self.true_of)), weights=self.true_of))

    @property
    def is_foreign(self) -> bool:
        """Whether it is not in English, which is all that the encoder knows."""
        return self.foreign > 0.5

    @property
    def move(self) -> Move:
        return max(self.moves, key=self.moves.__getitem__)
