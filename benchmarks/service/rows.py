"""The lines of the table. A median comes with its 95% bootstrap interval."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from benchmarks.figures import resampled

_UNITS = {"s": (1, ".2f"), "ms": (1000, ".1f")}


@dataclass(frozen=True)
class Row:
    measure: str
    ours: str
    theirs: str = ""
    ratio: str = ""
    target: str = ""

    def __str__(self) -> str:
        return f"| {' | '.join(astuple(self))} |"


def percentile(seconds: Sequence[float], unit: str, rank: int = 50) -> str:
    factor, places = _UNITS[unit]
    times = factor * np.array(seconds)
    figure = resampled(lambda picks: float(np.percentile(times[picks], rank)), len(times))
    return f"{figure:{places}} {unit}"


def timed(
    measure: str, ours: Sequence[float], theirs: Sequence[float], unit: str, target: str
) -> Row:
    ratio = np.median(ours) / np.median(theirs)
    return Row(measure, percentile(ours, unit), percentile(theirs, unit), f"{ratio:.2f}", target)


def counted(measure: str, ours: float, theirs: float, target: str = "") -> Row:
    return Row(measure, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.2f}", target)
