"""What a worker knows of one person's messages: vectors and hashed keywords, but no text."""

import re
import sys
import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from persona.recall.entry import Entry
from persona.recall.keywords import keywords
from persona.recall.names import clues
from reading.labels import Floats

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

# A posting is one number: 32 bits of keyword, 24 of row and 8 of count. Sorted, they are an
# inverted index that takes one merge to extend.
_KEYWORD_SHIFT, _ROW_SHIFT = 32, 8
_ROW_MASK, _COUNT_MASK = 0xFFFFFF, 0xFF
# So many vectors, as floats, stay in the processor's cache.
_BLOCK = 256
_QUESTION = re.compile("[?？؟]")
_TAIL = 120


@dataclass(frozen=True)
class Stored:
    entry: Entry
    place: float
    """Sorts a person's messages into their order."""
    vector: bytes | None
    """None if another model made it."""


@dataclass(frozen=True)
class Columns:
    """One row a message."""

    id: NDArray[np.object_]
    id_hash: NDArray[np.int64]
    place: NDArray[np.float64]
    time: NDArray[np.float64]
    by_user: Mask
    asks: Mask
    """Whether there is a question at or near its end."""
    audience: NDArray[np.object_]
    conversation: NDArray[np.int64]
    length: Floats
    vector: NDArray[np.int8]
    scale: Floats
    """What makes `vector` a unit vector, or 0 while it waits to be rebuilt."""
    size: NDArray[np.int64]
    """The bytes of the objects that the row points to."""

    def each(self) -> list[NDArray[Any]]:
        return [getattr(self, field.name) for field in fields(self)]


@dataclass(frozen=True)
class Index:
    """Never changed in place, so threads may search one while its successor is built."""

    columns: Columns
    postings: NDArray[np.uint64]
    by_conversation: Rows
    """The rows of one conversation after another, each from first to last."""

    @staticmethod
    def of(messages: Sequence[Stored], dimensions: int) -> "Index":
        entries = [each.entry for each in messages]
        words = [keywords(entry.content) for entry in entries]
        packed = b"".join(each.vector or bytes(dimensions) for each in messages)
        vectors = np.frombuffer(packed, dtype=np.int8).reshape(-1, dimensions)
        norms = np.linalg.norm(vectors.astype(np.float32), axis=1)
        columns = Columns(
            id=np.array([entry.id for entry in entries], dtype=object),
            id_hash=np.array([hash(entry.id) for entry in entries], dtype=np.int64),
            place=np.array([each.place for each in messages], dtype=np.float64),
            time=np.array([entry.time for entry in entries], dtype=np.float64),
            by_user=np.array([entry.role == "user" for entry in entries], dtype=bool),
            asks=np.array(
                [bool(_QUESTION.search(entry.content[-_TAIL:])) for entry in entries], dtype=bool
            ),
            audience=np.array([entry.audience for entry in entries], dtype=object),
            conversation=np.array([hash(entry.conversation) for entry in entries], dtype=np.int64),
            length=np.array([len(each) for each in words], dtype=np.float32),
            vector=vectors,
            scale=np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0),
            size=np.array(
                [sys.getsizeof(entry.id) + sys.getsizeof(entry.audience) for entry in entries],
                dtype=np.int64,
            ),
        )
        postings = [
            _code(word) | row << _ROW_SHIFT | min(count, _COUNT_MASK)
            for row, entry in enumerate(entries)
            for word, count in Counter(words[row] + clues(entry)).items()
        ]
        return _index(columns, np.sort(np.array(postings, dtype=np.uint64)))

    @staticmethod
    def joined(parts: Sequence["Index"]) -> "Index":
        starts = np.cumsum([0, *map(len, parts)]).tolist()
        postings = np.concatenate(
            [part.postings + (at << _ROW_SHIFT) for part, at in zip(parts, starts, strict=False)]
        )
        # The stable sort merges runs that are already in order.
        postings.sort(kind="stable")
        columns = zip(*(part.columns.each() for part in parts), strict=True)
        return _index(Columns(*map(np.concatenate, columns)), postings)

    def without(self, ids: Collection[str]) -> "Index":
        kept = ~self.among(ids)
        if kept.all():
            return self
        rows = _rows(self.postings)
        shifts = np.cumsum(~kept).astype(np.uint64) << _ROW_SHIFT
        postings = (self.postings - shifts[rows])[kept[rows]]
        return _index(Columns(*(column[kept] for column in self.columns.each())), postings)

    def __len__(self) -> int:
        return len(self.columns.id)

    @property
    def size(self) -> int:
        """In bytes."""
        arrays = [*self.columns.each(), self.postings, self.by_conversation]
        return sum(array.nbytes for array in arrays) + int(self.columns.size.sum())

    def among(self, ids: Collection[str]) -> Mask:
        wanted = set(ids)
        found = np.isin(self.columns.id_hash, [hash(each) for each in wanted])
        found[found] = [each in wanted for each in self.columns.id[found]]
        return found

    def unembedded(self) -> list[str]:
        """The ids whose vectors must be rebuilt, newest first."""
        rows = np.flatnonzero(self.columns.scale == 0)
        return list(self.columns.id[rows[np.argsort(-self.columns.place[rows])]])

    def occurrences(self, word: str) -> tuple[Rows, Floats]:
        """The rows that have a keyword, and how often each does."""
        code = _code(word)
        bounds = np.array([code, code | (1 << _KEYWORD_SHIFT) - 1], dtype=np.uint64)
        first, last = self.postings.searchsorted(bounds)
        postings = self.postings[first:last]
        return _rows(postings), (postings & _COUNT_MASK).astype(np.float32)

    def cosines(self, queries: Floats) -> Floats:
        """One row a query: its product with each message's unit vector."""
        products = np.empty((len(queries), len(self)), dtype=np.float32)
        for at in range(0, len(self), _BLOCK):
            block = self.columns.vector[at : at + _BLOCK]
            products[:, at : at + _BLOCK] = np.matvec(block.astype(np.float32), queries)
        return products * self.columns.scale


def quantised(vector: Floats) -> bytes:
    """One byte a dimension. Only the direction matters, so the scale is not kept."""
    return bytes(np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes())


def _index(columns: Columns, postings: NDArray[np.uint64]) -> Index:
    return Index(columns, postings, np.lexsort((columns.place, columns.conversation)))


def _code(word: str) -> int:
    return zlib.crc32(word.encode()) << _KEYWORD_SHIFT


def _rows(postings: NDArray[np.uint64]) -> Rows:
    return (postings >> _ROW_SHIFT & _ROW_MASK).astype(np.intp)
