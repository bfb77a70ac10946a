"""Results for recent texts, which each turn looks back at. They are kept under digests."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

from reading.labels import Reading
from reading.reader import Reader

T = TypeVar("T")

# In segments, with a reading's other fields counted as 40 of them: about 25 MB.
_ROOM = 160_000
_FIXED_SIZE = 40


class Recent(Generic[T]):
    """The least recently used give way. One instance may be shared between threads."""

    def __init__(self, room: int, size: Callable[[T], int]) -> None:
        self._room = room
        self._size = size
        self._results: OrderedDict[bytes, T] = OrderedDict()
        self._lock = threading.Lock()

    def known(self, text: str) -> T | None:
        key = _key(text)
        with self._lock:
            if key in self._results:
                self._results.move_to_end(key)
            return self._results.get(key)

    def get(self, text: str, compute: Callable[[str], T]) -> T:
        if (result := self.known(text)) is not None:
            return result
        key, result = _key(text), compute(text)
        with self._lock:
            if key not in self._results:
                self._results[key] = result
                self._room -= self._size(result)
            while self._room < 0:
                self._room += self._size(self._results.popitem(last=False)[1])
        return result


class RecentReader(Reader):
    def __init__(self, room: int = _ROOM) -> None:
        super().__init__()
        self._recent: Recent[Reading] = Recent(room, lambda each: _FIXED_SIZE + len(each.segments))

    def known(self, text: str) -> Reading | None:
        return self._recent.known(text)

    def _read(self, text: str) -> Reading:
        return self._recent.get(text, super()._read)


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()
