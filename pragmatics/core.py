"""The operations that every Rational Speech Act model here is composed from.

Distributions are float64 arrays of log probabilities, and -inf is an exact zero. Arguments
broadcast against each other. `axis` names the axes that an operation works over; all others,
leading batch axes included, pass through. Nothing here validates, and nothing returns NaN for
inputs that are finite or -inf.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[np.float64]
Axes: TypeAlias = int | tuple[int, ...]

# Past this, a softmax of float64 utilities is already an argmax. Stopping here lets two levels of
# speakers multiply their alphas without overflow.
_SATURATED_ALPHA = 1e100


def log(p: ArrayLike) -> Array:
    """log p, with log 0 = -inf and no warning."""
    with np.errstate(divide="ignore"):
        return np.log(np.asarray(p, dtype=np.float64))


def marginal(log_p: Array, over: Axes, *, keepdims: bool = False) -> Array:
    """log Σ p, summing out the axes `over`."""
    peak = _peak(log_p, over)
    total = peak + log(np.exp(log_p - peak).sum(over, keepdims=True))
    return total if keepdims else total.squeeze(over)


def normalise(log_weights: Array, axis: Axes = -1) -> Array:
    """Scale weights to sum to 1 over `axis`. Weights that are all zero stay zero."""
    shifted = log_weights - _peak(log_weights, axis)
    return shifted - _log_total(shifted, axis)


def expectation(log_p: Array, values: ArrayLike, axis: Axes = -1) -> Array:
    """Σ p · values over `axis`. A value of probability zero counts for nothing, even -inf."""
    return np.asarray(weigh(np.exp(log_p), values).sum(axis))


def weigh(weight: ArrayLike, utility: ArrayLike) -> Array:
    """weight · utility, where 0 · -inf = 0: a goal with no weight cannot rule anything out."""
    if isinstance(weight, float) and weight != 0:
        return weight * np.asarray(utility, dtype=np.float64)
    weight = np.asarray(weight, dtype=np.float64)
    return np.asarray(weight * np.where(weight == 0, 0.0, utility))


def finite(utility: Array) -> Array:
    """-inf as 0, for gradients: what is ruled out stays ruled out, so it has no slope."""
    return np.where(utility == -np.inf, 0.0, utility)


def project(log_p: Array, answers: ArrayLike) -> Array:
    """Project a belief about worlds, [..., world], onto a question: [..., answer].

    `answers[world, answer]` is P(answer | world): 0 or 1 when the world settles the question.
    """
    return marginal(log_p[..., None] + log(answers), over=-2)


def literal_listener(log_meaning: Array, log_prior: ArrayLike = 0.0, axis: Axes = -1) -> Array:
    """L0(w | u) ∝ meaning(u, w) · P(w), with the world w on `axis`."""
    return normalise(log_meaning + np.asarray(log_prior), axis)


def speaker(utility: Array, alpha: float, axis: int) -> Array:
    """S(u | w) ∝ exp(alpha · utility(u, w)), with the utterance u on `axis`.

    An utterance of utility -inf is never said, even at alpha 0. Alpha may be infinite.
    """
    regret = utility - _peak(utility, axis)
    if alpha == 0:
        return normalise(np.where(regret == -np.inf, -np.inf, 0.0), axis)
    scaled = min(alpha, _SATURATED_ALPHA) * regret
    return scaled - _log_total(scaled, axis)


def pragmatic_listener(log_speaker: Array, log_prior: ArrayLike = 0.0, axis: Axes = -1) -> Array:
    """L(w | u) ∝ S(u | w) · P(w), with everything that the listener infers on `axis`."""
    log_prior = np.asarray(log_prior, dtype=np.float64)
    return np.asarray(bayes_factor(log_speaker, log_prior, axis) + log_prior)


def bayes_factor(log_likelihood: Array, log_prior: ArrayLike, axis: Axes = -1) -> Array:
    """log P(w | u) - log P(w): how far hearing u moves a listener towards w.

    A speaker chooses alike under this and under log P(w | u), since P(w) is the same for every
    u. This form keeps its limit as P(w) goes to 0, where log P(w | u) is -inf for all of them.
    """
    log_prior = np.asarray(log_prior, dtype=np.float64)
    # Shift before adding the prior: a sharp speaker's log probabilities would round it away.
    possible = np.where(log_prior == -np.inf, -np.inf, log_likelihood)
    shifted = log_likelihood - _peak(possible, axis)
    evidence = marginal(shifted + log_prior, axis, keepdims=True)
    return shifted - np.where(evidence == -np.inf, 0.0, evidence)


def _peak(x: Array, axis: Axes) -> Array:
    """The maximum, kept finite where everything is -inf so that it can always be subtracted."""
    peak: Array = np.maximum.reduce(x, axis, keepdims=True, initial=-1e300)
    return peak


def _log_total(shifted: Array, axis: Axes) -> Array:
    # With the peak at 0 the sum is at least 1, unless every weight is zero.
    total: Array = np.add.reduce(np.exp(shifted), axis, keepdims=True)
    return np.log(np.maximum(total, 1.0))
