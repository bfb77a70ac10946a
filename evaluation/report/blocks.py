"""The parts of any report page. `templates/blocks.html` has a macro that draws each."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from jinja2 import Environment, PackageLoader, StrictUndefined

from evaluation.bootstrap import Estimate

_TICKS = 4


def figure(value: float | None, digits: int = 2, *, signed: bool = False) -> str:
    if value is None:
        return "–"
    return f"{value:{'+' if signed else ''}z.{digits}f}".replace("-", "−")


def interval(estimate: Estimate | None, digits: int = 2, *, signed: bool = False) -> str:
    if estimate is None or estimate.low is None:
        return ""
    return " to ".join(figure(end, digits, signed=signed) for end in (estimate.low, estimate.high))


@dataclass(frozen=True)
class Axis:
    ticks: Sequence[float]

    @classmethod
    def around(cls, estimates: Iterable[Estimate | None], *also: float) -> Self:
        ends = (end for each in estimates if each for end in (each.low, each.value, each.high))
        values = [*also, *(end for end in ends if end is not None and math.isfinite(end))] or [0]
        low, high = min(values), max(values)
        rough = max(high - low, 0.004) / _TICKS
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * each for each in (1, 2, 5, 10) if power * each >= rough)
        last = math.ceil(high / step)
        first = min(math.floor(low / step), last - 1)
        return cls([round(at * step, 9) for at in range(first, last + 1)])

    def share(self, value: float) -> float:
        """How far along the axis the value is, from 0 to 1."""
        return min(max((value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 0), 1)


@dataclass(frozen=True)
class Forest:
    """A dot and its interval for each agent."""

    title: str
    caption: str
    rows: Mapping[str, Estimate | None]
    digits: int = 2
    differences: bool = False

    @cached_property
    def axis(self) -> Axis:
        return Axis.around(self.rows.values(), *([0] if self.differences else []))


@dataclass(frozen=True)
class Lines:
    """For each agent, an estimate at each turn."""

    title: str
    series: Mapping[str, Sequence[Estimate | None]]
    digits: int = 2

    @cached_property
    def axis(self) -> Axis:
        return Axis.around(each for line in self.series.values() for each in line)

    @property
    def length(self) -> int:
        return max(map(len, self.series.values()))


@dataclass(frozen=True)
class Said:
    message: str
    reply: str
    tags: Sequence[str] = ()


@dataclass(frozen=True)
class SideBySide:
    """One scenario, with a column for each agent."""

    title: str
    caption: str
    columns: Mapping[str, Sequence[Said]]

    @property
    def rows(self) -> list[tuple[str | None, list[Said | None]]]:
        """Each turn's message, if every agent heard the same one, and its cells."""
        rows = []
        for at in range(max(map(len, self.columns.values()))):
            cells = [turns[at] if at < len(turns) else None for turns in self.columns.values()]
            messages = {cell.message for cell in cells if cell}
            rows.append((messages.pop() if len(messages) == 1 else None, cells))
        return rows


def render(template: str, **values: object) -> str:
    """A template that extends `page.html`. Every value is escaped."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(figure=figure, interval=interval)
    return environment.get_template(template).render(values)
