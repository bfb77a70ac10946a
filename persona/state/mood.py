"""The mood that a state shows, and how it fades."""

from pydantic import BaseModel, Field
from scipy.special import softmax

from persona.state.weights import Array, Weights, apply

MOODS = (None, "low", "tense", "irritated", "cheerful")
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


def read_mood(weights: Weights, vector: Array, silence: float) -> Mood:
    if not vector.any():
        return Mood()
    chances = softmax(apply(weights.mood_head, vector))[1:] * remaining(silence)
    valence, arousal = 0.5 + chances @ (weights.mood_affect[1:] - weights.mood_affect[0])
    strength = min(chances.sum(), 1)
    word = MOODS[1 + chances.argmax()] if strength >= _REMARKABLE else None
    return Mood(valence=valence, arousal=arousal, strength=strength, word=word)
