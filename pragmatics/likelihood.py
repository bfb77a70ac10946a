"""The likelihood of people's choices under the politeness model's S2, and its gradient."""

import copy
from dataclasses import dataclass

import numpy as np

from pragmatics.core import Array, bayes_factor, expectation, finite, log, normalise, speaker, weigh
from pragmatics.politeness import Politeness


@dataclass(frozen=True)
class Gradient:
    omega: Array  # [condition, utility]
    alpha: float  # with alpha2 tied to alpha
    costs: Array
    log_lexicon: Array


def retuned(model: Politeness, **parameters: float | Array) -> Politeness:
    """A copy with these attributes changed, unchecked: the optimiser keeps them in bounds."""
    changed = copy.copy(model)
    vars(changed).update(parameters)
    return changed


class Likelihood:
    """One model's L1, kept with the steps that led to it so that gradients can flow back.

    A condition is a row of `omega`, an index into the model's phis in `shown`, and a table of
    `counts` as [state, utterance].
    """

    def __init__(self, model: Politeness) -> None:
        self._model = model
        self._s1_utility = model._s1_utility(model._informativity(), model._phi_values)
        self._s1 = speaker(self._s1_utility, model.alpha, axis=0)
        self._l1 = bayes_factor(self._s1, model._log_prior(), axis=(1, 2))
        self.informative, self._presentational = model._by_state_and_by_phi(self._l1)
        self._belief = self.informative + log(model.state_prior)[:, None]
        self._social = expectation(self._belief, model._state_values[:, None], axis=0)

    def log_s2(self, omega: Array, shown: list[int]) -> Array:
        """[condition, state, utterance]"""
        return speaker(self._s2_utility(omega, shown), self._model.alpha2, axis=-1)

    def by_omega(self, omega: Array, shown: list[int], counts: Array) -> tuple[Array, Array]:
        """Each condition's log likelihood, and its gradient by that condition's omega."""
        s2 = self.log_s2(omega, shown)
        pull = self._model.alpha2 * _surplus(counts, s2)
        return weigh(counts, s2).sum(axis=(1, 2)), self._d_omega(pull, shown)

    def by_everything(
        self, omega: Array, shown: list[int], counts: Array
    ) -> tuple[float, Gradient]:
        """The total log likelihood and its gradient, by the chain rule from S2 back to S1."""
        model = self._model
        s2_utility = self._s2_utility(omega, shown)
        s2 = speaker(s2_utility, model.alpha2, axis=-1)
        surplus = _surplus(counts, s2)
        pull = model.alpha2 * surplus

        d_informative, d_social = np.einsum("ck,csu->ksu", omega[:, :2], pull)
        d_informative += d_social.sum(0) * model._state_values[:, None] * np.exp(self._belief)
        d_presentational = np.zeros_like(self._presentational)
        np.add.at(d_presentational, shown, omega[:, 2:] * pull.sum(axis=1))

        phi_given_state = np.exp(normalise(self._l1 + log(model.phi_prior), axis=2))
        state_given_phi = np.exp(normalise(self._l1 + log(model.state_prior)[:, None], axis=1))
        d_l1 = (
            d_informative.T[:, :, None] * phi_given_state
            + d_presentational.T[:, None, :] * state_given_phi
        )
        d_s1 = d_l1 - d_l1.sum(axis=(1, 2), keepdims=True) * np.exp(self._l1 + model._log_prior())
        d_logits = d_s1 - d_s1.sum(axis=0) * np.exp(self._s1)

        d_alpha = weigh(surplus, s2_utility).sum()
        d_alpha += weigh(d_logits, self._s1_utility).sum()
        d_costs = -pull.sum(axis=(0, 1)) - model.alpha * d_logits.sum(axis=(1, 2))
        d_lexicon = self._d_log_lexicon(model.alpha * d_logits)
        gradient = Gradient(self._d_omega(pull, shown), float(d_alpha), d_costs, d_lexicon)
        return float(weigh(counts, s2).sum()), gradient

    def _d_omega(self, pull: Array, shown: list[int]) -> Array:
        terms = (finite(term) for term in self._terms(shown))
        return np.stack([(pull * term).sum(axis=(1, 2)) for term in terms], axis=-1)

    def _d_log_lexicon(self, d_s1_utility: Array) -> Array:
        model = self._model
        l0, values = np.exp(model._log_l0()), model._state_values
        d_informativity = d_s1_utility @ model._phi_values
        d_social = model.lambda_ * (d_s1_utility @ (1 - model._phi_values)).sum(1, keepdims=True)
        through_l0 = d_social * (values - (l0 @ values)[:, None]) - d_informativity.sum(1)[:, None]
        return np.asarray(d_informativity + l0 * through_l0)

    def _terms(self, shown: list[int]) -> tuple[Array, Array, Array]:
        return self.informative, self._social, self._presentational[shown, None]

    def _s2_utility(self, omega: Array, shown: list[int]) -> Array:
        inf, soc, pres = map(weigh, omega.T[..., None, None], self._terms(shown))
        return inf + soc + pres - self._model.costs


def _surplus(counts: Array, log_s2: Array) -> Array:
    """Observed minus expected counts: the gradient of a softmax's log likelihood by its logits."""
    return np.asarray(counts - counts.sum(axis=-1, keepdims=True) * np.exp(log_s2))
