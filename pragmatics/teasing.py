"""Teasing and insult (Pasha and Haghighi, 2025)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from pragmatics import checks
from pragmatics.core import Array, bayes_factor, log, marginal, pragmatic_listener, project, speaker
from pragmatics.errors import PragmaticsError
from pragmatics.rating import Costs, Lexicon, RatingModel
from pragmatics.table import Label, Table, position

GOALS = ("goalState", "goalValence", "goalArousal")
_PHIS = tuple(step / 20 for step in range(1, 19))


class Teasing(RatingModel):
    """A remark on how clever someone has just been.

    The speaker's goal is to convey the state, or their valence or arousal about it. Lambda is
    negative, so high phi is informative and low phi is mean.
    """

    def __init__(
        self,
        utterances: Sequence[str],
        states: ArrayLike,
        lexicon: Lexicon,
        *,
        p_good_given_state: ArrayLike,
        p_high_given_state: ArrayLike,
        valences: Sequence[str] = ("good", "bad"),
        arousals: Sequence[str] = ("low", "high"),
        goals: Sequence[str] = GOALS,
        goal_prior: ArrayLike | None = None,
        costs: Costs | None = None,
        state_prior: ArrayLike | None = None,
        phis: ArrayLike = _PHIS,
        phi_prior: ArrayLike | None = None,
        alpha: float = 10.0,
        alpha2: float | None = None,
        lambda_: float = -1.25,
    ) -> None:
        super().__init__(
            utterances,
            states,
            lexicon,
            costs=costs,
            state_prior=state_prior,
            phis=phis,
            phi_prior=phi_prior,
            alpha=alpha,
            alpha2=alpha2,
            lambda_=lambda_,
        )
        self.valences, self._valence = self._feeling(
            "valences", valences, "good", p_good_given_state
        )
        self.arousals, self._arousal = self._feeling(
            "arousals", arousals, "high", p_high_given_state
        )
        self.goals = checks.labels("goals", goals)
        for goal in self.goals:
            position("goal", goal, GOALS)
        self.goal_prior = checks.distribution("goal_prior", goal_prior, {"goal": self.goals})
        checks.size(
            utterances=len(self.utterances),
            states=len(self.states),
            feelings=4,
            goals=len(self.goals),
            phis=len(self.phis),
        )

    def L0(self, utterance: str | None = None) -> Table:
        """L0(s, v, a | u) ∝ lexicon(u, s) P(s) P(v | s) P(a | s)."""
        joint = self._log_l0()[..., None, None] + self._log_feelings()
        axes = {"utterance": self.utterances, **self._world()}
        return Table("L0", axes, np.exp(joint), ("utterance",)).at(utterance=utterance)

    def S1(
        self,
        state: float | None = None,
        phi: float | None = None,
        goal: str | None = None,
        valence: str | None = None,
        arousal: str | None = None,
    ) -> Table:
        """S1(u | w, g, φ) ∝ exp(α (φ log L0(g(w) | u) + (1 − φ) λ E_L0[s] − cost(u)))."""
        phis = self._phis_asked(phi)
        given = {**self._world(), "goal": self.goals, "phi": phis}
        p = np.exp(np.moveaxis(self._log_s1(np.array(phis)), 0, -1))
        table = Table("S1", {**given, "utterance": self.utterances}, p, tuple(given))
        return table.at(state=state, phi=phi, goal=goal, valence=valence, arousal=arousal)

    def L1(self, utterance: str | None = None) -> Table:
        """L1(s, v, a, g, φ | u) ∝ S1(u | s, v, a, g, φ) P(s) P(v | s) P(a | s) P(g) P(φ)."""
        prior = self._log_prior()[:, None, None, None] + self._log_motives()
        joint = pragmatic_listener(self._log_s1(self._phi_values), prior, axis=(1, 2, 3, 4, 5))
        axes = {"utterance": self.utterances, **self._world(), "goal": self.goals, "phi": self.phis}
        return Table("L1", axes, np.exp(joint), ("utterance",)).at(utterance=utterance)

    def _log_s1(self, phis: Array) -> Array:
        """[utterance, state, valence, arousal, goal, phi]"""

        def conveying(log_belief: Array | None) -> Array:
            utility = self._s1_utility(self._informativity(log_belief), phis)
            return speaker(utility, self.alpha, axis=0)

        l0 = self._log_l0()
        by_goal = {
            "goalState": conveying(None)[:, :, None, None],
            "goalValence": conveying(project(l0, self._valence))[:, None, :, None],
            "goalArousal": conveying(project(l0, self._arousal))[:, None, None, :],
        }
        shape = (len(self.utterances), len(self.states), 2, 2, len(phis))
        return np.stack([np.broadcast_to(by_goal[goal], shape) for goal in self.goals], axis=-2)

    def _l1_bayes_factors(self, shown: int) -> tuple[Array, Array]:
        said = marginal(self._log_s1(self._phi_values) + self._log_motives(), over=(2, 3, 4))
        joint = bayes_factor(said, self._log_prior(), axis=(1, 2))
        by_state, by_phi = self._by_state_and_by_phi(joint)
        return by_state, by_phi[shown]

    def _log_feelings(self) -> Array:
        return log(self._valence[:, :, None] * self._arousal[:, None, :])

    def _log_motives(self) -> Array:
        """log P(v, a, g | s), with room for phi."""
        return (self._log_feelings()[..., None] + log(self.goal_prior))[..., None]

    def _world(self) -> dict[str, Sequence[Label]]:
        return {"state": self.states, "valence": self.valences, "arousal": self.arousals}

    def _feeling(
        self, name: str, labels: Sequence[str], marked: str, p_marked: ArrayLike
    ) -> tuple[tuple[str, ...], Array]:
        """A two-valued feeling's labels, and its probabilities as [state, label]."""
        labels = checks.labels(name, labels)
        if len(labels) != 2 or marked not in labels:
            raise PragmaticsError(f"{name} is {list(labels)}. Give two, one of them {marked!r}.")
        p = checks.array(f"p_{marked}_given_state", p_marked, {"state": self.states}, 0, 1)
        return labels, np.stack([p if label == marked else 1 - p for label in labels], axis=-1)
