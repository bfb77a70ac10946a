"""Fits the agreeableness and empathy heads. Run it whenever the reader's weights change.

python -m benchmarks.metrics_fit DATA
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.metrics_data import KeptReader, Side, casino
from evaluation.metrics.heads import WEIGHTS, Head, Heads, features
from pragmatics.core import Array
from reading import Reader
from training.public import PublicData

EXAMPLES = Path(__file__).parent / "cases" / "manner-tuning.txt"

_PENALTY = 0.02
# The embedding has ten times the columns, and would otherwise drown the named outputs.
_EMBEDDING_SCALE = 0.25


@dataclass(frozen=True)
class Source:
    """Each source counts alike in a fit, whatever its size."""

    inputs: Array
    targets: Array
    weights: Array | None = None


def fit(sources: list[Source], dimensions: int) -> Head:
    """Logistic regression on graded targets."""
    inputs = np.vstack([each.inputs for each in sources])
    targets = np.concatenate([each.targets for each in sources])
    shares = [
        np.ones(len(each.targets)) if each.weights is None else each.weights for each in sources
    ]
    weights = np.concatenate([share / share.sum() for share in shares]) / len(sources)
    centre, scale = weights @ inputs, np.maximum(sources[0].inputs.std(0), 0.05)
    scale[-dimensions:] = _EMBEDDING_SCALE
    standard = (inputs - centre) / scale

    def loss(head: Array) -> tuple[float, Array]:
        slopes, logits = head[:-1], standard @ head[:-1] + head[-1]
        misses = weights * (expit(logits) - targets)
        value = weights @ (np.logaddexp(0, logits) - targets * logits)
        gradient = np.append(misses @ standard + _PENALTY * slopes, misses.sum())
        return value + _PENALTY * slopes @ slopes / 2, gradient

    head = minimize(loss, np.zeros(len(scale) + 1), jac=True, method="L-BFGS-B").x
    slopes = (head[:-1] / scale).round(5)
    return Head(weights=slopes.tolist(), bias=round(head[-1] - centre @ slopes, 5))


def read(reader: Reader, texts: list[str]) -> Array:
    return np.array([features(reading) for reading in reader.read(texts)])


def written(reader: Reader) -> tuple[Source, Source]:
    """For agreeableness, and for empathy."""
    lines = [line for line in EXAMPLES.read_text("utf-8").splitlines() if line[0] != "#"]
    inputs = read(reader, [line[3:] for line in lines])
    grades = np.array([[int(line[0]), int(line[1])] for line in lines]) / 4
    return Source(inputs, grades[:, 0]), Source(inputs, grades[:, 1])


def tagged(reader: Reader, sides: list[Side]) -> Source:
    texts, tags = zip(*(each for side in sides for each in side.tagged), strict=True)
    shown = np.array(tags, dtype=float)
    # One message in twenty shows empathy. Weighted, one in four does.
    weights = np.where(shown, 1 / shown.mean(), 3 / (1 - shown.mean()))
    return Source(read(reader, list(texts)), shown, weights)


def surveyed(reader: Reader, sides: list[Side]) -> Source:
    """Survey answers alone cannot be learned from these texts, so the partner's view counts too."""
    inputs = np.array([read(reader, side.texts).mean(0) for side in sides])
    return Source(inputs, np.array([(side.agreeableness + side.liked) / 2 for side in sides]))


def main(data: PublicData) -> None:
    reader = KeptReader()
    sides = [side for side in casino(data) if not side.held_out]
    reader.keep(text for side in sides for text in side.texts)
    dimensions = len(reader.read(["Hello."])[0].embedding)
    agreeable, empathic = written(reader)
    heads = Heads(
        reader=reader.version,
        agreeableness=fit([agreeable, surveyed(reader, sides)], dimensions),
        empathy=fit([empathic, tagged(reader, sides)], dimensions),
    )
    WEIGHTS.write_text(heads.model_dump_json() + "\n")
    print(f"Wrote {WEIGHTS}, for reader {reader.version}.")


if __name__ == "__main__":
    main(PublicData(Path(sys.argv[1])))
