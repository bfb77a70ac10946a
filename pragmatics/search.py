"""The search for the most likely politeness parameters: phi on its grid, the rest by gradient."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from pragmatics.core import Array
from pragmatics.likelihood import Likelihood, retuned
from pragmatics.politeness import Politeness
from pragmatics.rating import Omega

ALPHA_BOUNDS = (0.05, 100.0)
# A weight of exactly 0 would switch off the zeros of a lexicon, and break the gradient there.
_OMEGA_BOUNDS = (1e-9, 100.0)
_COST_BOUNDS = (-50.0, 50.0)
_LOG_ODDS_BOUNDS = (-12.0, 12.0)
# The likelihood is far flatter along one meaning than along a weight; this evens them out.
_LOG_ODDS_STRIDE = 16.0
_ALPHA_STARTS = (1.5, 10.0)
_NOTICEABLE_GAIN = 1e-3


class Judgements(NamedTuple):
    """Counts of people on whether an utterance is true of a state, as [utterance, state]."""

    yes: Array
    no: Array


@dataclass(frozen=True)
class Point:
    model: Politeness
    omega: Array  # [goal, utility]
    shown: list[int]  # each goal's index into the model's phis
    log_likelihood: float


class Search:
    def __init__(
        self,
        model: Politeness,
        counts: Array,
        utilities: Collection[str],
        fixed: Collection[str],
        judgements: Judgements | None,
        normalise_omega: bool,
    ) -> None:
        self._normalises = normalise_omega
        self._model, self._counts, self._judgements = model, counts, judgements
        self._presents = "pres" in utilities
        self._fits_alpha = "alpha" not in fixed
        self._omega_bounds = [_OMEGA_BOUNDS if u in utilities else (0, 0) for u in Omega._fields]
        self._cost_groups = _cost_groups(model.costs)[:, : 0 if "costs" in fixed else None]
        self._meanings = model.lexicon.size if judgements else 0
        self._shared = self._fits_alpha + self._cost_groups.shape[1] + self._meanings
        per_goal = len(set(utilities)) - normalise_omega + self._presents
        self.parameters = per_goal * len(counts) + self._shared
        self.responses = float(counts.sum() + np.sum(judgements or 0))

    def run(self) -> Point:
        starts = [self._model]
        if self._fits_alpha:
            alphas = dict.fromkeys(
                [float(np.clip(self._model.alpha, *ALPHA_BOUNDS)), *_ALPHA_STARTS]
            )
            starts = [retuned(self._model, alpha=alpha, alpha2=alpha) for alpha in alphas]
        if self._judgements:
            # A lexicon with zeros, or none worth the name, must not decide where the climb ends.
            yes, no = self._judgements
            smoothed = (yes + 1) / (yes + no + 2)
            given = np.clip(self._model.lexicon, 1e-4, 1 - 1e-4)
            lexicons = np.unique([given, smoothed], axis=0)
            starts = [retuned(start, lexicon=lexicon) for start in starts for lexicon in lexicons]
        points = [self._best_shared(self._best_phis(start)) for start in starts]
        tried = [point.shown for point in points]
        return max((self._climb(p, tried) for p in sorted(points, key=_height)[::-1]), key=_height)

    def _climb(self, best: Point, tried: list[list[int]]) -> Point:
        # A better phi may pay off only once the shared parameters have followed it.
        while self._presents and self._shared:
            moves = [move for move in self._moves(best) if move.shown not in tried]
            tried += [move.shown for move in moves]
            rival = max(map(self._best_shared, moves), key=_height, default=best)
            if not rival.log_likelihood > best.log_likelihood + _NOTICEABLE_GAIN:
                break
            best = rival
        return best

    def _moves(self, point: Point) -> list[Point]:
        """The best phis for this L1; then one goal's phi, or all, a step up or down the grid."""
        order = np.argsort(self._model.phis)
        ranks = np.argsort(order)[point.shown]
        steps = np.vstack([np.eye(len(ranks), dtype=int), np.ones_like(ranks)])
        near = np.unique(np.clip([*(ranks + steps), *(ranks - steps)], 0, len(order) - 1), axis=0)
        return [
            self._best_phis(point.model),
            *(replace(point, shown=s) for s in order[near].tolist()),
        ]

    def _best_phis(self, model: Politeness) -> Point:
        """With L1 held still, fit omega for every goal at every phi. Each has one maximum."""
        tried = len(model.phis) if self._presents else 1
        shown = list(range(tried)) * len(self._counts)
        counts = np.repeat(self._counts, tried, axis=0)
        likelihood = Likelihood(model)

        def objective(x: Array) -> tuple[float, Array]:
            totals, gradient = likelihood.by_omega(self._omega(x), shown, counts)
            return float(totals.sum()), self._by_weights(x, gradient)

        start = np.full(3 * len(shown), 0.3)
        omega = self._omega(self._maximise(objective, start, self._omega_bounds * len(shown)))
        totals = likelihood.by_omega(omega, shown, counts)[0].reshape(-1, tried)
        best = totals.argmax(axis=1)
        omega = omega.reshape(-1, tried, 3)[np.arange(len(best)), best]
        return Point(model, omega, best.tolist(), float(totals.max(axis=1).sum()))

    def _best_shared(self, point: Point) -> Point:
        """With the phis held still, fit omega, log alpha, the costs and the lexicon's log odds."""
        start, groups = point.model, self._cost_groups.shape[1]
        cuts = np.cumsum([point.omega.size, self._fits_alpha, groups])

        def unpack(x: Array) -> tuple[Politeness, Array]:
            omega, log_alpha, cost_shifts, log_odds = np.split(x, cuts)
            changes: dict[str, float | Array] = {
                "costs": start.costs + self._cost_groups @ cost_shifts
            }
            if self._fits_alpha:
                changes["alpha"] = changes["alpha2"] = math.exp(log_alpha[0])
            if self._judgements:
                changes["lexicon"] = 1 / (1 + np.exp(-log_odds.reshape(start.lexicon.shape)))
            return retuned(start, **changes), self._omega(omega)

        def objective(x: Array) -> tuple[float, Array]:
            model, omega = unpack(x)
            total, by = Likelihood(model).by_everything(omega, point.shown, self._counts)
            by_log_alpha = np.full(int(self._fits_alpha), by.alpha * model.alpha)
            by_weights = self._by_weights(x[: cuts[0]], by.omega)
            parts = [by_weights, by_log_alpha, by.costs @ self._cost_groups]
            if self._judgements:
                (yes, no), p = self._judgements, model.lexicon
                total += float((yes * np.log(p) + no * np.log1p(-p)).sum())
                parts.append(((by.log_lexicon + yes) * (1 - p) - no * p).ravel())
            return total, np.concatenate(parts)

        values = point.omega.ravel().tolist()
        bounds = self._omega_bounds * len(self._counts)
        if self._fits_alpha:
            values.append(math.log(start.alpha))
            bounds.append((math.log(ALPHA_BOUNDS[0]), math.log(ALPHA_BOUNDS[1])))
        values += [0.0] * groups
        bounds += [_COST_BOUNDS] * groups + [_LOG_ODDS_BOUNDS] * self._meanings
        if self._judgements:
            values += np.log(start.lexicon / (1 - start.lexicon)).ravel().tolist()
        strides = np.ones(len(values))
        strides[cuts[-1] :] = _LOG_ODDS_STRIDE
        x = self._maximise(objective, np.array(values), bounds, strides)
        return Point(*unpack(x), point.shown, objective(x)[0])

    def _omega(self, weights: Array) -> Array:
        rows = weights.reshape(-1, 3)
        return rows / rows.sum(axis=1, keepdims=True) if self._normalises else rows

    def _by_weights(self, weights: Array, by_omega: Array) -> Array:
        """Carry a gradient back through `_omega`."""
        if self._normalises:
            along = (by_omega * self._omega(weights)).sum(axis=1, keepdims=True)
            by_omega = (by_omega - along) / weights.reshape(-1, 3).sum(axis=1, keepdims=True)
        return by_omega.ravel()

    def _maximise(
        self,
        objective: Callable[[Array], tuple[float, Array]],
        start: Array,
        bounds: list[tuple[float, float]],
        strides: Array | float = 1.0,
    ) -> Array:
        from scipy.optimize import Bounds, minimize

        low, high = np.transpose(bounds)
        x, free = np.clip(start, low, high), low < high

        def loss(values: Array) -> tuple[float, Array]:
            # Its curvature probes can step just outside the bounds.
            x[free] = np.clip(values, low[free], high[free])
            value, gradient = objective(x)
            return -value / self.responses, -gradient[free] / self.responses

        # Truncated Newton uses no BLAS. L-BFGS-B wakes its thread pool on every step, which makes
        # the same fit several times slower on a busy machine.
        # The offset is not optional: given a scale alone, results vary from run to run.
        options: Any = {"scale": np.full(len(x), strides)[free], "offset": np.zeros(free.sum())}
        options |= {"ftol": 1e-12, "gtol": 1e-7, "maxfun": 2000}
        x[free] = minimize(
            loss,
            x[free],
            jac=True,
            method="TNC",
            bounds=Bounds(low[free], high[free]),
            options=options,
        ).x
        return x


def _height(point: Point) -> float:
    return point.log_likelihood


def _cost_groups(costs: Array) -> Array:
    """[utterance, group] membership. Only differences matter, so the cheapest group stays put."""
    levels = np.unique(costs)
    groups = np.eye(len(costs)) if len(levels) == 1 else costs[:, None] == levels
    return np.asarray(groups[:, 1:], dtype=np.float64)
