"""Fits the listener to the shipped reader, and rewrites agent/listening/constants.json.

python -m benchmarks.listener_fit DATA_DIR

It sees only the tuning situations, the reader's dev examples and zhao2025's dev scenario.
"""

import argparse
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from agent.listening import hedges, jabs
from agent.listening.constants import FILE, Constants
from agent.listening.cues import cues, logistic, manner
from benchmarks.implied import human_replies
from benchmarks.listener_cases import Case, load, openers
from persona.rapport import STRANGER
from reading import Reader


class Prior(NamedTuple):
    """A normal distribution, cut off at `low` and `high`."""

    mean: float
    spread: float
    low: float | None = None
    high: float | None = None


Priors = Mapping[str, Mapping[str, Prior]]


def up(mean: float, spread: float = 0.4) -> Prior:
    return Prior(mean, spread, low=0)


def down(mean: float, spread: float = 0.4) -> Prior:
    return Prior(mean, spread, high=0)


# The signs are what keep harsher words and a colder history from ever raising P(banter).
JABS: Priors = {
    "harsh": {
        "bias": Prior(-1, 1),
        "hostility": up(0.8),
        "warmth": down(-0.8),
        "tease": down(-0.2, 0.2),
        "amusement": down(-0.1, 0.2),
    },
    "plain": {
        "bias": Prior(-1.5, 1),
        "tease": down(-0.8),
        "sarcasm": down(-0.1, 0.2),
        "mistake": up(0.1, 0.2),
    },
    "playful": {"bias": Prior(-1.5, 1), "warmth": up(1.5), "amusement": up(0.3, 0.2)},
    "friendly": {
        "bias": Prior(0, 0.5),
        "warmth": up(2.5),
        "valence": up(1.0),
        "amusement": up(0.2, 0.2),
        "affection": up(0.2, 0.2),
    },
    "cold": {"bias": Prior(-2, 0.5), "warmth": down(-2), "hostility": up(0.2, 0.2)},
    "speaker": {
        "fondness": Prior(0, 1),
        "fondness_by_warmth": Prior(6, 2, 0, 10),
        "hostility": Prior(-1.5, 0.3, -2, 0),
        "hostility_by_coldness": Prior(2, 0.5, 0, 2.5),
        "meanness": up(1.5, 0.5),
    },
}
FAULT = {
    "bias": Prior(0, 3),
    "feedback": up(0.5),
    "negative": up(0.5),
    "tease": up(0.5),
    "hostility": up(0.3),
    "sarcasm": up(0, 0.2),
    "warmth": down(0),
    "affection": down(0, 0.2),
}
POLITENESS = {
    "candour_informing": Prior(0.75, 0.1, 0.5, 0.9),
    "candour_pleasing": Prior(0.35, 0.1, 0.1, 0.5),
    "reasoning": up(0.4, 0.15),
    "usage": up(0.8, 0.3),
}
# Credit for hearing abuse, a complaint and banter. An insult heard as a complaint is half right.
_CREDIT = {"insult": (1, 0.5, 0), "complaint": (0, 1, 0), "banter": (0, 0, 1)}
# Jabs are far rarer in life than in the cases.
_WEIGHT = {"complaint": 3, "missed": 3, "none": 3}
_NOISE = 0.02
_STATE_VARIANCE = 0.5


def fit(priors: Priors, log_likelihood: Callable[[Constants], float]) -> Constants:
    """The most probable constants."""
    flat = [prior for group in priors.values() for prior in group.values()]
    means, spreads = np.array([prior[:2] for prior in flat]).T

    def named(values: Sequence[float]) -> Constants:
        each = iter(values)
        return {group: {name: next(each) for name in names} for group, names in priors.items()}

    def loss(values: np.ndarray) -> float:
        strain = (((values - means) / spreads) ** 2).sum() / 2
        return float(strain - log_likelihood(named(values.tolist())))

    best = minimize(loss, means, method="L-BFGS-B", bounds=[p[2:] for p in flat], tol=1e-4)
    return named(best.x.round(3).tolist())


def fit_jabs(cases: Sequence[Case]) -> Constants:
    found = [
        ([cues(r) for r in case.readings[::2]], jabs.Slip.shown_by(*case.readings[-3:]), case.label)
        for case in cases
        if case.label in _CREDIT
    ]

    def log_likelihood(constants: Constants) -> float:
        total = 0.0
        for (*earlier, last), slip, label in found:
            rapport = STRANGER.warmth, STRANGER.phi
            for each in earlier:
                rapport = jabs.learn(manner(each, constants), *rapport)
            taken = jabs.take(manner(last, constants), slip, *rapport, constants)
            total += _WEIGHT.get(label, 1) * np.log(_NOISE + taken.warmth @ _CREDIT[label])
        return total

    return fit(JABS, log_likelihood)


def fit_fault(cases: Sequence[Case]) -> Constants:
    found = [(cues(case.readings[-1]), case.label) for case in cases]

    def log_likelihood(constants: Constants) -> float:
        total = 0.0
        for each, label in found:
            p = logistic(constants["fault"], each)
            right = 1 - p if label in ("none", "missed") else p
            total += _WEIGHT.get(label, 1) * np.log(_NOISE + right)
        return total

    return fit({"fault": FAULT}, log_likelihood)


def fit_reaction(cases: Sequence[Case], implied: Constants) -> Constants:
    """How far a lukewarm reaction leans toward a miss. Praise that reads as a hedge limits it."""
    hedged = [
        (case.readings[-1], case.label == "missed")
        for case in cases
        if case.label in ("missed", "none") and hedges.hedges(case.readings[-1])
    ]

    def log_likelihood(constants: Constants) -> float:
        total = 0.0
        for reading, missed in hedged:
            bad = hedges.meant(reading, STRANGER.understatement, {**implied, **constants})[:2].sum()
            total += np.log(_NOISE + (bad if missed else 1 - bad))
        return total

    return fit({"reaction": {"bad": Prior(1, 0.4, 0, 2)}}, log_likelihood)


def fit_implied(reader: Reader, data_dir: Path) -> Constants:
    replies = human_replies(data_dir, "dev")
    readings = reader.read([row["text"] for row in replies])
    states = np.array([row["state"] for row in replies])

    def log_likelihood(constants: Constants) -> float:
        errors = hedges.implied(readings, constants["implied"]) - states
        return float(-(errors**2).sum() / (2 * _STATE_VARIANCE))

    return fit({"implied": POLITENESS}, log_likelihood)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.listener_fit", description=__doc__)
    parser.add_argument("data_dir", type=Path, help="the public data sets (see docs/reader.md)")
    data_dir = parser.parse_args().data_dir
    reader = Reader()
    cases = load(reader, "teasing", "tuning") + load(reader, "reactions", "tuning")
    cases += openers(reader, "dev")
    implied = fit_implied(reader, data_dir)
    fits = fit_fault(cases), fit_jabs(cases), implied, fit_reaction(cases, implied)
    text = json.dumps({name: group for each in fits for name, group in each.items()}, indent=2)
    FILE.write_text(text + "\n")
    print(text)


if __name__ == "__main__":
    main()
