"""How close a model's distribution is to people's. Each compares along the last axis."""

import numpy as np
from numpy.typing import ArrayLike

from pragmatics.core import Array, expectation, log, normalise
from pragmatics.errors import PragmaticsError


def pearson(model: ArrayLike, people: ArrayLike) -> Array:
    """Pearson's r, taken as 0 where either side is constant."""
    a, b = _paired(model, people)
    return np.asarray((direction(a)[0] * direction(b)[0]).sum(-1))


def jensen_shannon(model: ArrayLike, people: ArrayLike) -> Array:
    """The Jensen-Shannon divergence in bits, from 0 to 1. Either side may be counts."""
    p, q = (normalise(log(side)) for side in _paired(model, people))
    mixture = np.logaddexp(p, q) - np.log(2)
    nats = (expectation(p, p) + expectation(q, q)) / 2 - expectation(mixture, mixture)
    return np.asarray(np.maximum(nats, 0) / np.log(2))


def k_agreement(model: ArrayLike, people: ArrayLike, k: int) -> Array:
    """How many of the k most probable outcomes the two sides share.

    Ties for the last places count at their expected value, so the order of outcomes is irrelevant.
    """
    a, b = _paired(model, people)
    if not 1 <= k <= a.shape[-1]:
        raise PragmaticsError(f"k is {k}. Use 1 to {a.shape[-1]}, the number of outcomes.")
    return np.asarray((_chance_in_top(a, k) * _chance_in_top(b, k)).sum(-1))


def direction(x: Array) -> tuple[Array, Array]:
    """x centred and scaled to length 1, and the factor that scaled it (0 for a constant)."""
    centred = x - x.mean(-1, keepdims=True)
    length = np.linalg.norm(centred, axis=-1, keepdims=True)
    varies = length > 1e-12 * np.abs(x).max(-1, keepdims=True)
    factor = np.divide(1, length, out=np.zeros_like(length), where=varies)
    return centred * factor, factor


def _chance_in_top(p: Array, k: int) -> Array:
    last_place = np.sort(p)[..., -k, None]
    above, tied = p > last_place, p == last_place
    places_left = k - above.sum(-1, keepdims=True)
    return np.asarray(above + tied * places_left / tied.sum(-1, keepdims=True))


def _paired(model: ArrayLike, people: ArrayLike) -> tuple[Array, Array]:
    a, b = np.asarray(model, dtype=np.float64), np.asarray(people, dtype=np.float64)
    if a.shape != b.shape or not a.ndim:
        raise PragmaticsError(
            f"The model has shape {a.shape} and the people {b.shape}. Give both the same outcomes."
        )
    return a, b
