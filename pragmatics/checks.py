"""Turn what a caller typed into arrays, or say exactly what is wrong with it."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from pragmatics.core import Array
from pragmatics.errors import PragmaticsError
from pragmatics.table import Label, NamedAxes, position

MAX_CELLS = 25_000_000
# Keeps every product of a weight, a value and two alphas inside float64.
LARGEST = 1e12

_L = TypeVar("_L", bound=Hashable)


def labels(name: str, given: Sequence[_L]) -> tuple[_L, ...]:
    if isinstance(given, str) or len(given) == 0:
        raise PragmaticsError(f"{name} must be a list with at least one entry.")
    if len(set(given)) < len(given):
        repeated = Counter(given).most_common(1)[0][0]
        raise PragmaticsError(f"{name} lists {repeated!r} more than once. Keep one.")
    return tuple(given)


def size(limit: int = MAX_CELLS, **lengths: int) -> None:
    cells = math.prod(lengths.values())
    if cells > limit:
        product = " × ".join(f"{n:,} {axis.replace('_', ' ')}" for axis, n in lengths.items())
        raise PragmaticsError(
            f"Too large: {product} is {cells:,} cells, and the limit is {limit:,}. "
            "Shorten one of them."
        )


def number(name: str, value: float, low: float = -LARGEST, high: float = LARGEST) -> float:
    try:
        if low <= value <= high:
            return float(value)
    except (TypeError, ValueError):
        pass
    raise PragmaticsError(f"{name} is {value!r}. Use {_range(low, high)}.")


def grid(
    name: str, given: Any, low: float = -LARGEST, high: float = LARGEST
) -> tuple[tuple[float, ...], Array]:
    """A numeric axis, as its labels and as an array."""
    try:
        return _grid(
            name, tuple(given.tolist() if isinstance(given, np.ndarray) else given), low, high
        )
    except TypeError as error:
        raise PragmaticsError(f"{name} must be a flat list of numbers.") from error


# Sweeps and fits build many models over the same grids, and checking them is most of that work.
@lru_cache(maxsize=16)
def _grid(
    name: str, given: tuple[float, ...], low: float, high: float
) -> tuple[tuple[float, ...], Array]:
    known = labels(name, given)
    for value in known:
        number(f"An entry of {name}", value, low, high)
    return known, _read_only(np.array(known, dtype=np.float64))


@lru_cache(maxsize=16)
def _uniform(length: int) -> Array:
    return _read_only(np.full(length, 1 / length))


def _read_only(shared: Array) -> Array:
    shared.flags.writeable = False
    return shared


def smallest(values: Array) -> float:
    """The minimum, or NaN if there is one. On a small array, several times quicker than min()."""
    return values.item(values.argmin())


def largest(values: Array) -> float:
    return values.item(values.argmax())


def array(
    name: str, given: Any, axes: NamedAxes, low: float = -LARGEST, high: float = LARGEST
) -> Array:
    """A copy of `given` with one entry per label of each axis. The first may be a mapping."""
    if isinstance(given, dict):
        given = _in_order(name, given, *next(iter(axes.items())))
    try:
        values = np.array(given, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        values = None
    if values is None or values.shape != tuple(map(len, axes.values())):
        raise PragmaticsError(_misshapen(name, given, list(axes.items())))
    if not low <= smallest(values) <= largest(values) <= high:
        index = tuple(np.argwhere(~((low <= values) & (values <= high)))[0])
        where = ", ".join(f"{a} {axes[a][i]!r}" for a, i in zip(axes, index, strict=True))
        percent = high == 1 and 2 <= values[index] <= 100
        raise PragmaticsError(
            f"{name} is {values[index]:g} at {where}. Use {_range(low, high)}"
            + ("; if these are percentages, divide by 100." if percent else ".")
        )
    return values


def distribution(name: str, given: Any, axes: NamedAxes) -> Array:
    """Weights scaled to sum to 1 over the last axis. None is uniform."""
    if given is None and len(axes) == 1:
        return _uniform(*map(len, axes.values()))
    weights = array(name, given, axes, low=0)
    totals = weights.sum(-1, keepdims=True)
    if not totals.all():
        (axis, known), *others = axes.items()
        where = f" for {axis} {known[int(totals.argmin())]!r}" if others else ""
        raise PragmaticsError(f"{name} is all zeros{where}. Make at least one entry positive.")
    return np.asarray(weights / totals)


def _in_order(name: str, given: dict[Any, Any], axis: str, known: Sequence[Label]) -> list[Any]:
    expected = set(known)
    for key in given:
        if key not in expected:
            position(f"{axis} in {name}:", key, known)
    for label in known:
        if label not in given:
            raise PragmaticsError(f"{name} has no entry for {axis} {label!r}. Add one.")
    return [given[label] for label in known]


def _misshapen(name: str, given: Any, axes: list[tuple[str, Sequence[Label]]]) -> str:
    """Describe the first place where nested lists depart from the axes, or "" if none does."""
    if isinstance(given, np.ndarray | np.generic):
        given = given.tolist()
    if not axes:
        fits = isinstance(given, int | float) and abs(given) < 1e308
        return "" if fits else f"{name} is {given!r}. Use a number."
    (axis, known), *inner = axes
    if not isinstance(given, list | tuple | range):
        return f"{name} is {given!r}. Use a list of {len(known)}, one per {axis}."
    if len(given) != len(known):
        swapped = inner and len(given) == len(inner[0][1])
        return (
            f"{name} has {len(given)} {'rows' if inner else 'values'} but needs {len(known)}, "
            f"one per {axis}." + (" Is it transposed?" if swapped else "")
        )
    problems = (
        _misshapen(f"{name} for {axis} {label!r}", entry, inner)
        for label, entry in zip(known, given, strict=True)
    )
    return next(filter(None, problems), "")


def _range(low: float, high: float) -> str:
    return f"a number from {low:g} to {high:g}" if high < math.inf else f"{low:g} or more"
