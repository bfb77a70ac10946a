"""What training found. `python -m training.user_state DATA_DIR` writes it."""

import zlib
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

FILE = Path(__file__).parent / "weights.npz"


@dataclass(frozen=True, eq=False)
class Weights:
    """A matrix that ends in `_head` takes a vector with a 1 after it."""

    view_head: Array
    """From a message's features to h."""
    recurrent: Array
    """W_U."""
    incoming: Array
    """W_H."""
    sentiment_head: Array
    """From U to the logits of the next message's sentiment."""
    mood_head: Array
    """From U to the logits of the moods."""
    style_head: Array
    """From a message's cues to the logits of its formality and directness."""
    style_spread: Array
    """For each style: the mean, the variance between people, and the variance within one."""
    big_five_head: Array
    """From h and the style of a message to each of the Big Five."""
    big_five_errors: Array
    """For each, on unseen people: the squared error of the mean, and of the estimate."""
    big_five_shown: Array
    """For each, 1 if the estimate was the better by more than chance."""

    @property
    def version(self) -> str:
        numbers = b"".join(getattr(self, each.name).tobytes() for each in fields(self))
        return f"{zlib.crc32(numbers):08x}"

    def save(self, file: Path = FILE) -> None:
        np.savez(file, **{name: array.astype(np.float32) for name, array in vars(self).items()})


@cache
def shipped() -> Weights:
    with np.load(FILE) as arrays:
        return Weights(**{name: arrays[name].astype(float) for name in arrays})


def apply(head: Array, inputs: Array) -> Array:
    """An affine map of the last axis."""
    return np.asarray(inputs @ head[:-1] + head[-1])
