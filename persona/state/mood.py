"""The mood that a state shows, and how it fades."""

import numpy as np
from pydantic import BaseModel, Field
from scipy.special import softmax

from persona.state.weights import Array, apply

# Valence and arousal: where each word sits on the circumplex of affect.
_PLACES = {
    None: (0.5, 0.5),
    "low": (0.15, 0.3),
    "tense": (0.25, 0.85),
    "irritated": (0.2, 0.75),
    "cheerful": (0.85, 0.7),
}
MOODS = tuple(_PLACES)
HALF_LIFE = 24 * 3600
_REMARKABLE = 0.4


class Mood(BaseModel, frozen=True):
    """The defaults are neutral."""

    valence: float = Field(0.5, ge=0, le=1)
    arousal: float = Field(0.5, ge=0, le=1)
    strength: float = Field(0.0, ge=0, le=1, description="Fades to 0 with real time.")
    word: str | None = Field(None, description="Null when the mood is unremarkable.")


def remaining(seconds: float) -> float:
    """The share of a state that is left after a silence."""
    return float(0.5 ** (max(seconds, 0) / HALF_LIFE))


def read_mood(head: Array, vector: Array, silence: float) -> Mood:
    if not vector.any():
        return Mood()
    chances = softmax(apply(head, vector))[1:] * remaining(silence)
    valence, arousal = 0.5 + chances @ (np.array([*_PLACES.values()])[1:] - 0.5)
    strength = min(chances.sum(), 1)
    word = MOODS[1 + chances.argmax()] if strength >= _REMARKABLE else None
    return Mood(valence=valence, arousal=arousal, strength=strength, word=word)
