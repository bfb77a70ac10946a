"""95% bootstrap intervals. Values from one scenario are related, so they are drawn together."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, stdtrit

from pragmatics.core import Array

RESAMPLES = 2000
FEWEST_CLUSTERS = 5
"""With fewer, resampling says too little to give an interval."""

Clusters = Mapping[str, Sequence[float]]
"""Values by scenario. Every scenario counts alike, however many values it has."""

_DRAWS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None
    high: float | None
    clusters: int
    paired: bool = False

    def excludes(self, value: float) -> bool:
        return self.low is not None and self.high is not None and not self.low <= value <= self.high


def clustered(values: Iterable[tuple[str, float | None]]) -> Clusters:
    """From (scenario, value). A value that could not be measured is left out."""
    clusters = defaultdict(list)
    for scenario, value in values:
        if value is not None:
            clusters[scenario].append(value)
    return dict(clusters)


def mean(clusters: Clusters) -> Estimate | None:
    if not clusters:
        return None
    means = _means(clusters, clusters)
    return _estimate(means.mean(), _resampled(means, seed=0), len(means))


def compare(
    these: Clusters, those: Clusters, contrast: Callable[[Array, Array], Array] = np.subtract
) -> Estimate | None:
    """`contrast` of the two means, such as their difference or ratio.

    It is paired, on the scenarios that both have, if those are at least half of the smaller side.
    Otherwise each side is resampled on its own.
    """
    if not these or not those:
        return None
    shared = these.keys() & those.keys()
    paired = 2 * len(shared) >= min(len(these), len(those))
    ours, theirs = (_means(side, shared if paired else side) for side in (these, those))
    # The same seed draws the same scenarios for both sides.
    draws = contrast(_resampled(ours, seed=0), _resampled(theirs, seed=0 if paired else 1))
    value = float(contrast(ours.mean(keepdims=True), theirs.mean(keepdims=True))[0])
    return _estimate(value, draws, min(len(ours), len(theirs)), paired=paired)


def _means(clusters: Clusters, names: Iterable[str]) -> Array:
    return np.array([sum(clusters[name]) / len(clusters[name]) for name in sorted(names)])


def _resampled(means: Array, *, seed: int) -> Array:
    draw, count = np.random.default_rng(seed), len(means)
    step = max(1, _DRAWS_AT_ONCE // count)
    sizes = (min(step, RESAMPLES - done) for done in range(0, RESAMPLES, step))
    return np.concatenate([means[draw.integers(count, size=(n, count))].mean(1) for n in sizes])


def _estimate(value: float, draws: Array, count: int, *, paired: bool = False) -> Estimate:
    if count < FEWEST_CLUSTERS:
        return Estimate(float(value), None, None, count, paired)
    # Plain percentiles are too narrow for a dozen scenarios. These widen them as Student's t would.
    tail = float(ndtr(np.sqrt(count / (count - 1)) * stdtrit(count - 1, 0.025)))
    low, high = np.nanquantile(draws, (tail, 1 - tail), method="nearest")
    return Estimate(float(value), float(low), float(high), count, paired)
