"""The fast path under the politeness model's S2.

S2 needs only two marginals of L1. In log space each costs another pass of exp over the whole
utterance × state × phi table; as plain probabilities they are matrix products after a single
pass. That is exact to rounding for as long as nothing overflows or underflows, which is checked.
A small model's time goes on the number of NumPy calls, so there are as few as possible.
"""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from pragmatics.checks import largest, smallest
from pragmatics.core import Array

if TYPE_CHECKING:
    from pragmatics.politeness import Politeness

# A term lost to underflow is below 1e-308. Divided by a total above the first bound and added to
# a marginal above the second, it is far below rounding.
_SMALLEST_TOTAL = 1e-90
_SMALLEST_MARGINAL = 1e-195
_LARGEST_LOGIT = 200.0
_LARGEST_ALPHA = 1e4
# Stands for log 0: exactly 0 once multiplied by phi = 0, and an exact zero after exp otherwise.
_LOG_ZERO = -1e300


def l1_bayes_factors(model: "Politeness", shown: int) -> tuple[Array, Array] | None:
    """What `RatingModel._l1_bayes_factors` defines, or None if it takes log space."""
    prior, alpha = model.state_prior, model.alpha
    utterances, states = model.lexicon.shape
    evidence = model.lexicon.dot(prior)
    if not 0 < alpha <= _LARGEST_ALPHA or smallest(evidence) < _SMALLEST_TOTAL:
        return None
    lift = model.lexicon.T / evidence  # L0(s | u) / P(s)
    social = (prior * model._state_values).dot(lift)
    social *= model.lambda_
    social -= largest(social)

    # S1's logit is a line in phi: φ (informativity − social) + (social − cost).
    line = np.empty((states, 2, utterances))
    if smallest(lift) > 0:
        informativity = np.log(lift)
    elif lift.any(axis=1).all():
        informativity = np.log(lift, out=np.full(lift.shape, _LOG_ZERO), where=lift > 0)
    else:
        return None
    line[:, 0] = informativity - social
    line[:, 1] = social - model.costs
    line *= alpha
    # One product per state keeps BLAS on this thread; its pool stalls when the cores are busy.
    s1 = _slope_and_intercept(model.phis) @ line  # [state, phi, utterance], not yet normalised
    if largest(s1) > _LARGEST_LOGIT:
        return None
    np.exp(s1, out=s1)
    totals = s1 @ _ones(utterances)
    if smallest(totals) < _SMALLEST_TOTAL:
        return None

    # Dividing the priors by S1's totals saves a pass over the table.
    by_state = ((model.phi_prior / totals)[:, None] @ s1)[:, 0]
    by_phi = (prior / totals[:, shown]).dot(s1[:, shown])
    if min(smallest(by_state), smallest(by_phi)) < _SMALLEST_MARGINAL:
        return None
    said = prior.dot(by_state)
    return np.log(by_state / said), np.log(by_phi / said)


@lru_cache(maxsize=8)
def _slope_and_intercept(phis: tuple[float, ...]) -> Array:
    return np.array([(phi, 1.0) for phi in phis])


@lru_cache(maxsize=8)
def _ones(length: int) -> Array:
    return np.ones(length)
