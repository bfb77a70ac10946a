"""Which messages answer a query."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from persona.audience import PUBLIC
from persona.recall.index import Index
from persona.recall.keywords import keywords
from reading.embedder import Embedder


@dataclass(frozen=True)
class Hit:
    id: str
    score: float
    relevant: bool


def rank(
    index: Index,
    embedder: Embedder,
    query: str,
    k: int,
    audience: str | None,
    skip: Collection[str],
) -> list[Hit]:
    heard = np.ones(len(index), dtype=bool)
    if audience is not None:
        heard = (index.columns.audience == audience) | (index.columns.audience == PUBLIC)
    cosines = index.cosines(embedder.embed([query])[0])
    scores = cosines.copy()
    for word in set(keywords(query)):
        rows, _ = index.occurrences(word)
        scores[rows] += 0.03 * np.log((heard.sum() + 1) / (heard[rows].sum() + 0.5))
    rows = np.flatnonzero(heard & ~index.among(skip))
    best = rows[np.argsort(-scores[rows])[:k]]
    return [
        Hit(index.columns.id[row], float(scores[row]), bool(cosines[row] > 0.4)) for row in best
    ]
