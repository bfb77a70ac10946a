"""Measures the shipped user state, and prints the tables of docs/user-state.md.

python -m benchmarks.user_state DATA_DIR
"""

import argparse
import time
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax

from benchmarks.figures import Table, ratio, show
from benchmarks.running import cases
from persona.state import BIG_FIVE, STYLE, StateModel, UserState
from persona.state.model import SENTIMENTS
from persona.state.weights import Array, apply, shipped
from reading import Reader
from training import traits
from training.metrics import pearson, with_interval
from training.public import PublicData
from training.user_state import (
    Readings,
    big_five_rows,
    cue_rows,
    ordinary_texts,
    style_projection,
    styles,
    views,
)
from training.user_state_moods import mood_texts
from training.user_state_network import Parameters, cross_entropy, descend
from training.user_state_texts import Speaker, read_all, speakers

Labels = NDArray[np.int64]

QUESTION = "What year did the Berlin Wall come down?"
DAY = 24 * 3600


class Bench:
    def __init__(self, data: PublicData) -> None:
        reader = Reader()
        self.model = StateModel(reader.version)
        self.seen, self.unseen = speakers(data, test=False), speakers(data, test=True)
        self.campers = traits.campers(data)
        self.ordinary = ordinary_texts(mood_texts(data), self.seen)
        self.cases = cases("mood-test")
        texts = [text for each in self.seen + self.unseen for text in each.texts]
        texts += [text for each in self.campers for text in each.texts]
        texts += traits.style_examples()[0]
        texts += [text for case in self.cases for text in case["messages"]]
        self.readings: Readings = read_all(reader, [*texts, *self.ordinary, QUESTION])

    def after(self, state: UserState, text: str, now: float = 0) -> UserState:
        return self.model.update(state, text, self.readings[text], now, big_five=True)

    def states(self, texts: Sequence[str]) -> list[UserState]:
        """The state before each message, and after the last."""
        return list(accumulate(texts, self.after, initial=self.model.blank()))

    def sentiment(self) -> Table:
        seen, unseen = self._turns(self.seen), self._turns(self.unseen)
        taught, labels = (
            np.concatenate([each.sentiments[1:] for each in group])
            for group in (self.seen, self.unseen)
        )
        clusters = [each.conversation for each in self.unseen for _ in each.texts[1:]]

        def shipped_head(name: str) -> Array:
            return softmax(apply(shipped().sentiment_head, unseen[name]), axis=1)

        def refitted(name: str) -> Array:
            return softmax(apply(classifier(seen[name], taught), unseen[name]), axis=1)

        own = shipped_head("own")
        rivals = {
            "No state": np.tile(np.bincount(taught) / len(taught), (len(labels), 1)),
            "Last message alone": shipped_head("last"),
            "Last message alone, own classifier": refitted("view"),
            "A stranger's state": shipped_head("stranger"),
            "Their partner's state": shipped_head("partner"),
            "Their partner's state, own classifier": refitted("partner"),
        }
        print(f"{len(labels):,} messages in {len(set(clusters))} conversations.\n")
        yield ("Predicted from", "Log loss", "Own state is better by", "Accuracy", "Better by")
        loss, right = scores(own, labels)
        yield ("**Their own state**", f"**{loss.mean():.3f}**", "", f"**{right.mean():.3f}**", "")
        for name, chances in rivals.items():
            its_loss, its_right = scores(chances, labels)
            yield (
                name,
                f"{its_loss.mean():.3f}",
                mean(its_loss - loss, clusters),
                f"{its_right.mean():.3f}",
                mean(right - its_right, clusters),
            )

    def _turns(self, group: Sequence[Speaker]) -> dict[str, Array]:
        """What each predictor has before every message but a speaker's first."""
        states = [self.states(each.texts) for each in group]
        found: dict[str, list[Sequence[float]]] = {}
        for at, each in enumerate(group):
            for turn, last in enumerate(each.texts[:-1], 1):
                partner, stranger = states[at ^ 1], states[at - 2]
                for name, vector in {
                    "own": states[at][turn].vector,
                    "last": self.after(self.model.blank(), last).vector,
                    "view": views(shipped().view_head, [last], self.readings)[0],
                    # The second speaker has heard one more message than they have sent.
                    "partner": partner[min(turn + at % 2, len(partner) - 1)].vector,
                    "stranger": stranger[min(turn, len(stranger) - 1)].vector,
                }.items():
                    found.setdefault(name, []).append(vector)
        return {name: np.array(rows) for name, rows in found.items()}

    def mood(self) -> Table:
        yield (
            "Three messages that are",
            "Right word",
            "After a neutral question",
            "None in 3 days",
        )
        for mood in dict.fromkeys(case["mood"] for case in self.cases):
            marks = []
            for case in (each for each in self.cases if each["mood"] == mood):
                state = self.states(case["messages"])[-1]
                marks.append(
                    [
                        self.model.mood(state, 0).word == mood,
                        self.model.mood(self.after(state, QUESTION, 60), 60).word == mood,
                        self.model.mood(self.after(state, QUESTION, 3 * DAY), 3 * DAY).word is None,
                    ]
                )
            yield (
                mood or "unremarkable",
                *(f"{hits} of {len(marks)}" for hits in np.sum(marks, 0)),
            )

    def style(self) -> Table:
        """Five messages give the estimate, and the person's other messages the truth."""
        examples, grades = traits.style_examples()
        narrow = style_projection(self.ordinary, self.readings)
        judged, _ = traits.unseen(apply(narrow, cue_rows(examples, self.readings)), grades)
        agreement = [
            "counted",
            *(with_interval(pearson, grades[:, n], judged[:, n]) for n in (0, 1)),
        ]
        found = [self.model.traits(self.states(each.texts[:5])[-1]) for each in self.unseen]
        later = [styles(shipped().style_head, e.texts[5:], self.readings) for e in self.unseen]
        yield ("Trait", "r with the labels", "Known after 5 messages", "Error saved")
        for at, name in enumerate(STYLE):
            known = [
                n for n, each in enumerate(found) if each[name].value is not None and len(later[n])
            ]
            truth = np.array([later[n][:, at].mean() for n in known])
            fitted = (truth - [found[n][name].value for n in known]) ** 2
            plain = (truth - shipped().style_spread[at, 0]) ** 2
            clusters = [self.unseen[n].conversation for n in known]
            share = f"{len(known)} of {len(found)}"
            yield (name, agreement[at], share, clustered_ratio(plain - fitted, plain, clusters))

    def big_five(self) -> Table:
        weights = shipped()
        evidence, answers = big_five_rows(
            weights.view_head, weights.style_head, self.campers, self.readings
        )
        fitted, plain = ((each - answers) ** 2 for each in traits.unseen(evidence, answers))
        print(f"{len(answers)} people.\n")
        yield ("Trait", "Error saved", "Shown")
        for at, name in enumerate(BIG_FIVE):
            shown = "yes" if weights.big_five_shown[at] else "no"
            yield (
                name,
                clustered_ratio((plain - fitted)[:, at], plain[:, at], range(len(plain))),
                shown,
            )

    def cost(self) -> Table:
        texts = [text for each in self.unseen for text in each.texts][:100]
        state = self.model.blank()
        yield ("Messages so far", "CPU time of an update", "Size as JSON")
        for hundreds in range(1, 101):
            start = time.process_time()
            for text in texts:
                state = self.after(state, text)
            if hundreds in (1, 100):
                taken = (time.process_time() - start) * 1000 / len(texts)
                yield (
                    f"{hundreds * 100:,}",
                    f"{taken:.2f} ms",
                    f"{len(state.model_dump_json())} bytes",
                )


def classifier(inputs: Array, labels: Labels) -> Array:
    """A rival's own logistic regression, with its weight decay chosen on a held-out fifth."""

    def fitted(rows: slice, decay: float) -> Array:
        def objective(parameters: Parameters) -> tuple[float, Parameters]:
            matrix = parameters["head"][:-1]
            value, errors = cross_entropy(apply(parameters["head"], inputs[rows]), labels[rows])
            slope = np.vstack([inputs[rows].T @ errors + 2 * decay * matrix, errors.sum(0)])
            return value + decay * np.sum(matrix**2), {"head": slope}

        start = {"head": np.zeros((inputs.shape[1] + 1, len(SENTIMENTS)))}
        return descend(objective, start, 100)["head"]

    cut = len(labels) // 5

    def held_out_loss(decay: float) -> float:
        head = fitted(slice(cut, None), decay)
        return cross_entropy(apply(head, inputs[:cut]), labels[:cut])[0]

    return fitted(slice(None), min((0.001, 0.003, 0.01, 0.03, 0.1, 0.3), key=held_out_loss))


def scores(chances: Array, labels: Labels) -> tuple[Array, Array]:
    return -np.log(chances[np.arange(len(labels)), labels]), 1.0 * (chances.argmax(1) == labels)


def mean(differences: Array, clusters: ArrayLike) -> str:
    return clustered_ratio(differences, np.ones_like(differences), clusters)


def clustered_ratio(above: Array, below: Array, clusters: ArrayLike) -> str:
    _, owners = np.unique(clusters, return_inverse=True)
    return f"{ratio(np.bincount(owners, above), np.bincount(owners, below)):.3f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    bench = Bench(PublicData(parser.parse_args().data_dir))
    for table in (bench.sentiment, bench.mood, bench.style, bench.big_five, bench.cost):
        show(table())
