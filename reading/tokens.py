"""Text to the encoder's input: word pieces with their layout, in windows."""

import re
import unicodedata
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer

Ints = NDArray[np.int64]

UNKNOWN, START, END = 100, 101, 102  # BERT's [UNK], [CLS] and [SEP]
CORE = 112
EDGE = 32
WINDOW = CORE + 2 * EDGE
POSITIONS = WINDOW + 2

_SURROGATE = re.compile("[\ud800-\udfff]")
# A run of letters and digits with their accents, or one Chinese character, mark or symbol.
_WORD = re.compile(r"(?:[^\W_\u4e00-\u9fff][\u0300-\u036f]*)+|\S")


class Gap(IntEnum):
    """What comes before a token. WordPiece drops this, and it is the best cue to a pasted text."""

    NONE = 0
    SPACE = 1
    LINE = 2
    PARAGRAPH = 3
    OMISSION = 4


class Case(IntEnum):
    """How a token was written, which an uncased vocabulary drops."""

    LOWER = 0
    TITLE = 1
    UPPER = 2
    SYMBOL_NAME = 3


@dataclass(frozen=True)
class Tokens:
    features: Ints
    """One row a token: its id, `Gap` and `Case`."""
    spans: Ints
    """One row a token: where its word starts and ends in the text."""

    def __len__(self) -> int:
        return len(self.features)


@dataclass(frozen=True)
class Window:
    """An abridgement of a text: its opening, one stretch (the core) and its close.

    The opening and close hold the framing, without which the middle of a pasted story could not
    be told from the middle of someone's own.
    """

    indices: Ints
    core: range

    def features(self, tokens: Tokens) -> Ints:
        body = tokens.features[self.indices]
        body[1:, 1][np.diff(self.indices) > 1] = Gap.OMISSION
        return np.vstack([[START, 0, 0], body, [END, 0, 0]])

    @property
    def core_rows(self) -> slice:
        """Where the core lies in `features`."""
        first = 1 + int(np.searchsorted(self.indices, self.core.start))
        return slice(first, first + len(self.core))


def tokenize(tokenizer: CompiledTokenizer, text: str) -> Tokens:
    """Word by word, since the tokenizer does not say where in a text its pieces came from."""
    text = encodable(text)
    rows = []
    previous_end = 0
    for match in _WORD.finditer(text):
        word, (start, end) = match[0], match.span()
        ids, case = tokenizer.encode(word).ids, _case(word)
        if ids == [UNKNOWN] and unicodedata.category(word[0]) == "So":
            # The vocabulary has no emoji, but it knows the words in their names.
            ids, case = tokenizer.encode(unicodedata.name(word[0], "")).ids, Case.SYMBOL_NAME
        for token in ids:
            rows.append((token, _gap(text[previous_end:start]), case, start, end))
            previous_end = end
    table = np.array(rows, dtype=np.int64).reshape(-1, 5)
    return Tokens(features=table[:, :3], spans=table[:, 3:])


def encodable(text: str) -> str:
    """A tokenizer refuses half a surrogate pair. Every other character keeps its place."""
    return _SURROGATE.sub("\ufffd", text)


def window_around(core: range, length: int) -> Window:
    # A little of the text on either side keeps a sentence at the core's edge whole.
    margin = EDGE // 4
    kept = np.r_[
        : EDGE - margin, core.start - margin : core.stop + margin, length - EDGE + margin : length
    ]
    return Window(np.unique(kept[(kept >= 0) & (kept < length)]), core)


def windows(length: int) -> list[Window]:
    """Windows whose cores tile a text of `length` tokens."""
    if length <= WINDOW:
        return [Window(np.arange(length), range(length))]
    count = -(-length // CORE)
    return [
        window_around(range(length * n // count, length * (n + 1) // count), length)
        for n in range(count)
    ]


def _gap(between: str) -> Gap:
    if breaks := between.count("\n"):
        return Gap.LINE if breaks == 1 else Gap.PARAGRAPH
    return Gap.SPACE if between else Gap.NONE


def _case(word: str) -> Case:
    if len(word) > 1 and word.isupper():
        return Case.UPPER
    return Case.TITLE if word[0].isupper() else Case.LOWER
