"""Fit the politeness model's omega, phi, alpha and costs to counts of people's choices."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from pragmatics import checks
from pragmatics.core import Array
from pragmatics.errors import PragmaticsError
from pragmatics.likelihood import Likelihood, retuned
from pragmatics.measures import pearson
from pragmatics.politeness import Politeness
from pragmatics.rating import Lexicon, Omega
from pragmatics.search import ALPHA_BOUNDS, Judgements, Search
from pragmatics.table import NamedAxes, Table, position

UTILITIES = Omega._fields
# The full model, then its six ablations.
VARIANTS = tuple(kept for n in (3, 2, 1) for kept in combinations(UTILITIES, n))

_MAX_CELLS = 20_000
_MAX_GOALS = 12


@dataclass(frozen=True, repr=False)
class Fit:
    """A fitted speaker. `phi` is empty when the presentational utility was left out."""

    model: Politeness
    utilities: tuple[str, ...]
    omega: Mapping[str, Omega]
    phi: Mapping[str, float]
    observed: Table
    predicted: Table
    log_likelihood: float
    parameters: int
    responses: float

    @property
    def r2(self) -> float:
        """The squared correlation of predicted and observed shares, over the cells with data."""
        asked = self.observed.values.any(axis=-1)
        shares = (table.values[asked].ravel() for table in (self.predicted, self.observed))
        return float(pearson(*shares)) ** 2

    @property
    def bic(self) -> float:
        return self.parameters * math.log(self.responses) - 2 * self.log_likelihood

    def __repr__(self) -> str:
        columns = [*UTILITIES, "phi"] if self.phi else list(UTILITIES)
        rows = [[*self.omega[goal], self.phi.get(goal, 0)][: len(columns)] for goal in self.omega]
        weights = Table("Omega", {"goal": list(self.omega), "weight": columns}, np.array(rows))
        costs = Table("Costs", {"utterance": self.model.utterances}, self.model.costs)
        return (
            f"{weights}\n\n{costs}\n\nalpha {self.model.alpha:.3f}, r² {self.r2:.4f}, "
            f"log likelihood {self.log_likelihood:.1f}, BIC {self.bic:.1f} "
            f"({self.parameters} parameters, {self.responses:,.0f} responses)"
        )


def fit(
    model: Politeness,
    counts: Mapping[str, ArrayLike],
    *,
    utilities: Collection[str] = UTILITIES,
    fixed: Collection[str] = (),
    judgements: tuple[Lexicon, Lexicon] | None = None,
    normalise_omega: bool = True,
) -> Fit:
    """Maximum likelihood for S2, from `counts[goal][state][utterance]`.

    Each goal gets its own omega, over the `utilities` kept, and its own phi from the model's
    grid. Alpha (one for both speakers) and the costs are shared, and stay at the model's values
    if named in `fixed`. Utterances that start with the same cost keep sharing one; if all start
    alike, each gets its own. Each omega sums to 1, as in the paper, unless
    `normalise_omega` is off.

    `judgements` is how many people said yes, and how many no, to each utterance being true of
    each state. With it the lexicon is fitted too, to both sets of counts at once.
    """
    goals = checks.labels("counts", list(counts))
    axes: NamedAxes = {"goal": goals, "state": model.states, "utterance": model.utterances}
    check_size(model, len(goals))
    chosen = checks.array("counts", dict(counts), axes, low=0)
    totals = chosen.sum(axis=-1, keepdims=True)
    for goal in np.flatnonzero(~chosen.any(axis=(1, 2))):
        raise PragmaticsError(f"The goal {goals[goal]!r} has no choices. Leave it out.")
    for name in checks.labels("utilities", list(utilities)):
        position("utility", name, UTILITIES)
    for name in fixed:
        position("parameter to fix", name, ("alpha", "costs"))
    if "alpha" in fixed:
        checks.number("A fixed alpha", model.alpha, *ALPHA_BOUNDS)
        checks.number("A fixed alpha2", model.alpha2, *ALPHA_BOUNDS)
    if "inf" in utilities and judgements is None:
        _refuse_impossible_choices(model, chosen)

    search = Search(model, chosen, utilities, fixed, _checked(model, judgements), normalise_omega)
    best = search.run()
    predicted = np.exp(Likelihood(best.model).log_s2(best.omega, best.shown))
    phis = [model.phis[index] for index in best.shown]
    return Fit(
        model=best.model,
        utilities=tuple(name for name in UTILITIES if name in utilities),
        omega={goal: Omega(*row) for goal, row in zip(goals, best.omega.tolist(), strict=True)},
        phi=dict(zip(goals, phis, strict=True)) if "pres" in utilities else {},
        observed=Table("People", axes, chosen / np.where(totals > 0, totals, 1), ("goal", "state")),
        predicted=Table("S2", axes, predicted, ("goal", "state")),
        log_likelihood=best.log_likelihood,
        parameters=search.parameters,
        responses=search.responses,
    )


def check_size(model: Politeness, goals: int) -> None:
    """Refuse a fit that would run for many minutes."""
    if goals > _MAX_GOALS:
        raise PragmaticsError(
            f"Too large: {goals} goals, and a fit takes {_MAX_GOALS}. Split them."
        )
    checks.size(
        _MAX_CELLS,
        goals=goals,
        states=len(model.states),
        utterances=len(model.utterances),
        phis=len(model.phis),
    )


def _checked(model: Politeness, judgements: tuple[Lexicon, Lexicon] | None) -> Judgements | None:
    if judgements is None:
        return None
    axes: NamedAxes = {"utterance": model.utterances, "state": model.states}
    yes, no = judgements
    return Judgements(checks.array("yes", yes, axes, low=0), checks.array("no", no, axes, low=0))


def _refuse_impossible_choices(model: Politeness, counts: Array) -> None:
    ruled_out = Likelihood(retuned(model, alpha=1.0)).informative == -np.inf
    for state, utterance in np.argwhere(ruled_out & counts.any(axis=0)):
        raise PragmaticsError(
            f"People said {model.utterances[utterance]!r} in state {model.states[state]!r}, "
            "which the model rules out. Raise that entry of the lexicon above 0, or add 0 to phis."
        )
