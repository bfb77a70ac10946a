"""How a message is worded, from what the reader found in it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from agent.listening.constants import Constants, Weights
from pragmatics.banter import Wording
from reading import Move, Reading

_DOUBT = 0.002
# Words that the reader is surer than this are hostile count as harsh, whatever else is in them.
_SURELY_HOSTILE = 0.9


@dataclass(frozen=True)
class Manner:
    wording: Wording
    """Which kind of remark it is, supposing that it is aimed at Tactful."""
    friendly: float
    """The chance that it shows goodwill."""
    cold: float
    """The chance that it shows ill will."""


def cues(reading: Reading) -> dict[str, float]:
    """The log odds that the fitted weights apply to."""
    felt = reading.emotions.get
    chances = {
        "hostility": reading.hostility,
        "warmth": reading.warmth,
        "tease": reading.tease,
        "upset": reading.upset,
        "sarcasm": reading.sarcasm,
        "valence": reading.valence,
        "amusement": felt("amusement", 0.0),
        "affection": max(felt(name, 0.0) for name in ("love", "gratitude", "admiration", "joy")),
        "mistake": max(reading.slip, reading.blunder),
        "feedback": reading.moves.get(Move.FEEDBACK, 0.0),
        "negative": max(reading.true_of[:2]) * (1 - max(reading.true_of[2:])),
    }
    return {"bias": 1.0} | {name: log_odds(p) for name, p in chances.items()}


def manner(found: Mapping[str, float], constants: Constants) -> Manner:
    def chance(name: str) -> float:
        return logistic(constants[name], found)

    surely = 1 / (1 + math.exp(4 * (log_odds(_SURELY_HOSTILE) - found["hostility"])))
    harsh = max(chance("harsh"), surely)
    jab = (1 - harsh) * (1 - chance("plain"))
    playful = chance("playful")
    wording = Wording(jab * playful, jab * (1 - playful), (1 - harsh) * chance("plain"), harsh)
    cold = 1 - (1 - harsh) * (1 - chance("cold"))
    return Manner(wording, friendly=(1 - cold) * chance("friendly"), cold=cold)


def log_odds(p: float) -> float:
    return math.log((p + _DOUBT) / (1 - p + _DOUBT))


def logistic(weights: Weights, found: Mapping[str, float]) -> float:
    return 1 / (1 + math.exp(-sum(weight * found[name] for name, weight in weights.items())))
