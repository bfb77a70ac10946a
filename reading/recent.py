"""A reader that does not read a recent text twice, as each turn looks back at earlier ones."""

import hashlib
import threading
from collections import OrderedDict

from reading.labels import Reading
from reading.reader import Reader

# In segments, with a reading's other fields counted as 40 of them: about 25 MB.
_ROOM = 160_000
_FIXED_SIZE = 40


class RecentReader(Reader):
    """It keeps readings under digests, and never the texts."""

    def __init__(self, room: int = _ROOM) -> None:
        super().__init__()
        self._room = room
        self._recent: OrderedDict[bytes, Reading] = OrderedDict()
        self._lock = threading.Lock()

    def _read(self, text: str) -> Reading:
        key = hashlib.sha256(text.encode(errors="surrogatepass")).digest()
        with self._lock:
            if key in self._recent:
                self._recent.move_to_end(key)
                return self._recent[key]
        reading = super()._read(text)
        with self._lock:
            if key not in self._recent:
                self._recent[key] = reading
                self._room -= _size(reading)
            while self._room < 0:
                self._room += _size(self._recent.popitem(last=False)[1])
        return reading


def _size(reading: Reading) -> int:
    return _FIXED_SIZE + len(reading.segments)
