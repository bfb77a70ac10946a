"""The part of an index that one audience may hear, with each conversation in its order."""

from collections.abc import Sequence

import numpy as np

from persona.audience import may_repeat
from persona.recall import names
from persona.recall.index import Index, Mask, Rows
from reading.labels import Floats

# BM25's saturation, and its allowance for length.
_K1, _B = 1.2, 0.5
# A name has at least so many clues, in this share of the messages, and nearly all of them agree.
_CLUES, _CLUE_SHARE, _AGREEMENT = 3, 0.01, 0.9


class View:
    """Ranking sees nothing else, so what may not be repeated cannot move a score."""

    def __init__(self, index: Index, audience: str | None) -> None:
        rows = index.by_conversation
        if audience is not None:
            heard = [may_repeat(told_to, audience) for told_to in index.columns.audience]
            rows = rows[np.array(heard, dtype=bool)[rows]]
        self._index = index
        self._positions = np.full(len(index), -1)
        self._positions[rows] = np.arange(len(rows))
        self._conversation = index.columns.conversation[rows]
        self.rows: Rows = rows
        self.by_user: Mask = index.columns.by_user[rows]
        self.asks: Mask = index.columns.asks[rows]
        self.length: Floats = index.columns.length[rows]
        self._mean_length = (self.length.sum() + 1) / (len(rows) + 1)

    def __len__(self) -> int:
        return len(self.rows)

    def occurrences(self, word: str) -> tuple[Rows, Floats]:
        rows, counts = self._index.occurrences(word)
        positions = self._positions[rows]
        return positions[positions >= 0], counts[positions >= 0]

    def rarity(self, word: str) -> float:
        holders = len(self.occurrences(word)[0])
        return float(np.log1p((len(self) - holders + 0.5) / (holders + 0.5)))

    def strength(self, word: str) -> Floats:
        """BM25's term for each message: 1 for one use in a message of average length."""
        positions, counts = self.occurrences(word)
        damping = _K1 * (1 - _B + _B * self.length[positions] / self._mean_length)
        strength = np.zeros(len(self), dtype=np.float32)
        strength[positions] = counts * (_K1 + 1) / (counts + damping)
        return strength

    def earlier(self, values: Floats, steps: int) -> Floats:
        """The value so many messages back in the same conversation (ahead, if negative), or 0."""
        here, there = slice(steps, None), slice(None, -steps)
        if steps < 0:
            here, there = slice(None, steps), slice(-steps, None)
        moved = np.zeros_like(values)
        moved[here] = values[there] * (self._conversation[here] == self._conversation[there])
        return moved

    def nearby(self, values: Floats, shares: Sequence[tuple[int, float]]) -> Floats:
        """The best of each message's own value and its shares of its neighbours'."""
        best = values.copy()
        for steps, share in shares:
            np.maximum(best, share * self.earlier(values, steps), out=best)
        return best

    def names_user(self, word: str) -> bool | None:
        """Whether a word is the user's name or the assistant's. None if it is neither."""
        speaking, _ = self.occurrences(names.speaks(word))
        addressing, _ = self.occurrences(names.addresses(word))
        votes = np.concatenate([self.by_user[speaking], ~self.by_user[addressing]])
        if len(votes) < max(_CLUES, _CLUE_SHARE * len(self)):
            return None
        for_user = float(votes.mean())
        return for_user > 0.5 if max(for_user, 1 - for_user) >= _AGREEMENT else None
