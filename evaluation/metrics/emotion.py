"""Emotional entropy and emotion matching, over the reader's 28 emotions."""

import numpy as np
from scipy.special import entr

from pragmatics.core import Array
from reading import Reading


def emotions(reading: Reading) -> Array:
    return np.array(list(reading.emotions.values()))


def entropy(chances: Array) -> float:
    """In bits: 0 for one emotion alone, and 4.8 for all 28 alike."""
    return float(entr(chances / chances.sum()).sum() / np.log(2))


def matching(these: Array, those: Array) -> float | None:
    """Spearman's correlation. There is none with a text whose emotions are all level."""
    if not (np.ptp(these) and np.ptp(those)):
        return None
    return float(np.corrcoef(_ranks(these), _ranks(those))[0, 1])


def _ranks(values: Array) -> Array:
    """Ties share a rank. SciPy's `spearmanr` would take a tenth as long as the reading does."""
    return np.asarray(np.sign(values[:, None] - values).sum(axis=1))
