"""How the psychological metrics agree with people, beside length as a control.

python -m benchmarks.metrics DATA

Prints the tables in docs/evaluation.md. DATA holds casino/, epitome/, conture/ and fed/.
"""

import asyncio
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.stats import rankdata

from benchmarks.figures import Indices, resampled, show
from benchmarks.metrics_data import KeptReader, Side, casino
from evaluation.dialogue import Dialogue, Exchange
from evaluation.metrics import METRICS, Scorer
from evaluation.metrics.heads import Heads, load_heads
from evaluation.report.blocks import figure
from persona.state.style import words
from training.public import PublicData

FIVE = list(METRICS)[:5]
MECHANISMS = ("emotional_reactions", "interpretations", "explorations")


@dataclass(frozen=True)
class Rated:
    cluster: object
    dialogue: Dialogue
    rating: float


def correlation(
    scores: Sequence[float | None],
    ratings: Sequence[float],
    clusters: Sequence[object],
    control: Sequence[float | None] | None = None,
) -> str:
    """Spearman's, with whole clusters resampled. With `control`, the partial correlation."""
    columns = np.array([scores, ratings, *([control] if control else [])], dtype=float)
    kept = ~np.isnan(columns).any(axis=0)
    ranks = rankdata(columns[:, kept], axis=1)
    _, owners = np.unique(np.array([str(each) for each in clusters])[kept], return_inverse=True)
    count = owners.max() + 1

    def partial(picks: Indices) -> float:
        copies = np.bincount(picks, minlength=count)
        inverse = np.linalg.inv(np.cov(ranks, fweights=copies[owners]))
        return float(-inverse[0, 1] / np.sqrt(inverse[0, 0] * inverse[1, 1]))

    value, low, high = map(figure, resampled(partial, count))
    return f"{value} ({low} to {high})"


def one_metric(
    title: str,
    scores: Mapping[str, Sequence[float]],
    lengths: Sequence[float],
    ratings: Mapping[str, Sequence[float]],
    clusters: Sequence[object],
) -> None:
    first = next(iter(scores.values()))
    rows = [
        [
            name,
            *(correlation(each, rating, clusters) for each in (*scores.values(), lengths)),
            correlation(first, rating, clusters, lengths),
        ]
        for name, rating in ratings.items()
    ]
    show([[title, *scores, "Words", f"{next(iter(scores))}, at equal length"], *rows])


def empathy(data: PublicData, sides: Sequence[Side], reader: KeptReader, heads: Heads) -> None:
    def against(
        title: str, texts: list[str], ratings: Mapping[str, list[float]], clusters: list[object]
    ) -> None:
        reader.keep(texts)
        readings = reader.read(texts)
        scores = {
            "Empathy": [heads.empathy(each) for each in readings],
            "The reader's own `empathy`": [each.empathy for each in readings],
        }
        one_metric(title, scores, [len(words(text)) for text in texts], ratings, clusters)

    rows = data.rows("epitome/all")
    ratings = {name.replace("_", " ").capitalize(): [r[name] for r in rows] for name in MECHANISMS}
    ratings["Their sum"] = [sum(row[name] for name in MECHANISMS) for row in rows]
    texts = [row["response"] for row in rows]
    against(f"EPITOME, {len(rows):,} replies", texts, ratings, [row["sp_id"] for row in rows])
    tagged = [(text, tag, side.person) for side in sides for text, tag in side.tagged]
    texts, tags, people = map(list, zip(*tagged, strict=True))
    against(f"CaSiNo, {len(texts):,} messages", texts, {"Tagged as empathy": tags}, people)


def agreeableness(sides: Sequence[Side], reader: KeptReader, heads: Heads) -> None:
    reader.keep(text for side in sides for text in side.texts)
    people = defaultdict(list)
    for side in sides:
        people[side.person].append(side)
    texts = [[text for side in each for text in side.texts] for each in people.values()]
    one_metric(
        f"CaSiNo, {len(people)} people",
        {"Agreeableness": [fmean(map(heads.agreeableness, reader.read(each))) for each in texts]},
        [fmean(len(words(text)) for text in each) for each in texts],
        {
            "Their own survey answers": [each[0].agreeableness for each in people.values()],
            "Their partners' liking": [fmean(s.liked for s in each) for each in people.values()],
        },
        list(people),
    )


def spoken(*lines: str) -> Dialogue:
    """From lines that open with "User:" or with the system's name."""
    said = [line.partition(":") for line in lines]
    exchanges = tuple(
        Exchange(message.strip(), reply.strip())
        for (asker, _, message), (answerer, _, reply) in pairwise(said)
        if asker == "User" != answerer and message.strip() and reply.strip()
    )
    return Dialogue("", "", exchanges)


def numbers(ratings: Sequence[object]) -> float:
    return fmean(each for each in ratings if isinstance(each, int | float))


def rated(data: PublicData) -> Iterator[tuple[str, list[Rated]]]:
    turns, dialogues = [], []
    for row in data.rows("conture/test"):
        pairs = [(turn["user"], turn["chatbot"]) for turn in row["turns"]]
        overall = numbers([each["human (overall)"] for each in row["dialog_ratings"]])
        dialogues.append(Rated(row["dialog_id"], spoken(*sum(pairs, ())), overall))
        for pair, turn in zip(pairs, row["turns"], strict=True):
            turns.append(Rated(row["dialog_id"], spoken(*pair), turn["overall impression"]))
    yield "ConTurE turns", turns
    yield "ConTurE dialogues", dialogues
    whole = data.rows("fed/dialogue")
    turns = []
    for row in data.rows("fed/turn"):
        # The set does not say which conversation a turn is from, but its context does.
        so_far = f"{row['context']}\n{row['response']}"
        source = next((each["context"] for each in whole if so_far in each["context"]), so_far)
        dialogue = spoken(*so_far.splitlines()[-2:])
        turns.append(Rated(source, dialogue, numbers(row["annotations"]["Overall"])))
    yield "FED turns", turns
    yield (
        "FED dialogues",
        [
            Rated(at, spoken(*row["context"].splitlines()), numbers(row["annotations"]["Overall"]))
            for at, row in enumerate(whole)
        ],
    )


async def quality(data: PublicData, reader: KeptReader, heads: Heads) -> None:
    scorer, header, plain, controlled = Scorer(reader, heads, None), [], [], []
    for name, everything in rated(data):
        cases = [case for case in everything if case.dialogue.exchanges]
        exchanges = [each for case in cases for each in case.dialogue.exchanges]
        reader.keep(text for each in exchanges for text in (each.message, each.reply))
        scores = [(await scorer.score(case.dialogue)).whole for case in cases]
        column = {metric: [each[metric] for each in scores] for metric in (*FIVE, "words")}
        people = [case.rating for case in cases], [case.cluster for case in cases]
        header.append(f"{name} ({len(cases):,})")
        plain.append([correlation(each, *people) for each in column.values()])
        controlled.append([correlation(column[each], *people, column["words"]) for each in FIVE])
    titles = [METRICS[name].title for name in (*FIVE, "words")]
    show([["Overall rating", *header], *zip(titles, *plain, strict=True)])
    show([["At equal length", *header], *zip(titles[:-1], *controlled, strict=True)])


def main(data: PublicData) -> None:
    reader, heads = KeptReader(), load_heads()
    if heads.reader != reader.version:
        sys.exit("The reader has changed. First run: python -m benchmarks.metrics_fit DATA")
    unseen = [side for side in casino(data) if side.held_out]
    empathy(data, unseen, reader, heads)
    agreeableness(unseen, reader, heads)
    asyncio.run(quality(data, reader, heads))


if __name__ == "__main__":
    main(PublicData(Path(sys.argv[1])))
