"""Mutual persona perception, after P2Bot: is this reply like this character, and for this user?"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import logsumexp

from agent.calls import Calls
from persona.characters import Character
from pragmatics.core import Array
from reading import Reader, Reading


class Perception:
    def __init__(self, reader: Reader, characters: Mapping[str, Character]) -> None:
        self._reader = reader
        self._own = {c: self._embed([*c.facts, *c.examples, c.name]) for c in characters.values()}
        self._others = self._embed(["Hello, how can I help you?", "I like sports.", "I cook."])

    def sounds_like(
        self, character: Character, texts: Sequence[str], readings: Sequence[Reading]
    ) -> Array:
        replies = np.array([reading.embedding for reading in readings])
        own = (replies @ self._own[character].T).max(1, keepdims=True)
        logits = 5 * np.hstack([own, replies @ self._others.T])
        return np.asarray(logits[:, 0] - logsumexp(logits, axis=1))

    def fits(self, facts: Sequence[str], readings: Sequence[Reading]) -> Array:
        if not facts:
            return np.zeros(len(readings))
        replies = np.array([reading.embedding for reading in readings])
        return np.asarray((replies @ self._embed(facts).T).max(1).clip(0, 1))

    async def contradiction(
        self, character: Character, text: str, reading: Reading, calls: Calls | None
    ) -> str | None:
        return None

    def _embed(self, texts: Sequence[str]) -> Array:
        return np.array([each.embedding for each in self._reader.read(texts)], dtype=np.float64)
