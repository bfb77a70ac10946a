"""Slow traits: running averages over messages, and how far they can be trusted."""

from typing import Self

import numpy as np
from pydantic import BaseModel, Field

from persona.state.style import STYLE
from persona.state.weights import Array, Weights

BIG_FIVE = ("openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism")

_WINDOW = 100
_FEWEST = 3
BIG_FIVE_FEWEST = 5


class Trait(BaseModel, frozen=True):
    value: float | None = Field(None, ge=0, le=1, description="Null when unknown.")
    error: float | None = Field(None, ge=0, le=1, description="The value's standard error.")


class Average(BaseModel, frozen=True):
    """Once the window is full, old messages give way to new ones, so a person can change."""

    count: int = 0
    means: tuple[float, ...] = ()

    def including(self, values: Array) -> Self:
        count = min(self.count + 1, _WINDOW)
        means = np.array(self.means) if self.count else values
        return type(self)(count=count, means=rounded(means + (values - means) / count, 4))


def rounded(values: Array, digits: int) -> tuple[float, ...]:
    return tuple(values.round(digits).tolist())


def style_traits(weights: Weights, seen: Average) -> dict[str, Trait]:
    """Each is drawn toward the average person, and unknown while it is more noise than person."""
    traits = dict.fromkeys(STYLE, Trait())
    if seen.count < _FEWEST:
        return traits
    for name, own, spread in zip(STYLE, seen.means, weights.style_spread, strict=True):
        usual, between, within = spread
        noise = within / seen.count
        # The spread was measured on crowd workers doing one task, and real users differ by more.
        between = max(between, (own - usual) ** 2 - noise)
        reliability = between / (between + noise)
        if reliability >= 0.5:
            value = usual + reliability * (own - usual)
            traits[name] = _trait(value, between * (1 - reliability))
    return traits


def big_five_traits(weights: Weights, seen: Average) -> dict[str, Trait]:
    """Each is unknown unless its estimate beat the average on people that training never saw."""
    traits = dict.fromkeys(BIG_FIVE, Trait())
    if seen.count >= BIG_FIVE_FEWEST:
        for at in np.flatnonzero(weights.big_five_shown):
            traits[BIG_FIVE[at]] = _trait(seen.means[at], weights.big_five_errors[at, 1])
    return traits


def _trait(value: float, variance: float) -> Trait:
    return Trait(value=round(min(max(value, 0), 1), 3), error=round(variance**0.5, 3))
