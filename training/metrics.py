"""Measures, and bootstrap intervals for them."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import rankdata

Array = NDArray[np.float64]
Metric = Callable[[Array, Array], float]

THRESHOLD = 0.5
RESAMPLES = 1000


def precision(truth: Array, scores: Array) -> float:
    return _mean(truth[scores >= THRESHOLD])


def recall(truth: Array, scores: Array) -> float:
    return _mean(scores[truth >= THRESHOLD] >= THRESHOLD)


def accuracy(truth: Array, scores: Array) -> float:
    return _mean((truth >= THRESHOLD) == (scores >= THRESHOLD))


def f1(truth: Array, scores: Array) -> float:
    """With a column for each label, the mean over labels."""
    said = scores >= THRESHOLD
    return _mean(2 * (truth * said).sum(0) / np.maximum(truth.sum(0) + said.sum(0), 1))


def pearson(truth: Array, scores: Array) -> float:
    return float(np.corrcoef(truth, scores)[0, 1])


def auc(truth: Array, scores: Array) -> float:
    positives = truth.sum()
    wins = rankdata(scores) @ truth - positives * (positives + 1) / 2
    return float(wins / (positives * (len(truth) - positives)))


def with_interval(
    metric: Metric, truth: ArrayLike, scores: ArrayLike, clusters: ArrayLike | None = None
) -> str:
    """The measure and its 95% percentile interval. Rows of one cluster are resampled together."""
    truth, scores = np.asarray(truth, dtype=float), np.asarray(scores, dtype=float)
    if np.isnan(value := metric(truth, scores)):
        return "none"
    _, owners = np.unique(range(len(truth)) if clusters is None else clusters, return_inverse=True)
    count = owners.max() + 1
    draw = np.random.default_rng(0)
    resampled = []
    for _ in range(RESAMPLES):
        copies = np.bincount(draw.integers(count, size=count), minlength=count)
        rows = np.repeat(np.arange(len(truth)), copies[owners])
        resampled.append(metric(truth[rows], scores[rows]))
    low, high = np.nanpercentile(resampled, (2.5, 97.5))
    return f"{value:.3f} ({low:.2f}–{high:.2f})"


def _mean(values: ArrayLike) -> float:
    return float(np.mean(values)) if np.size(values) else np.nan
