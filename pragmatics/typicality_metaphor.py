"""Metaphor over graded typicality (Carenini and others), with lambda learned from people."""

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from pragmatics import checks
from pragmatics.core import (
    Array,
    expectation,
    finite,
    log,
    marginal,
    normalise,
    pragmatic_listener,
    speaker,
)
from pragmatics.errors import PragmaticsError
from pragmatics.measures import direction, jensen_shannon, k_agreement, pearson
from pragmatics.table import Table, position

Reading: TypeAlias = Literal["figure", "equations"]
Search: TypeAlias = Literal["gradient", "grid"]
# (topic, vehicle) to how many people chose each feature
Interpretations: TypeAlias = Mapping[tuple[str, str], Mapping[str, float]]

LAMBDA_GRID = (1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0)
_MAX_LOG_LAMBDA = math.log(1e4)
_MAX_FITTED_CELLS = 250_000


@dataclass(frozen=True)
class _Metaphors:
    """Metaphors as row numbers in the typicality table, with people's counts per feature."""

    topics: list[int]
    vehicles: list[int]
    people: Array


class TypicalityMetaphor:
    """Which one feature is meant by "TOPIC is a VEHICLE"?

    `typicality[noun][feature]` is on any scale that starts at 0; T is that table with each row
    scaled to sum to 1. The paper can be read in two ways:

    - "figure": L1(f) ∝ R(f | topic) T(vehicle, f) ^ λ. The better fit to people.
    - "equations": L1(f) ∝ T(topic, f) Σ_g R(g | topic) S1(vehicle | g, f), where
      S1(u | g, f) ∝ L0(g(f) | u) ^ λ and every noun is an alternative.

    The relevance R is the topic's typicality, or uniform without `topic_relevance`.
    """

    def __init__(
        self,
        nouns: Sequence[str],
        features: Sequence[str],
        typicality: ArrayLike | dict[str, Sequence[float]],
        *,
        lambda_: float = 44.43,
        reading: Reading = "figure",
        topic_relevance: bool = True,
    ) -> None:
        self.nouns = checks.labels("nouns", nouns)
        self.features = checks.labels("features", features)
        position("reading", reading, get_args(Reading))
        self.reading = reading
        checks.size(nouns=len(self.nouns), **self._cells_per_metaphor())
        self.typicality = checks.distribution(
            "typicality", typicality, {"noun": self.nouns, "feature": self.features}
        )
        self.lambda_ = checks.number("lambda", lambda_, 0, math.inf)
        self.topic_relevance = topic_relevance

    def interpret(self, topic: str, vehicle: str | None = None) -> Table:
        """L1(feature | topic, vehicle), for one vehicle or for every other noun."""
        row = position("topic", topic, self.nouns)
        names = [n for n in self.nouns if n != topic] if vehicle is None else [vehicle]
        vehicles = [position("vehicle", name, self.nouns) for name in names]
        p, _ = self._listen([row] * len(vehicles), vehicles, self.lambda_)
        axes = {"vehicle": names, "feature": self.features}
        return Table("L1", axes, p, ("topic", "vehicle"), (("topic", topic),)).at(vehicle=vehicle)

    def fit(self, people: Interpretations, search: Search = "gradient") -> "TypicalityMetaphor":
        """This model with the lambda that maximises the mean Pearson r per metaphor.

        "gradient" is conjugate gradient from the best point of `LAMBDA_GRID`; "grid" stops at
        that point, which is the paper's ablation of learning.
        """
        fitted = copy.copy(self)
        fitted.lambda_ = self._learn(self._index(people), search)
        return fitted

    def score(self, people: Interpretations) -> Table:
        """The paper's measures for each metaphor, at this model's lambda."""
        data = self._index(people)
        return self._measure(data, self._listen(data.topics, data.vehicles, self.lambda_)[0])

    def cross_validate(self, people: Interpretations, search: Search = "gradient") -> Table:
        """The same, with each metaphor predicted by a lambda fitted to all the others."""
        data = self._index(people)
        count = len(data.people)
        if count < 2:
            raise PragmaticsError("Leaving one metaphor out needs at least two. Add another.")
        checks.size(folds=count, metaphors=count, **self._cells_per_metaphor())
        predictions = []
        for out in range(count):
            rest = _Metaphors(
                data.topics[:out] + data.topics[out + 1 :],
                data.vehicles[:out] + data.vehicles[out + 1 :],
                np.delete(data.people, out, axis=0),
            )
            lambda_ = self._learn(rest, search)
            predictions.append(self._listen([data.topics[out]], [data.vehicles[out]], lambda_)[0])
        return self._measure(data, np.concatenate(predictions))

    def correlation(self, people: Interpretations) -> tuple[float, float]:
        """What `fit` maximises, the mean r, and its analytic derivative by lambda."""
        return self._correlation(self._index(people), self.lambda_)

    def _listen(
        self, topics: list[int], vehicles: list[int], lambda_: float
    ) -> tuple[Array, Array]:
        """L1 and its derivative by lambda, both as [metaphor, feature]."""
        log_t = log(self.typicality)
        topic = log_t[topics]
        relevance = topic if self.topic_relevance else np.zeros_like(topic)
        if self.reading == "figure":
            stretched = speaker(log_t[vehicles], lambda_, axis=-1)
            l1, slope = pragmatic_listener(stretched, relevance), finite(log_t[vehicles])
        else:
            # A world is one meant feature f, so goal g asks "is it g?". [answer, noun, goal]
            utility = np.stack([log_t, log(1 - self.typicality)])
            s1 = speaker(utility, lambda_, axis=1)
            advantage = finite(utility) - expectation(s1, utility, axis=1)[:, None]

            def by_world(x: Array) -> Array:
                yes, no = x[0, vehicles, None], x[1, vehicles, None]
                return np.where(np.eye(len(self.features), dtype=bool), yes, no)

            said = by_world(s1) + relevance[:, None]  # [metaphor, feature, goal]
            l1 = pragmatic_listener(marginal(said, over=-1), topic)
            slope = expectation(normalise(said), by_world(advantage))
        for at in np.flatnonzero((l1 == -np.inf).all(axis=-1)):
            raise PragmaticsError(
                f"{self.nouns[topics[at]]!r} and {self.nouns[vehicles[at]]!r} share no feature, "
                "so the metaphor has no meaning. Give one a typicality above 0 for both."
            )
        p = np.exp(l1)
        return p, p * (slope - expectation(l1, slope)[:, None])

    def _correlation(self, data: _Metaphors, lambda_: float) -> tuple[float, float]:
        p, dp = self._listen(data.topics, data.vehicles, lambda_)
        (model, scale), (people, _) = direction(p), direction(data.people)
        r = pearson(p, data.people)
        dr = ((people - r[:, None] * model) * scale * dp).sum(-1)
        return float(r.mean()), float(dr.mean())

    def _learn(self, data: _Metaphors, search: Search) -> float:
        position("search", search, get_args(Search))
        checks.size(_MAX_FITTED_CELLS, metaphors=len(data.people), **self._cells_per_metaphor())
        start = max(LAMBDA_GRID, key=lambda lambda_: self._correlation(data, lambda_)[0])
        if search == "grid":
            return start
        from scipy.optimize import minimize

        # Searching over log lambda keeps it positive; the cap ends a climb that never turns down.
        def lambda_at(x: Array) -> float:
            return math.exp(min(x[0], _MAX_LOG_LAMBDA))

        def loss(x: Array) -> tuple[float, Array]:
            r, dr = self._correlation(data, lambda_at(x))
            return -r, np.array([-dr * lambda_at(x) * (x[0] < _MAX_LOG_LAMBDA)])

        return lambda_at(minimize(loss, np.log([start]), jac=True, method="CG").x)

    def _index(self, people: Interpretations) -> _Metaphors:
        names = checks.labels("The interpretations", list(people))
        checks.size(metaphors=len(names), **self._cells_per_metaphor())
        chosen = [
            checks.distribution(
                f"The count for {metaphor}",
                dict.fromkeys(self.features, 0.0) | dict(people[metaphor]),
                {"feature": self.features},
            )
            for metaphor in names
        ]
        return _Metaphors(
            [position("topic", topic, self.nouns) for topic, _ in names],
            [position("vehicle", vehicle, self.nouns) for _, vehicle in names],
            np.array(chosen),
        )

    def _measure(self, data: _Metaphors, p: Array) -> Table:
        measures = {"r": pearson(p, data.people), "JSD": jensen_shannon(p, data.people)}
        for k in (1, 3):
            if k <= len(self.features):
                measures[f"{k}-agreement"] = k_agreement(p, data.people, k)
        pairs = zip(data.topics, data.vehicles, strict=True)
        names = [f"{self.nouns[topic]}: {self.nouns[vehicle]}" for topic, vehicle in pairs]
        axes = {"metaphor": names, "measure": list(measures)}
        return Table("Agreement with people", axes, np.stack([*measures.values()], -1))

    def _cells_per_metaphor(self) -> dict[str, int]:
        count = len(self.features)
        return (
            {"features": count} if self.reading == "figure" else {"features": count, "goals": count}
        )
