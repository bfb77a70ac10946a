"""Tease or insult: the banter model, with priors from this person and from what just happened."""

from dataclasses import dataclass
from typing import Self

from agent.listening.constants import Constants
from agent.listening.cues import Manner
from pragmatics import banter
from reading import Reading

# Rapport moves this share of the way to its limit on a clear sign, and not at all on a faint one.
_WARMING = 0.45
_COOLING = 0.55
_HARDENING = 0.5
_SOFTENING = 0.1
_FAINT = 0.25


@dataclass(frozen=True)
class Slip:
    """The chances that Tactful has just made a small mistake, and a serious one."""

    small: float
    serious: float

    @classmethod
    def shown_by(cls, *readings: Reading | None) -> Self:
        """Either side may be the one to point it out."""
        known = [reading for reading in readings if reading]
        return cls(max(each.slip for each in known), max(each.blunder for each in known))


def take(
    manner: Manner, slip: Slip, warmth: float, phi: float, constants: Constants
) -> banter.Taken:
    """`warmth` and `phi` are the rapport's."""
    weights = constants["speaker"]
    lean = 2 * warmth - 1
    speaker = banter.speaker_prior(
        fondness=weights["fondness"] + weights["fondness_by_warmth"] * lean,
        hostility=weights["hostility"] - weights["hostility_by_coldness"] * lean,
        meanness=weights["meanness"] * (1 - phi),
    )
    return banter.take(manner.wording, banter.state_prior(slip.small, slip.serious), speaker)


def learn(manner: Manner, warmth: float, phi: float) -> tuple[float, float]:
    """The rapport's `warmth` and `phi` after a message.

    A neutral message leaves warmth where it was, so a friend stays one through an hour of work.
    """
    harsh = manner.wording.harsh
    friendly, cold = (max(p - _FAINT, 0) / (1 - _FAINT) for p in (manner.friendly, manner.cold))
    return (
        warmth + _WARMING * friendly * (1 - warmth) - _COOLING * cold * warmth,
        phi + _SOFTENING * (1 - harsh) * (1 - phi) - _HARDENING * harsh * phi,
    )
