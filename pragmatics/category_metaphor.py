"""Metaphor over yes-or-no features (Kao, Bergen and Goodman, 2014)."""

import math
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from pragmatics import checks
from pragmatics.core import Array, log, pragmatic_listener, project, speaker
from pragmatics.errors import PragmaticsError
from pragmatics.table import Label, Table

_MAX_FEATURES = 12
_HAS = ("yes", "no")


class CategoryMetaphor:
    """Calling John a whale is literally false, but a good way to convey a feature of whales.

    The utterances are the categories. `feature_priors[c]` is P(features | c) over every
    combination, counting down from all present: 111, 110, 101, …, 000. The speaker's goal is one
    feature; a question about a feature raises its `goal_prior`.
    """

    def __init__(
        self,
        categories: Sequence[str],
        features: Sequence[str],
        feature_priors: ArrayLike | dict[str, Sequence[float]],
        *,
        category_prior: ArrayLike,
        goal_prior: ArrayLike | None = None,
        alpha: float = 3.0,
    ) -> None:
        self.categories = checks.labels("categories", categories)
        self.features = checks.labels("features", features)
        if len(self.features) > _MAX_FEATURES:
            raise PragmaticsError(
                f"Too large: {len(self.features)} features, and the limit is {_MAX_FEATURES}, "
                "since every combination is listed. The typicality model takes more."
            )
        for name in {"utterance", "category", "goal"}.intersection(self.features):
            raise PragmaticsError(f"The feature {name!r} has the name of an axis. Rename it.")
        combinations = ["".join(bits) for bits in product("10", repeat=len(self.features))]
        checks.size(
            utterances=len(self.categories),
            categories=len(self.categories),
            combinations=len(combinations),
            goals=len(self.features),
        )
        category = {"category": self.categories}
        self.feature_priors = checks.distribution(
            "feature_priors", feature_priors, {**category, "combination": combinations}
        )
        self.category_prior = checks.distribution("category_prior", category_prior, category)
        self.goal_prior = checks.distribution("goal_prior", goal_prior, {"goal": self.features})
        self.alpha = checks.number("alpha", alpha, 0, math.inf)
        # [goal, combination]: the index in _HAS of each combination's answer to each goal
        self._answer = np.array([[bit == "0" for bit in bits] for bits in combinations], int).T

    def L0(self, utterance: str | None = None) -> Table:
        """L0(c, f | u) = P(f | c) if c = u, and 0 otherwise."""
        p = np.eye(len(self.categories))[..., None] * self.feature_priors
        return self._listener("L0", {"category": self.categories}, p).at(utterance=utterance)

    def S1(self) -> Table:
        """S1(u | g, f) ∝ L0(g(f) | u) ^ α."""
        given = {"goal": self.features, **dict.fromkeys(self.features, _HAS)}
        axes = {**given, "utterance": self.categories}
        p = np.exp(np.moveaxis(self._log_s1(), 0, -1)).reshape([*map(len, axes.values())])
        return Table("S1", axes, p, tuple(given))

    def L1(self, utterance: str | None = None) -> Table:
        """L1(c, g, f | u) ∝ S1(u | g, f) P(c) P(f | c) P(g), with one axis per feature."""
        latents = {"category": self.categories, "goal": self.features}
        return self._listener("L1", latents, self._l1()).at(utterance=utterance)

    def interpret(self, utterance: str | None = None) -> Table:
        """The probability under L1 that the subject has each feature."""
        p = self._l1().sum(axis=(1, 2)) @ (self._answer == 0).T
        axes = {"utterance": self.categories, "feature": self.features}
        return Table("L1's belief in each feature", axes, p).at(utterance=utterance)

    def _log_s1(self) -> Array:
        """[utterance, goal, combination]"""
        l0 = log(self.feature_priors)
        utility = [project(l0, np.eye(2)[answer])[:, answer] for answer in self._answer]
        return speaker(np.stack(utility, axis=1), self.alpha, axis=0)

    def _l1(self) -> Array:
        """[utterance, category, goal, combination]"""
        world = log(self.category_prior[:, None] * self.feature_priors)
        prior = world[:, None] + log(self.goal_prior)[:, None]
        return np.exp(pragmatic_listener(self._log_s1()[:, None], prior, axis=(1, 2, 3)))

    def _listener(self, name: str, latents: Mapping[str, Sequence[Label]], p: Array) -> Table:
        axes = {"utterance": self.categories, **latents, **dict.fromkeys(self.features, _HAS)}
        return Table(name, axes, p.reshape([*map(len, axes.values())]), ("utterance",))
