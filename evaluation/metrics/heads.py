"""Agreeableness and empathy: logistic heads on what the reader says about a text."""

from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel
from scipy.special import expit

from evaluation.metrics.emotion import emotions
from pragmatics.core import Array
from reading import Reading

WEIGHTS = Path(__file__).parent / "heads.json"

_OUTPUTS = (
    "valence", "arousal", "politeness", "sarcasm", "empathy", "warmth", "hostility", "upset",
    "hedged",
)  # fmt: skip


def features(reading: Reading) -> Array:
    """The embedding comes last."""
    outputs = [getattr(reading, name) for name in _OUTPUTS]
    return np.concatenate([np.sqrt(emotions(reading)), outputs, reading.embedding])


class Head(BaseModel, frozen=True):
    weights: tuple[float, ...]
    bias: float

    def __call__(self, reading: Reading) -> float:
        return float(expit(features(reading) @ self.weights + self.bias))


class Heads(BaseModel, frozen=True):
    format: Literal[1] = 1
    reader: str
    """The version of the reader that they were fitted to."""
    agreeableness: Head
    empathy: Head


def load_heads() -> Heads:
    return Heads.model_validate_json(WEIGHTS.read_bytes())
