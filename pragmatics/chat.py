"""The chat speaker: how a listener would take a piece of free text, and what it is worth saying.

The world is a state s (terrible, bad, good, amazing), the speaker's valence and arousal about it,
and their warmth w toward the listener. A text has a graded literal meaning over all four.

    L0(s, w | u)      ∝ [[u]](s) · [[u]](w) · Σ [[u]](v, a) P(v, a | s) · P(w)
    S1(u | s, w, φ)   ∝ exp α (φ log L0(s | u) + (1 − φ) λ(w) E_L0[s] + β log L0(w | u))
    L1(s, w, φ | u)   ∝ S1(u | s, w, φ) · P(s) P(w) P(φ)

A warm speaker has λ > 0 and inflates, as in the politeness model; a cold one has λ < 0 and
deflates, as in the teasing model. Each text competes with a fixed background lexicon and with no
other text, so adding or repeating a candidate changes no other's utility.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pragmatics import core
from pragmatics.core import Array

STATES = np.arange(4.0)
PHIS = np.linspace(0.1, 0.9, 9)
ALPHA = 3.0
LAMBDA = np.array([-0.25, 0.75])
"""For a cold and a warm speaker."""
BETA = 0.35
HONEST = PHIS > 0.5

_POSITIVE_GIVEN_STATE = np.array([0.2, 0.35, 0.65, 0.8])
_AROUSED_GIVEN_STATE = np.array([0.65, 0.4, 0.4, 0.65])
# No reading is certain, and a meaning of exactly zero could never be outweighed.
_DOUBT = 0.02


@dataclass(frozen=True)
class Meanings:
    """Literal meanings, one row for each text. Every number lies in 0 to 1."""

    true_of: Array
    """[text, state]. A text that judges nothing is true of every state."""
    warmth: Array
    valence: Array
    arousal: Array


@dataclass(frozen=True)
class Impressions:
    """What L1 makes of each text, as log probabilities."""

    state: Array
    """[text, state]"""
    warm: Array
    honest_and_kind: Array

    @property
    def conveyed(self) -> Array:
        return core.expectation(self.state, STATES)


@dataclass(frozen=True)
class Weights:
    """S2's ω. There is none for the expected state: rewarding that is rewarding flattery."""

    informativity: float
    social: float
    presentational: float
    teasing: float = 0.0


@dataclass(frozen=True)
class Utilities:
    informativity: Array
    social: Array
    presentational: Array
    teasing: Array
    cost: Array

    def total(self, weights: Weights) -> Array:
        return (
            weights.informativity * self.informativity
            + weights.social * self.social
            + weights.presentational * self.presentational
            + weights.teasing * self.teasing
            - self.cost
        )


def impressions(meanings: Meanings, *, warmth: float = 0.6, candour: float = 0.65) -> Impressions:
    """L1 for each text. `warmth` is the prior P(warm), and `candour` the prior mean of φ."""
    warmth_prior = core.log([1 - warmth, warmth])
    own = _s1_utility(meanings, warmth_prior)
    # To a softmax, many rivals are the same as one with their combined weight.
    rivals = core.marginal(ALPHA * _s1_utility(_BACKGROUND, warmth_prior), over=0) / ALPHA
    s1 = core.speaker(np.stack(np.broadcast_arrays(own, rivals)), ALPHA, axis=0)[0]
    prior = warmth_prior[:, None] + _phi_prior(candour)
    l1 = core.pragmatic_listener(s1, prior, axis=(1, 2, 3))  # [text, s, w, φ]
    return Impressions(
        state=core.marginal(l1, over=(2, 3)),
        warm=core.marginal(l1[:, :, 1], over=(1, 2)),
        honest_and_kind=core.marginal(l1[:, :, 1][..., HONEST], over=(1, 2)),
    )


def utilities(
    heard: Impressions, informativity: Array, *, teases: ArrayLike, cost: ArrayLike
) -> Utilities:
    """S2's terms. Teasing counts only as far as the listener would infer warmth from it."""
    warm = np.exp(heard.warm)
    return Utilities(
        informativity=informativity,
        social=warm,
        presentational=heard.honest_and_kind,
        teasing=np.asarray(teases) * np.maximum(2 * warm - 1, 0),
        cost=np.asarray(cost, dtype=np.float64),
    )


def about_state(heard: Impressions, verdict: ArrayLike) -> Array:
    """Informativity: log L1(s | u), in expectation over the speaker's verdict."""
    return core.expectation(core.log(verdict), heard.state)


def about_message(fit: Array) -> Array:
    """Informativity with nothing to judge: log L(message | u), among messages it might answer.

    `fit[text, message]` is a log meaning. The real message comes first, then the distractors.
    """
    return core.literal_listener(fit)[:, 0]


def _s1_utility(meanings: Meanings, warmth_prior: Array) -> Array:
    """[text, s, w, φ]"""
    meaning = (
        _graded(meanings.true_of)
        * _agreement(meanings.valence, _POSITIVE_GIVEN_STATE)
        * _agreement(meanings.arousal, _AROUSED_GIVEN_STATE)
    )
    warm = _graded(meanings.warmth)
    l0_state = core.literal_listener(core.log(meaning))
    l0_warmth = core.literal_listener(core.log(np.stack([1 - warm, warm], -1)), warmth_prior)
    expected = core.expectation(l0_state, STATES)
    return np.asarray(
        PHIS * l0_state[:, :, None, None]
        + (1 - PHIS) * LAMBDA[:, None] * expected[:, None, None, None]
        + BETA * l0_warmth[:, None, :, None]
    )


def _graded(p: Array) -> Array:
    return _DOUBT + (1 - 2 * _DOUBT) * p


def _agreement(said: Array, given_state: Array) -> Array:
    """Σ over a yes-or-no feeling of [[u]](feeling) · P(feeling | s): [text, s]."""
    return np.outer(said, given_state) + np.outer(1 - said, 1 - given_state)


def _phi_prior(mean: float, strength: float = 6.0) -> Array:
    """A Beta distribution on the grid."""
    a, b = strength * mean, strength * (1 - mean)
    return core.normalise((a - 1) * np.log(PHIS) + (b - 1) * np.log1p(-PHIS))


def _background() -> Meanings:
    """Every run of neighbouring states, said coldly, plainly and warmly."""
    runs = [(low <= STATES) & (high >= STATES) for high in range(4) for low in range(high + 1)]
    true_of = np.repeat(np.array(runs, dtype=np.float64), 3, axis=0)
    neutral = np.full(len(true_of), 0.5)
    return Meanings(true_of, np.tile([0.15, 0.5, 0.85], len(runs)), neutral, neutral)


_BACKGROUND = _background()
