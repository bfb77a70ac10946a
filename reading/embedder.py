"""A frozen sentence embedder. It is kept apart from the reader, which training would move."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from reading.labels import Floats
from reading.reader import ReadingError, session
from reading.recent import Recent
from reading.tokens import encodable

MODEL_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"

# A long text is known by its opening and its close, where people say what they want.
_OPENING, _CLOSE = 128, 64
_CHARACTERS_A_TOKEN = 12
_RECENT_VECTORS = 8192


class Embedder:
    """A mean-pooled BERT in ONNX. One instance may be shared between threads."""

    def __init__(self, folder: Path) -> None:
        checksum = 0
        for name in (MODEL_FILE, TOKENIZER_FILE):
            if not (folder / name).is_file():
                raise ReadingError(f"The embedder's file {folder / name} is missing.")
            checksum = zlib.crc32((folder / name).read_bytes(), checksum)
        self.name = f"{checksum:08x}"
        """Changes with the files."""
        self._session = session(folder / MODEL_FILE)
        self._tokenizer = Tokenizer.from_file(folder / TOKENIZER_FILE).compile()
        self.dimensions: int = self._session.get_outputs()[0].shape[-1]
        # A person's facts are compared with each of their messages.
        self._recent: Recent[Floats] = Recent(_RECENT_VECTORS, lambda _: 1)

    def embed(self, texts: Sequence[str]) -> Floats:
        """One unit row a text. Each is run alone: in a batch, quantised texts move each other."""
        rows = np.empty((len(texts), self.dimensions), dtype=np.float32)
        for row, text in zip(rows, texts, strict=True):
            row[:] = self._recent.get(text, self._embed)
        return rows

    def _embed(self, text: str) -> Floats:
        ids = np.array([self._ids(text)], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean))

    def _ids(self, text: str) -> list[int]:
        opening, close = _OPENING * _CHARACTERS_A_TOKEN, _CLOSE * _CHARACTERS_A_TOKEN
        if len(text) > opening + close:
            text = f"{text[:opening]} {text[-close:]}"
        text = encodable(text)
        ids: list[int] = self._tokenizer.encode(text, padding=None, truncation=None).ids
        return ids[:_OPENING] + ids[_OPENING:][-_CLOSE:]
