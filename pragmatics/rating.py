"""What the politeness and teasing models share: talk about a rating, from mixed motives."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pragmatics import checks
from pragmatics.core import (
    Array,
    bayes_factor,
    expectation,
    literal_listener,
    log,
    marginal,
    speaker,
    weigh,
)
from pragmatics.errors import PragmaticsError
from pragmatics.table import NamedAxes, Table, position

Lexicon = ArrayLike | dict[str, Sequence[float]]
Costs = ArrayLike | dict[str, float]
Weights = Sequence[float] | dict[str, float]


class Omega(NamedTuple):
    """S2's weights on being informative, being kind, and being seen to have the right phi."""

    inf: float
    soc: float
    pres: float


class RatingModel(ABC):
    """A speaker weighs informing (phi) against the listener's feelings (1 - phi).

    `lexicon[u][s]` is the probability that utterance u is literally true of state s. States are
    numbers, and double as the value that the listener puts on them. Priors are weights, uniform
    by default. S2 is as sharp as S1 unless `alpha2` says otherwise.
    """

    def __init__(
        self,
        utterances: Sequence[str],
        states: ArrayLike,
        lexicon: Lexicon,
        *,
        costs: Costs | None,
        state_prior: ArrayLike | None,
        phis: ArrayLike,
        phi_prior: ArrayLike | None,
        alpha: float,
        alpha2: float | None,
        lambda_: float,
    ) -> None:
        self.utterances = checks.labels("utterances", utterances)
        self.states, self._state_values = checks.grid("states", states)
        self.phis, self._phi_values = checks.grid("phis", phis, 0, 1)
        checks.size(utterances=len(self.utterances), states=len(self.states), phis=len(self.phis))
        utterance, state = {"utterance": self.utterances}, {"state": self.states}
        self.lexicon = checks.array("lexicon", lexicon, utterance | state, 0, 1)
        if costs is None or isinstance(costs, dict):
            costs = dict.fromkeys(self.utterances, 0.0) | (costs or {})
        self.costs = checks.array("costs", costs, utterance)
        self.state_prior = checks.distribution("state_prior", state_prior, state)
        self.phi_prior = checks.distribution("phi_prior", phi_prior, {"phi": self.phis})
        self.alpha = checks.number("alpha", alpha, 0, math.inf)
        self.alpha2 = self.alpha if alpha2 is None else checks.number("alpha2", alpha2, 0, math.inf)
        self.lambda_ = checks.number("lambda", lambda_)

    def S2(self, omega: Weights, phi: float | None = None, state: float | None = None) -> Table:
        """S2(u | s) ∝ exp(α₂ (ω_inf log L1(s|u) + ω_soc E_L1[s] + ω_pres log L1(φ|u) − cost(u))).

        `phi` is the mix of motives that the speaker wants to be seen to have, and is one of
        `phis`. `omega` is used as given, not normalised.
        """
        weights = _weights(omega)
        if phi is None and weights.pres:
            raise PragmaticsError("A presentational weight needs the phi to present. Give phi.")
        shown = 0 if phi is None else position("phi", phi, self.phis)
        return self._s2(weights, shown, self.alpha2).at(state=state)

    def _s2(self, omega: Omega, shown: int, alpha: float) -> Table:
        informative, presentational = self._l1_bayes_factors(shown)
        # Only a state with no prior weight can reach the cap, and its term is 0 anyway.
        lift = np.exp(np.minimum(informative, 700.0))
        social = (self.state_prior * self._state_values).dot(lift)
        utility = weigh(omega.inf, informative) + (
            omega.soc * social + weigh(omega.pres, presentational) - self.costs
        )
        axes: NamedAxes = {"state": self.states, "utterance": self.utterances}
        return Table("S2", axes, np.exp(speaker(utility, alpha, axis=-1)), ("state",))

    @abstractmethod
    def _l1_bayes_factors(self, shown: int) -> tuple[Array, Array]:
        """log L1(s|u) / P(s) as [state, utterance], and log L1(φ|u) / P(φ) at one phi."""

    def _by_state_and_by_phi(self, joint: Array) -> tuple[Array, Array]:
        """Those two, at every phi, from log L1(s, φ | u) / P(s, φ) as [utterance, state, phi]."""
        return (
            marginal(joint + log(self.phi_prior), over=2).T,
            marginal(joint + log(self.state_prior)[:, None], over=1).T,
        )

    def _log_prior(self) -> Array:
        return log(self.state_prior)[:, None] + log(self.phi_prior)

    def _log_meaning(self) -> Array:
        # An utterance that is true of no possible state is equally untrue of them all, so in the
        # limit it leaves the listener with their prior.
        return log(np.where((self.lexicon @ self.state_prior > 0)[:, None], self.lexicon, 1.0))

    def _log_l0(self) -> Array:
        return literal_listener(self._log_meaning(), log(self.state_prior))

    def _informativity(self, log_belief: Array | None = None) -> Array:
        """log L0(answer | u) as [utterance, answer], up to a constant for each answer.

        The answer is the state, unless L0's belief about something else is given.
        """
        meaning, prior = self._log_meaning(), log(self.state_prior)
        if log_belief is None:
            log_belief = bayes_factor(meaning, prior)
        # Where no utterance is true, let every meaning shrink to 0 together: what remains of
        # L0 = meaning · prior / evidence is 1 / evidence.
        unsayable = (log_belief == -np.inf).all(axis=0)
        return np.where(unsayable, -log(np.exp(meaning) @ self.state_prior)[:, None], log_belief)

    def _s1_utility(self, informativity: Array, phis: Array) -> Array:
        """φ log L0(answer | u) + (1 − φ) λ E_L0[s] − cost(u), as [utterance, answer, phi]."""
        social = self.lambda_ * expectation(self._log_l0(), self._state_values)
        return (
            weigh(phis, informativity[..., None])
            + (1 - phis) * social[:, None, None]
            - self.costs[:, None, None]
        )

    def _phis_asked(self, phi: float | None) -> tuple[float, ...]:
        """S1 is defined at any phi, on the listener's grid or off it."""
        return self.phis if phi is None else (checks.number("phi", phi, 0, 1),)


def _weights(omega: Weights) -> Omega:
    try:
        inf, soc, pres = Omega(**omega) if isinstance(omega, dict) else omega
    except (TypeError, ValueError) as error:
        raise PragmaticsError(f"omega is {omega!r}. Give three weights: inf, soc, pres.") from error
    return Omega(
        checks.number("omega's informational weight", inf, low=0),
        checks.number("omega's social weight", soc),
        checks.number("omega's presentational weight", pres, low=0),
    )
