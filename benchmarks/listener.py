"""Measures the listener on the model-written situations in cases/. It never prints a case.

python -m benchmarks.listener [--split tuning] [--seconds N]
"""

import argparse
import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from agent.listening import Intent
from benchmarks import listener_rivals as rivals
from benchmarks.figures import show
from benchmarks.listener_cases import Case, load, openers
from reading import Reader
from training.metrics import Array, with_interval

_LISTENER, _MODEL = "The listener", "The language model, asked directly"
_OUTCOMES = (*Intent, None)


def errors(truth: Array, said: Array) -> float:
    return float(np.mean(truth != said))


def error_ratio(truth: Array, both: Array) -> float:
    return errors(truth, both[:, 0]) / max(errors(truth, both[:, 1]), 1e-9)


def tease_or_insult(cases: Sequence[Case], said: dict[str, list[bool]]) -> Iterator[Sequence[str]]:
    truth = np.array([case.label == "banter" for case in cases])
    clusters = np.array([case.cluster for case in cases])
    groups = (np.full(len(cases), True), np.array([case.pair is not None for case in cases]))
    yield "Error rate", f"All {len(cases)}", f"The {groups[1].sum()} in history-only pairs"
    rows = [(name, errors, np.array(answers)) for name, answers in said.items()]
    if _MODEL in said:
        both = np.column_stack([said[_LISTENER], said[_MODEL]])
        rows.append(("The listener's errors over the language model's", error_ratio, both))
    for name, metric, answers in rows:
        yield name, *(with_interval(metric, truth[g], answers[g], clusters[g]) for g in groups)


def outcomes(cases: Sequence[Case]) -> Iterator[Sequence[str]]:
    counts = Counter((case.label, case.heard().intent) for case in cases)
    yield "Written as", *(f"Heard as {intent or 'none'}" for intent in _OUTCOMES)
    for label in sorted({case.label for case in cases}):
        yield label, *(str(counts[label, intent]) for intent in _OUTCOMES)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.listener", description=__doc__)
    parser.add_argument("--split", choices=("test", "tuning"), default="test")
    parser.add_argument(
        "--seconds",
        type=float,
        default=math.inf,
        help="stop asking the language model after this; 0 does not ask it",
    )
    options = parser.parse_args()
    reader = Reader()
    cases = load(reader, "teasing", options.split)
    said = {
        _LISTENER: [case.heard().intent is Intent.BANTER for case in cases],
        "The reader alone": list(map(rivals.reader_alone, cases)),
        "Logistic regression": list(
            map(rivals.regression(load(reader, "teasing", "tuning")), cases)
        ),
    }
    if answers := rivals.language_model(cases, options.seconds):
        said[_MODEL] = answers
    elif options.seconds:
        print("The language model has not answered every case. Run again to go on.\n")
    show(tease_or_insult(cases, said))
    show(outcomes(cases + load(reader, "reactions", options.split)))
    show(outcomes(openers(reader, "test" if options.split == "test" else "dev")))


if __name__ == "__main__":
    main()
