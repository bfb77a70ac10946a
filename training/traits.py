"""Fits style and the Big Five, and finds out how far each can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from persona.state.traits import BIG_FIVE_FEWEST
from persona.state.weights import Array, apply
from training.public import PublicData
from training.user_state_texts import lines_of

_SURVEY = (
    "openness-to-experiences", "conscientiousness", "extraversion", "agreeableness",
    "emotional-stability",
)  # fmt: skip
_FOLDS = 10
_PENALTIES = np.logspace(-2, 2, 9)


@dataclass(frozen=True)
class Camper:
    """A person in CaSiNo, with everything that they wrote."""

    texts: list[str]
    big_five: Array


def campers(data: PublicData) -> list[Camper]:
    people: dict[int, Camper] = {}
    for part in ("train", "dev", "test"):
        for row in data.rows(f"casino/{part}"):
            for side, speaker in row["speakers"].items():
                scores = (np.array([speaker["big5"][name] for name in _SURVEY]) - 1) / 6
                scores[-1] = 1 - scores[-1]
                person = people.setdefault(speaker["person"], Camper([], scores))
                person.texts.extend(text for who, text in row["turns"] if who == side)
    return [each for each in people.values() if len(each.texts) >= BIG_FIVE_FEWEST]


def style_examples() -> tuple[list[str], Array]:
    """Texts, and the logits of their formality and directness."""
    lines = lines_of("traits_examples.txt")
    grades = np.array([[int(line[0]), int(line[1])] for line in lines])
    return [line[3:] for line in lines], logit(0.1 + 0.2 * grades)


def projection(rows: Array, embedding: int, components: int) -> Array:
    """A head that standardises the named columns, and cuts the embedding to a few components."""
    named, mean = rows.shape[1] - embedding, rows.mean(0)
    variances, axes = np.linalg.eigh(np.cov(rows[:, named:], rowvar=False))
    matrix = np.zeros((rows.shape[1], named + components))
    matrix[:named, :named] = np.diag(1 / np.maximum(rows[:, :named].std(0), 0.05))
    matrix[named:, named:] = axes[:, -components:] / np.sqrt(variances[-components:])
    return np.vstack([matrix, -mean @ matrix])


def ridge(inputs: Array, targets: Array) -> Array:
    """A head. Each target has the penalty with the least leave-one-out error."""
    mean, level, count = inputs.mean(0), targets.mean(0), len(inputs)
    left, sizes, right = np.linalg.svd(inputs - mean, full_matrices=False)
    rotated = left.T @ (targets - level)
    matrices, errors = [], []
    for penalty in _PENALTIES * count:
        gain = sizes / (sizes**2 + penalty)
        matrices.append(right.T @ (gain[:, None] * rotated))
        misses = targets - level - (inputs - mean) @ matrices[-1]
        leverage = left**2 @ (gain * sizes) + 1 / count
        errors.append(np.mean((misses / (1 - leverage[:, None])) ** 2, axis=0))
    matrix = np.column_stack(
        [matrices[best][:, at] for at, best in enumerate(np.argmin(errors, 0))]
    )
    return np.vstack([matrix, level - mean @ matrix])


def standard_ridge(inputs: Array, targets: Array) -> Array:
    """The same, whatever the scale of each input."""
    scale = np.maximum(inputs.std(0), 0.01)
    return ridge(inputs / scale, targets) / np.append(scale, 1)[:, None]


def unseen(inputs: Array, targets: Array) -> tuple[Array, Array]:
    """For each row, the estimate and the mean that come from the other folds alone."""
    estimates, means = np.empty_like(targets), np.empty_like(targets)
    folds = np.random.default_rng(0).permutation(len(inputs)) % _FOLDS
    for fold in range(_FOLDS):
        out = folds == fold
        estimates[out] = apply(standard_ridge(inputs[~out], targets[~out]), inputs[out])
        means[out] = targets[~out].mean(0)
    return estimates, means


def verdicts(inputs: Array, targets: Array) -> tuple[Array, Array]:
    """The squared errors of the mean and the estimate, and if the estimate is surely better."""
    estimates, means = unseen(inputs, targets)
    plain, fitted = (means - targets) ** 2, (estimates - targets) ** 2
    gains = plain - fitted
    # One-sided at 1%, since five traits are tried.
    sure = gains.mean(0) > 2.33 * gains.std(0) / np.sqrt(len(gains))
    return np.column_stack([plain.mean(0), fitted.mean(0)]), sure.astype(float)


def spread(people: Sequence[Array]) -> Array:
    """For each column: the mean, the variance between people, and the variance within one."""
    means = np.array([each.mean(0) for each in people])
    within = np.mean([each.var(0, ddof=1) for each in people], axis=0)
    between = means.var(0, ddof=1) - within * np.mean([1 / len(each) for each in people])
    return np.column_stack([means.mean(0), np.maximum(between, 1e-6), within])
