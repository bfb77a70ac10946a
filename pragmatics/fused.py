"""The fast path under the politeness model's S2.

S2 needs only two marginals of L1. In log space each costs another pass of exp over the whole
utterance × state × phi table; as plain probabilities they are matrix products after a single
pass. That is exact to rounding for as long as nothing underflows, which is checked.
"""

import numpy as np

from pragmatics.core import Array

# A term lost to underflow is below 1e-308. Divided by a total above the first bound and added to
# a marginal above the second, it is far below rounding.
_SMALLEST_TOTAL = 1e-90
_SMALLEST_MARGINAL = 1e-195
_LARGEST_ALPHA = 1e6
# Stands for log 0: exactly 0 once multiplied by phi = 0, and an exact zero after exp otherwise.
_LOG_ZERO = -1e300


def l1_bayes_factors(
    lexicon: Array,
    state_values: Array,
    costs: Array,
    state_prior: Array,
    phis: Array,
    phi_prior: Array,
    alpha: float,
) -> tuple[Array, Array] | None:
    """log L1(s|u) / P(s) and log L1(φ|u) / P(φ), utterance last; None if it takes log space."""
    meaning = np.ascontiguousarray(lexicon.T)
    evidence = state_prior @ meaning
    if not 0 < alpha <= _LARGEST_ALPHA or evidence.min() < _SMALLEST_TOTAL:
        return None
    lift = meaning / evidence
    informativity = np.log(lift, out=np.full(lift.shape, _LOG_ZERO), where=lift > 0)
    best = informativity.max(axis=1, keepdims=True)
    if best.min() == _LOG_ZERO:
        return None
    informativity -= best
    sharpness = (alpha * phis)[:, None]
    rest = (alpha - sharpness) * ((state_prior * state_values) @ lift) - alpha * costs
    rest -= rest.max(axis=1, keepdims=True)

    s1 = sharpness[..., None] * informativity  # [phi, state, utterance], reused in place
    s1 += rest[:, None]
    np.exp(s1, out=s1)
    totals = s1 @ np.ones(len(costs))
    if totals.min() < _SMALLEST_TOTAL:
        return None
    # S1's normaliser rides on the priors, which saves a pass over the table.
    by_phi = ((state_prior / totals)[:, None] @ s1)[:, 0]
    by_state = ((phi_prior / totals.T)[:, None] @ s1.swapaxes(0, 1))[:, 0]
    marginals = np.concatenate((by_state, by_phi))
    if marginals.min() < _SMALLEST_MARGINAL:
        return None
    factors = np.log(marginals / (phi_prior @ by_phi))
    return factors[: len(by_state)], factors[len(by_state) :]
