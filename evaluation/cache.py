"""Answers kept on disk, so that a run which is repeated or was cut short asks nothing twice."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Generic, Literal, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from evaluation.files import write_text

T = TypeVar("T")


class _Kept(BaseModel, Generic[T], frozen=True):
    format: Literal[1] = 1
    answer: T


class CallCache:
    """A file for each answer, named by a digest of the question. `fresh` asks everything again."""

    def __init__(self, folder: Path, *, fresh: bool = False) -> None:
        self.folder = folder
        self.hits = 0
        self.misses = 0
        self._fresh = fresh

    async def answer(self, question: object, form: type[T], ask: Callable[[], Awaitable[T]]) -> T:
        """`question` is all that the answer depends on. Both are anything pydantic can write."""
        path = self.folder / f"{fingerprint(question)}.json"
        kept: type[_Kept[T]] = _Kept[form]  # type: ignore[valid-type]
        if not self._fresh and (found := await asyncio.to_thread(_load, path, kept)):
            self.hits += 1
            return found.answer
        answer = await ask()
        self.misses += 1
        await asyncio.to_thread(write_text, path, kept(answer=answer).model_dump_json())
        return answer


def fingerprint(value: object) -> str:
    return hashlib.sha256(to_json(value)).hexdigest()[:32]


def _load(path: Path, kept: type[_Kept[T]]) -> _Kept[T] | None:
    """A damaged answer, or one in another format, is asked for again."""
    try:
        return kept.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return None
