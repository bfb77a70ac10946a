"""Which messages answer a query. The score is a weighted sum of a few kinds of evidence."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from persona.recall import names
from persona.recall.dates import around, dates
from persona.recall.index import Index, Mask
from persona.recall.keywords import content_keywords, keywords
from persona.recall.relevance import Relevance, relevant
from persona.recall.view import View
from reading.embedder import Embedder
from reading.labels import Floats

_WEIGHTS = {
    "meaning": 10.0,
    "meaning of the question answered": 4.0,
    "meaning nearby": 3.0,
    "keywords": 7.0,
    "length": 0.6,
    "asking": -0.5,
    "speaker": 3.0,
    "date": 3.0,
}
# A keyword counts for the messages around it, most of all for the one that replies.
_KEYWORD_REACH = [(1, 0.8), (2, 0.6), (-1, 0.6), (-2, 0.5)]
_TOPIC_REACH = [(steps, 1.0) for steps in (-4, -3, -2, -1, 1, 2, 3, 4)]
# Past this many words a message gains nothing, or long replies would bury what they answer.
_FULL_LENGTH = 40
_QUERY_CHARACTERS = 2000
_QUERY_KEYWORDS = 24
# "My" and "you" say less than a name does about who must have spoken.
_PRONOUN_SHARE = 0.5


@dataclass(frozen=True)
class Hit:
    id: str
    score: float
    relevant: bool


@dataclass(frozen=True)
class Ranking:
    """Every message that `audience` may hear, best first."""

    audience: str | None
    ids: NDArray[np.object_]
    scores: Floats
    relevant: Mask

    def best(self, k: int, skip: Collection[str] = ()) -> list[Hit]:
        rows = zip(self.ids, self.scores, self.relevant, strict=True)
        hits = (Hit(id, float(score), bool(close)) for id, score, close in rows if id not in skip)
        return list(islice(hits, k))


class Ranker:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._relevance = Relevance(embedder)

    def ranking(self, index: Index, query: str, audience: str | None) -> Ranking | None:
        if not (view := View(index, audience)):
            return None
        query = _abridged(query)
        topic, speaker = _without_names(query, view)
        vector = self._embedder.embed([topic])[0]
        substance = self._relevance.substance(vector)
        cosines, closeness = index.cosines(np.stack([vector, substance]))[:, view.rows]
        matches, coverage = _keyword_matches(query, view)
        evidence = {
            "meaning": cosines,
            "meaning of the question answered": view.earlier(cosines * view.asks, 1),
            "meaning nearby": view.nearby(cosines, _TOPIC_REACH),
            "keywords": matches,
            "length": np.log1p(np.minimum(view.length, _FULL_LENGTH)),
            "asking": view.asks,
            "speaker": speaker,
            "date": _dated(query, index)[view.rows],
        }
        scores = np.sum([_WEIGHTS[name] * values for name, values in evidence.items()], axis=0)
        worthwhile = relevant(view, query, closeness, coverage) & substance.any()
        # Of messages that score the same, the newest comes first.
        order = np.lexsort((-index.columns.place[view.rows], -scores))
        ids = index.columns.id[view.rows[order]]
        return Ranking(audience, ids, scores[order], worthwhile[order])


def _abridged(query: str) -> str:
    half = _QUERY_CHARACTERS // 2
    return query if len(query) <= _QUERY_CHARACTERS else f"{query[:half]} {query[-half:]}"


def _without_names(query: str, view: View) -> tuple[str, Floats]:
    """The query's topic, and how far each message is by the speaker whom it asks about.

    People do not say their own names, so a name would draw the vector to the wrong speaker.
    """
    roles = {word: view.names_user(word) for word in set(names.CAPITALISED.findall(query))}

    def unnamed(match: re.Match[str]) -> str:
        return match[0] if roles[match[1]] is None else ""

    topic = names.CAPITALISED.sub(unnamed, query)
    spoken_to = names.addressed(query)
    named = [roles[word] for word in names.CAPITALISED.findall(query) if word not in spoken_to]
    sides, share = {role for role in named if role is not None}, 1.0
    if not sides:
        words = set(keywords(query))
        pronouns = {True: {"i", "my"}, False: {"you", "your"}}
        sides, share = {role for role in pronouns if words & pronouns[role]}, _PRONOUN_SHARE
    speaker = np.zeros(len(view), dtype=np.float32)
    if len(sides) == 1:
        speaker[view.by_user == sides.pop()] = share
    return topic if content_keywords(topic) else query, speaker


def _keyword_matches(query: str, view: View) -> tuple[Floats, Floats]:
    """As shares of the query: BM25 with neighbours, and the keywords a message itself has."""
    rarities = {word: view.rarity(word) for word in content_keywords(query)}
    present = [word for word in rarities if len(view.occurrences(word)[0])]
    matches, coverage = np.zeros((2, len(view)), dtype=np.float32)
    for word in sorted(present, key=lambda word: -rarities[word])[:_QUERY_KEYWORDS]:
        strength = view.strength(word)
        matches += rarities[word] * view.nearby(strength, _KEYWORD_REACH)
        coverage += rarities[word] * (strength > 0)
    # Words that no message has count here, so that a match on "get" alone stays a weak one.
    whole = sum(rarities.values()) or 1
    return matches / whole, coverage / whole


def _dated(query: str, index: Index) -> Mask:
    near = np.zeros(len(index), dtype=bool)
    for date in dates(query):
        near |= around(date, index.columns.time)
    return near
