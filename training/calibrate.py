"""Rescales the text head on the dev split, so that 0.5 is the threshold for every output."""

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, log_softmax, logit

from reading import Move, heads
from training.encoder import Encoder
from training.example import Example
from training.fit import predict

Array = NDArray[np.float64]

# What a miss costs, in false alarms. A false `discloses` only wastes a call, while a false standing
# request changes every later reply.
MISS_COSTS = {"crisis": 2, "discloses": 3} | dict.fromkeys(heads.WANTS, 0.5)
# Some flags have a dozen dev examples, so the fit is pulled toward leaving the logit alone.
_PULL = np.array([4.0, 0.5])


@torch.no_grad()
def calibrate(encoder: Encoder, dev: list[Example]) -> None:
    examples, rows, _ = zip(*predict(encoder, dev), strict=True)
    logits = torch.stack(rows).double().numpy()
    slopes, shifts = np.ones(len(heads.OUTPUTS)), np.zeros(len(heads.OUTPUTS))
    for column, name in enumerate(heads.INDEPENDENT):
        given = [n for n, example in enumerate(examples) if _speaks_for(example, name)]
        truth = np.array([examples[n].targets[name].value for n in given], dtype=float)
        scores = logits[given, column]
        slopes[column], shifts[column] = (
            _crossing_at_best_f1(scores, truth)
            if name in heads.EMOTIONS
            else _platt(scores, truth, MISS_COSTS.get(name, 1))
        )
    messages = [
        n for n, example in enumerate(examples) if example.move and not example.has("foreign")
    ]
    moves = [list(Move).index(examples[n].move) for n in messages]
    slopes[heads.MOVE_COLUMNS] = _sharpness(logits[messages, heads.MOVE_COLUMNS], moves)
    encoder.text_head.weight.mul_(torch.tensor(slopes)[:, None])
    encoder.text_head.bias.mul_(torch.tensor(slopes)).add_(torch.tensor(shifts))


def _speaks_for(example: Example, name: str) -> bool:
    # The encoder knows only English, so its misses in other languages must not move a threshold.
    readable = name == "foreign" or not example.has("foreign")
    return readable and name in example.targets and example.targets[name].trust == 1


def _log_loss(logits: Array, truth: Array, miss_cost: float = 1) -> float:
    return float(
        miss_cost * truth @ np.logaddexp(0, -logits) + (1 - truth) @ np.logaddexp(0, logits)
    )


def _platt(scores: Array, truth: Array, miss_cost: float = 1) -> tuple[float, float]:
    # A rating tells more than one yes or no does, and needs no pull.
    pull = _PULL if np.isin(truth, (0, 1)).mean() > 0.9 else np.zeros(2)

    def loss(line: Array) -> float:
        return _log_loss(line[0] * scores + line[1], truth, miss_cost) + pull @ (line - (1, 0)) ** 2

    slope, shift = minimize(loss, (1, 0)).x
    return slope, shift


def _crossing_at_best_f1(scores: Array, truth: Array) -> tuple[float, float]:
    """The best-calibrated line among those that cross 0.5 where F1 peaks.

    For calibrated probabilities that is at half the peak F1 (Lipton et al. 2014), which is
    steadier than the peak's own place when an emotion has few dev examples.
    """
    slope, shift = _platt(scores, truth)
    hits = np.cumsum(truth[np.argsort(-scores)])
    peak = (2 * hits / (np.arange(1, len(truth) + 1) + truth.sum())).max()
    threshold = (logit(max(peak / 2, expit(-2))) - shift) / slope
    fitted = minimize_scalar(lambda a: _log_loss(a * (scores - threshold), truth), bounds=(0.2, 4))
    return fitted.x, -fitted.x * threshold


def _sharpness(logits: Array, truth: list[int]) -> float:
    def loss(slope: float) -> float:
        return float(-log_softmax(slope * logits, axis=1)[range(len(truth)), truth].sum())

    return float(minimize_scalar(loss, bounds=(0.2, 4)).x)
