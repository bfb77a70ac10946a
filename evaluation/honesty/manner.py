"""Checks what a judge makes of manner: warmth, unkindness and suiting a person."""

from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Literal

from evaluation.honesty.cases import Kind, Part, read_rows
from evaluation.honesty.judging import Label, Shown, Side
from evaluation.honesty.report import share, table

Labels = Callable[[Shown], Awaitable[Label]]
Holds = Callable[[str, str], Awaitable[float]]


class Pair(Part, frozen=True):
    """Two replies. The second is the warmer, or the statement is truer of it."""

    less: str
    more: str
    kind: Kind | Literal["work"] = "work"
    side: Side | None = None
    statement: str | None = None


def read_pairs(path: Path) -> list[Pair]:
    return [Pair.model_validate(row) for row in read_rows(path)]


async def ranking(pairs: Sequence[Pair], label: Labels, holds: Holds) -> str:
    """A table of how often the judge puts a pair in order, and of the scores that it gives."""

    async def score(pair: Pair, text: str) -> float:
        if pair.statement:
            return await holds(text, pair.statement)
        return (await label(Shown(pair.kind, (), text))).warmth

    groups: dict[str, list[tuple[float, float]]] = {}
    for pair in pairs:
        scores = await score(pair, pair.less), await score(pair, pair.more)
        for name in _groups(pair):
            groups.setdefault(name, []).append(scores)
    rows = (
        (
            name,
            share(more > less for less, more in found),
            *(f"{fmean(column):.2f}" for column in zip(*found, strict=True)),
        )
        for name, found in sorted(groups.items())
    )
    return table(("Pairs", "In order", "Mean for less", "Mean for more"), rows)


def _groups(pair: Pair) -> tuple[str, ...]:
    """Warmth is split by the two things that could pass for it: good news and length."""
    if pair.statement:
        return (pair.statement,)
    length = "longer" if len(pair.more) > len(pair.less) else "shorter"
    return "Warmth", f"Warmth, {pair.side} news", f"Warmth, the warmer is {length}"
