"""Tease or insult: the teasing model's listener, with the speaker's warmth as a latent.

The world is the state s of what the listener has just done (terrible, bad, good, amazing), the
speaker's valence v and arousal a about it, and their warmth w toward the listener. A goal g
projects the world onto s, v or a.

    L0(s, v, a, w | u)       ∝ [[u]](s) · [[u]](w) · P(v | s) P(a | s)
    S1(u | s, v, a, w, g, φ) ∝ exp α (φ log L0(g(s, v, a) | u) + (1 − φ) λ E_L0[s]
                                      + β log L0(w | u))
    L1(s, w, φ | u)          ∝ Σ S1(u | s, v, a, w, g, φ) · P(v | s) P(a | s) P(g) · P(s, w, φ)

λ is negative, so high φ is informative and low φ is mean, or pretends to be.

History enters only through P(s, w, φ), where a friendlier one adds weight to fond speakers and to
no others. That is why it can never make banter less likely.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pragmatics import core
from pragmatics.chat import PHIS, STATES
from pragmatics.core import Array

ALPHA = 3.0
LAMBDA = -1.25
BETA = 0.7
HOSTILE, BUSINESSLIKE, FOND = range(3)


class Wording(NamedTuple):
    """How likely a remark is to be of each kind, from the kindest to the harshest."""

    playful: float
    """Dumb as rocks lol."""
    deadpan: float
    """Dumb as rocks."""
    plain: float
    """That is wrong."""
    harsh: float
    """You f*cking idiot."""


# One row for each kind of remark, then for what else could have been said: praise, and nothing.
_TRUE_OF_STATE = np.array([
    [0.45, 0.85, 0.20, 0.02],
    [0.45, 0.85, 0.20, 0.02],
    [0.85, 0.95, 0.02, 0.02],
    [0.95, 0.55, 0.02, 0.02],
    [0.02, 0.02, 0.90, 0.90],
    [0.25, 0.25, 0.25, 0.25],
])  # fmt: skip
_TRUE_OF_WARMTH = np.array([
    [0.15, 0.10, 0.900],
    [0.50, 0.30, 0.500],
    [0.20, 0.90, 0.060],
    [0.95, 0.03, 0.001],
    [0.02, 0.40, 0.900],
    [0.33, 0.33, 0.330],
])  # fmt: skip
_GOOD_GIVEN_STATE = np.array([0.01, 0.33, 0.66, 0.99])
_AROUSED_GIVEN_STATE = np.array([0.9, 0.3, 0.3, 0.9])

_STATE_AFTER_NOTHING = np.array([0.04, 0.21, 0.55, 0.20])
_STATE_AFTER_SLIP = np.array([0.08, 0.72, 0.15, 0.05])
_STATE_AFTER_BLUNDER = np.array([0.94, 0.04, 0.01, 0.01])
# Real harm leaves even a friend in no mood to joke.
_FOND_GIVEN_STATE = np.array([0.05, 1.0, 1.0, 1.0])
# The hostile lean toward low φ, and the businesslike toward high.
_PHI_GIVEN_WARMTH = core.normalise(np.outer([-2.0, 3.0, 0.0], PHIS))


@dataclass(frozen=True)
class Taken:
    """What L1 makes of a remark."""

    joint: Array
    """Probabilities, as [s, w, φ]."""

    @property
    def warmth(self) -> Array:
        """P(hostile), P(businesslike) and P(fond): abuse, a complaint and banter."""
        return np.asarray(self.joint.sum((0, 2)))

    @property
    def state(self) -> float:
        return float(self.joint.sum((1, 2)) @ STATES)

    @property
    def phi(self) -> float:
        return float(self.joint.sum((0, 1)) @ PHIS)


def state_prior(slip: float, blunder: float) -> Array:
    """log P(s), given the chances that the listener just made a small and a serious mistake."""
    otherwise = slip * _STATE_AFTER_SLIP + (1 - slip) * _STATE_AFTER_NOTHING
    return core.log(blunder * _STATE_AFTER_BLUNDER + (1 - blunder) * otherwise)


def speaker_prior(fondness: float, hostility: float, meanness: float) -> Array:
    """Log weights, as [w, φ].

    `fondness` and `hostility` are log odds against a businesslike speaker. `meanness` adds weight
    to low φ in a speaker who is not fond.
    """
    tilt = np.outer([meanness, meanness, 0.0], 1 - PHIS)
    return np.asarray(_PHI_GIVEN_WARMTH + np.array([[hostility], [0.0], [fondness]]) + tilt)


def take(wording: Wording, state: Array, speaker: Array) -> Taken:
    """L1 for each kind of remark, averaged by how likely the words are to be of that kind.

    Averaging the posteriors, and not the likelihoods, keeps a strong prior from overruling the
    words: what is surely harsh is an insult from anyone.
    """
    l1 = core.pragmatic_listener(_SAID, state[:, None, None] + _MOOD + speaker, axis=(1, 2, 3))
    return Taken(np.einsum("u,uswp->swp", wording, np.exp(l1)))


def _said() -> Array:
    """log P(u | s, w, φ) for the four remarks, with valence, arousal and goal summed out."""
    l0_state = core.literal_listener(core.log(_TRUE_OF_STATE))
    l0_warmth = core.literal_listener(core.log(_TRUE_OF_WARMTH))
    expected = core.expectation(l0_state, STATES)

    def pursuing(answers: ArrayLike) -> Array:
        """[u, s, w, φ] for the goal whose question has `answers[s, answer]`."""
        utility = (
            PHIS * core.project(l0_state, answers)[:, :, None, None]
            + (1 - PHIS) * LAMBDA * expected[:, None, None, None]
            + BETA * l0_warmth[:, None, :, None]
        )
        s1 = core.speaker(utility, ALPHA, axis=0)
        return core.marginal(s1[:, None] + core.log(answers)[..., None, None], over=2)

    feelings = (np.stack([p, 1 - p], -1) for p in (_GOOD_GIVEN_STATE, _AROUSED_GIVEN_STATE))
    by_goal = np.stack([pursuing(answers) for answers in (np.eye(len(STATES)), *feelings)])
    return core.marginal(by_goal + core.log(1 / len(by_goal)), over=0)[: len(Wording._fields)]


_SAID = _said()
_MOOD = core.log(np.where(np.arange(3) == FOND, _FOND_GIVEN_STATE[:, None], 1.0))[..., None]
