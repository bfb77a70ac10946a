"""Results: arrays with named axes that print as tables."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from pragmatics.core import Array
from pragmatics.errors import PragmaticsError, unknown

Label: TypeAlias = str | float
NamedAxes: TypeAlias = Mapping[str, Sequence[Label]]

_PRINTED_ROWS = 64
_PRINTED_COLUMNS = 24


def position(kind: str, label: Label, labels: Sequence[Label]) -> int:
    """Where `label` stands. Numbers match within 1e-9, so 0.15 finds 0.15000000000000002."""
    if label in labels:
        return labels.index(label)
    if not isinstance(label, str):
        for index, known in enumerate(labels):
            if not isinstance(known, str) and abs(known - label) < 1e-9:
                return index
    raise PragmaticsError(unknown(kind, label, labels))


def caption(label: Label) -> str:
    """A label as it is shown: silence is visible, and control characters are spelled out."""
    if not isinstance(label, str):
        return f"{label:g}"
    if not label:
        return '""'
    return label if label.isprintable() else repr(label)


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Numbers under named axes.

    In a distribution, the axes in `given` are conditions and the rest are outcomes. With no
    `given`, it is a plain table. `picked` remembers the slices taken, for the title.
    """

    name: str
    axes: NamedAxes
    values: Array
    given: tuple[str, ...] = ()
    picked: tuple[tuple[str, Label], ...] = ()

    @property
    def title(self) -> str:
        """For a distribution, its name as a paper writes it: L1(state | utterance=dumb)."""
        picked = {axis: f"{caption(axis)}={caption(label)}" for axis, label in self.picked}
        if not self.given:
            return f"{self.name} at {', '.join(picked.values())}" if picked else self.name
        terms = {axis: caption(axis) for axis in self.axes} | picked
        outcomes = ", ".join(term for axis, term in terms.items() if axis not in self.given)
        return f"{self.name}({outcomes} | {', '.join(terms[axis] for axis in self.given)})"

    def at(self, **labels: Label | None) -> "Table":
        """The slice at one label of each axis named. None leaves an axis whole."""
        chosen = {axis: label for axis, label in labels.items() if label is not None}
        if not chosen:
            return self
        index: list[int | slice] = [slice(None)] * len(self.axes)
        for axis, label in chosen.items():
            index[self._axis(axis)] = position(axis, label, self.axes[axis])
        return Table(
            self.name,
            {axis: known for axis, known in self.axes.items() if axis not in chosen},
            np.asarray(self.values[tuple(index)]),
            self.given,
            (*self.picked, *chosen.items()),
        )

    def marginal(self, *outcomes: str) -> "Table":
        """Sum out every outcome but these, which come last and in the order asked."""
        if not self.given:
            raise PragmaticsError(f"{self.title} is not a distribution. Slice it with at().")
        conditions = [axis for axis in self.axes if axis in self.given and axis not in outcomes]
        kept = list(dict.fromkeys([*conditions, *outcomes]))
        order = [self._axis(axis) for axis in kept]
        others = [at for at in range(len(self.axes)) if at not in order]
        values = np.asarray(self.values.transpose(*others, *order).sum(tuple(range(len(others)))))
        return replace(self, axes={axis: self.axes[axis] for axis in kept}, values=values)

    def mean(self, outcome: str) -> "Table":
        """The expected value of a numeric outcome, for each condition."""
        table = self.marginal(outcome)
        labels = self.axes[outcome]
        if outcome in self.given or any(isinstance(label, str) for label in labels):
            raise PragmaticsError(f"{outcome!r} is not a numeric outcome, so it has no mean.")
        axes = {axis: self.axes[axis] for axis in table.axes if axis != outcome}
        values = np.asarray(table.values @ np.array(labels))
        return Table(f"Mean of {table.title}", axes, values)

    def top(self, k: int = 1) -> list[Label]:
        """The k most probable labels of a table with one axis, best first."""
        if len(self.axes) != 1:
            raise PragmaticsError(
                f"top() needs one axis, and this table has {list(self.axes)}. "
                "Narrow it with at() or marginal()."
            )
        (labels,) = self.axes.values()
        return [labels[index] for index in np.argsort(-self.values, kind="stable")[:k]]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __float__(self) -> float:
        if self.values.size != 1:
            raise PragmaticsError(f"Not one number yet: pick {list(self.axes)} with at().")
        return float(self.values.item())

    def __repr__(self) -> str:
        if not self.axes:
            return f"{self.title}: {float(self):.4g}"
        *row_axes, column_axis = self.axes
        if not row_axes:
            return self._print([column_axis], [""])
        columns = [caption(label) for label in self.axes[column_axis]]
        return self._print(row_axes, columns)

    def _print(self, row_axes: list[str], columns: list[str]) -> str:
        shape = [len(self.axes[axis]) for axis in row_axes]
        grid = self.values.reshape(math.prod(shape), len(columns))
        rows = [[*map(caption, row_axes), *columns[:_PRINTED_COLUMNS]]]
        for index, numbers in zip(np.ndindex(*shape), grid[:_PRINTED_ROWS], strict=False):
            stub = [caption(self.axes[a][i]) for a, i in zip(row_axes, index, strict=True)]
            rows.append(stub + [f"{value:.3f}" for value in numbers[:_PRINTED_COLUMNS]])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [self.title]
        for row in rows:
            cells = (
                cell.ljust(width) if at < len(row_axes) else cell.rjust(width)
                for at, (cell, width) in enumerate(zip(row, widths, strict=True))
            )
            lines.append("  ".join(cells).rstrip())
        if len(grid) > _PRINTED_ROWS or len(columns) > _PRINTED_COLUMNS:
            lines.append(f"… the top left of {len(grid):,} rows by {len(columns):,} columns")
        return "\n".join(lines)

    def _axis(self, name: str) -> int:
        return position("axis", name, list(self.axes))
