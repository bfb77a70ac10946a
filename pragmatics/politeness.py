"""Polite speech (Yoon, Tessler, Goodman and Frank, 2020), and its two-utility forerunner."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from pragmatics import checks, fused
from pragmatics.core import Array, bayes_factor, pragmatic_listener, speaker
from pragmatics.rating import Costs, Lexicon, Omega, RatingModel
from pragmatics.table import NamedAxes, Table

_PHIS = tuple(step / 20 for step in range(20))


class Politeness(RatingModel):
    """Feedback on someone's work. High phi is honest and low phi is kind."""

    def __init__(
        self,
        utterances: Sequence[str],
        states: ArrayLike,
        lexicon: Lexicon,
        *,
        costs: Costs | None = None,
        state_prior: ArrayLike | None = None,
        phis: ArrayLike = _PHIS,
        phi_prior: ArrayLike | None = None,
        alpha: float = 4.0,
        alpha2: float | None = None,
        lambda_: float = 1.0,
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

    def L0(self, utterance: str | None = None) -> Table:
        """L0(s | u) ∝ lexicon(u, s) P(s)."""
        axes: NamedAxes = {"utterance": self.utterances, "state": self.states}
        return Table("L0", axes, np.exp(self._log_l0()), ("utterance",)).at(utterance=utterance)

    def S1(self, state: float | None = None, phi: float | None = None) -> Table:
        """S1(u | s, φ) ∝ exp(α (φ log L0(s | u) + (1 − φ) λ E_L0[s] − cost(u)))."""
        phis = self._phis_asked(phi)
        axes: NamedAxes = {"state": self.states, "phi": phis, "utterance": self.utterances}
        p = np.exp(np.moveaxis(self._log_s1(np.array(phis)), 0, -1))
        return Table("S1", axes, p, ("state", "phi")).at(state=state, phi=phi)

    def L1(self, utterance: str | None = None) -> Table:
        """L1(s, φ | u) ∝ S1(u | s, φ) P(s) P(φ)."""
        joint = pragmatic_listener(self._log_s1(self._phi_values), self._log_prior(), axis=(1, 2))
        axes: NamedAxes = {"utterance": self.utterances, "state": self.states, "phi": self.phis}
        return Table("L1", axes, np.exp(joint), ("utterance",)).at(utterance=utterance)

    def S2_two_utility(self, phi: float, state: float | None = None) -> Table:
        """S2(u | s, φ) ∝ exp(α (φ log L1(s | u) + (1 − φ) λ E_L1[s] − cost(u))).

        S1's own trade-off one level up, with no wish to be seen in any light.
        """
        phi = checks.number("phi", phi, 0, 1)
        return self._s2(Omega(phi, (1 - phi) * self.lambda_, 0.0), 0, self.alpha).at(state=state)

    def _log_s1(self, phis: Array) -> Array:
        return speaker(self._s1_utility(self._informativity(), phis), self.alpha, axis=0)

    def _l1_bayes_factors(self, shown: int) -> tuple[Array, Array]:
        if quick := fused.l1_bayes_factors(self, shown):
            return quick
        joint = bayes_factor(self._log_s1(self._phi_values), self._log_prior(), axis=(1, 2))
        by_state, by_phi = self._by_state_and_by_phi(joint)
        return by_state, by_phi[shown]
