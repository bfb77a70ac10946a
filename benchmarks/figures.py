"""Figures with their 95% intervals, and the Markdown tables that hold them."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evaluation.bootstrap import RESAMPLES
from evaluation.shares import wilson
from pragmatics.core import Array

Indices = NDArray[np.int64]
Table = Iterable[Sequence[str]]
"""The header, then the rows."""


class Figure(NamedTuple):
    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def proportion(hits: int, total: int) -> Figure:
    return Figure(hits / total, *wilson(hits, total))


def share(hits: int, total: int) -> str:
    value, low, high = proportion(hits, total)
    return f"{hits} of {total} ({value:.0%}, 95% interval {low:.0%} to {high:.0%})"


def resampled(statistic: Callable[[Indices], float], items: int) -> Figure:
    """A statistic of the items at some indices. As many items always get the same resamples."""
    draw = np.random.default_rng(0)
    values = [statistic(draw.integers(items, size=items)) for _ in range(RESAMPLES)]
    return Figure(statistic(np.arange(items)), *np.quantile(values, (0.025, 0.975)))


def ratio(above: Array, below: Array) -> Figure:
    """Of the two sums, where each item is a cluster's total."""
    return resampled(lambda picks: above[picks].sum() / below[picks].sum(), len(above))


def markdown(table: Table) -> str:
    header, *rows = table
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def show(table: Table) -> None:
    print(markdown(table), end="\n\n", flush=True)
