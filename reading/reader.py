"""Runs the encoder over a text's windows, and gathers one reading from them."""

import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import MappingProxyType
from typing import TypeVar

import numpy as np
import onnxruntime
from scipy.special import expit
from tokenizers import Tokenizer

from reading import heads
from reading.labels import ByState, Floats, Move, Reading, Role, Segment
from reading.segments import segment
from reading.tokens import Ints, tokenize, windows

WEIGHTS = Path(__file__).parent / "weights"
ENCODER_FILE = "encoder.onnx"
TOKENIZER_FILE = "tokenizer.json"

# One sentence anywhere in the writer's own voice is enough to raise these.
_ALARMS = [
    heads.COLUMN[name]
    for name in ("hostility", "upset", "stop", "invite", "revision", "discloses", *heads.WANTS)
]
_CRISIS = heads.COLUMN["crisis"]
_OWN = heads.ROLES.index(Role.OWN)
_SURELY_ENGLISH = 0.0001
_LANGUAGE_SAMPLE = 80
_SECOND_THREAD = ThreadPoolExecutor(1, "reader")

T = TypeVar("T")
U = TypeVar("U")


class ReadingError(Exception):
    """The reader cannot be loaded."""


class Reader:
    """The trained encoder. One instance may be shared between threads."""

    def __init__(self, weights: Path = WEIGHTS) -> None:
        for name in (ENCODER_FILE, TOKENIZER_FILE):
            if not (weights / name).is_file():
                raise ReadingError(f"The reader's file {weights / name} is missing.")
        self.version = f"{zlib.crc32((weights / ENCODER_FILE).read_bytes()):08x}"
        """Changes with the weights."""
        self._session = session(weights / ENCODER_FILE)
        self._tokenizer = Tokenizer.from_file(weights / TOKENIZER_FILE).compile()

    def read(self, texts: Sequence[str]) -> list[Reading]:
        """Read each text whole, and on its own: none affects another's reading."""
        return _side_by_side(self._read, texts)

    def known(self, text: str) -> Reading | None:
        """The text's reading, if it can be had without the encoder."""
        return None

    def _read(self, text: str) -> Reading:
        tokens = tokenize(self._tokenizer, text)
        logits, tags, embeddings = [], [], []
        views = windows(len(tokens))
        outputs = _side_by_side(
            lambda view: self._session.run(None, {"tokens": view.features(tokens)}), views
        )
        for window, (whole, each, embedding) in zip(views, outputs, strict=True):
            logits.append(whole)
            tags.append(each[window.core_rows])
            embeddings.append(embedding)
        roles = [_softmax(each[:, heads.ROLE_COLUMNS]) for each in tags]
        scores = _gather(np.vstack(logits), np.array([each[:, _OWN].sum() for each in roles]))
        segments = segment(text, tokens.spans, np.vstack(roles))
        in_doubt = len(logits) > 1 or _SURELY_ENGLISH < scores["foreign"] <= 0.5
        if in_doubt and len(text) > _LANGUAGE_SAMPLE:
            scores["foreign"] = max(scores["foreign"], self._foreign_by_sentence(text, segments))
        figures = _softmax(np.vstack(tags)[:, heads.FIGURE_COLUMNS])
        figurative = scores["metaphor"] >= 0.5
        return Reading(
            emotions=MappingProxyType({name: scores[name] for name in heads.EMOTIONS}),
            true_of=_without_gaps(*_by_state(scores, heads.STATES)),
            said_of=_by_state(scores, heads.SAID_OF),
            moves=MappingProxyType({move: scores[move] for move in Move}),
            segments=segments,
            topic=_phrase(text, tokens.spans, figures, "topic") if figurative else None,
            vehicle=_phrase(text, tokens.spans, figures, "vehicle") if figurative else None,
            embedding=_unit(np.vstack(embeddings).mean(axis=0)),
            **{name: scores[name] for name in (*heads.SCALES, *heads.FLAGS)},
        )

    def _foreign_by_sentence(self, text: str, segments: Sequence[Segment]) -> float:
        """The foreign training texts are short, so length alone would pass for English."""
        sampled = (segments[len(segments) * sixth // 6] for sixth in (1, 3, 5))
        sentences = (text[each.start : each.end].strip()[:_LANGUAGE_SAMPLE] for each in sampled)
        return float(np.median([self._read(sentence).foreign for sentence in sentences]))


def session(model: Path) -> onnxruntime.InferenceSession:
    """A short text's operations are too small to share out, so each run has one thread."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _side_by_side(work: Callable[[T], U], items: Sequence[T]) -> list[U]:
    """The caller works from the front, and the second thread, when it is free, from the back."""
    offered = [_SECOND_THREAD.submit(work, item) for item in reversed(items[1:])]
    results = [work(item) for item in items[:1]]
    for item, offer in zip(items[1:], reversed(offered), strict=True):
        results.append(work(item) if offer.cancel() else offer.result())
    return results


def _by_state(scores: dict[str, float], names: Sequence[str]) -> ByState:
    terrible, bad, good, amazing = (scores[name] for name in names)
    return terrible, bad, good, amazing


def _without_gaps(terrible: float, bad: float, good: float, amazing: float) -> ByState:
    """What is true of a worse state and of a better one is true of those between."""
    bad = max(bad, min(terrible, max(good, amazing)))
    return terrible, bad, max(good, min(bad, amazing)), amazing


def _softmax(logits: Floats) -> Floats:
    """SciPy's takes several times as long on a few rows."""
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True), dtype=np.float32)


def _gather(logits: Floats, own_tokens: Floats) -> dict[str, float]:
    """One score for each output, with each window counting by how much own voice it holds."""
    each = np.hstack(
        [expit(logits[:, : len(heads.INDEPENDENT)]), _softmax(logits[:, heads.MOVE_COLUMNS])]
    )
    scores = np.average(each, axis=0, weights=own_tokens + 0.1)
    voiced = own_tokens >= min(3, own_tokens.max())
    scores[_ALARMS] = each[voiced][:, _ALARMS].max(axis=0)
    # A cry for help is heard even where the tagger took the text around it for a pasted one.
    scores[_CRISIS] = each[:, _CRISIS].max()
    return dict(zip(heads.OUTPUTS, np.clip(scores, 0, 1).tolist(), strict=True))


def _phrase(text: str, spans: Ints, figures: Floats, figure: str) -> str | None:
    """The run of whole words around the token likeliest to be a metaphor's topic or vehicle."""
    chance = figures[:, heads.FIGURES.index(figure)]
    if chance.max(initial=0) < 0.25:
        return None
    first = last = int(chance.argmax())
    while first > 0 and chance[first - 1] >= 0.5:
        first -= 1
    while last + 1 < len(spans) and chance[last + 1] >= 0.5:
        last += 1
    return text[spans[first, 0] : spans[last, 1]]


def _unit(vector: Floats) -> Floats:
    unit: Floats = vector / np.linalg.norm(vector)
    unit.flags.writeable = False
    return unit
