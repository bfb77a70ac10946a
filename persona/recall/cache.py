"""A worker's indexes, brought up to date with Redis before every use."""

import asyncio
from collections import OrderedDict
from collections.abc import Sequence
from weakref import WeakValueDictionary

from persona.database import pages
from persona.person import Person
from persona.recall.index import Index
from persona.recall.shelf import Shelf, Version

# What Python spends on an index however small it is.
_OVERHEAD = 4096


class IndexCache:
    """Holds `capacity` bytes at most, and drops the people who were searched longest ago."""

    def __init__(self, dimensions: int, capacity: int) -> None:
        self._dimensions = dimensions
        self._capacity = capacity
        self._held: OrderedDict[Person, tuple[Version, Index]] = OrderedDict()
        self._locks: WeakValueDictionary[Person, asyncio.Lock] = WeakValueDictionary()
        self.size = 0

    async def current(self, person: Person, shelf: Shelf) -> Index | None:
        """None if nothing is kept of the person."""
        # Searches that arrive together share one load.
        async with self._locks.setdefault(person, asyncio.Lock()):
            fresh = await self._updated(person, shelf) or await self._loaded(shelf)
            self.drop(person)
            if fresh is None:
                return None
            self._hold(person, *fresh)
            return fresh[1]

    def drop(self, person: Person) -> None:
        if held := self._held.pop(person, None):
            self.size -= held[1].size + _OVERHEAD

    def _hold(self, person: Person, version: Version, index: Index) -> None:
        if index.size + _OVERHEAD <= self._capacity:
            self._held[person] = version, index
            self.size += index.size + _OVERHEAD
        while self.size > self._capacity:
            self.drop(next(iter(self._held)))

    async def _updated(self, person: Person, shelf: Shelf) -> tuple[Version, Index] | None:
        if person not in self._held:
            return None
        version, index = self._held[person]
        if (changes := await shelf.changes(version)) is None:
            return None
        version, ids = changes
        return version, await self._with(index, shelf, list(ids)) if ids else index

    async def _loaded(self, shelf: Shelf) -> tuple[Version, Index] | None:
        # The version is read first, so whatever changes during the load is read again next time.
        if (version := await shelf.version()) is None:
            return None
        return version, await self._with(Index.of([], self._dimensions), shelf, await shelf.ids())

    async def _with(self, index: Index, shelf: Shelf, ids: Sequence[str]) -> Index:
        parts = [
            await asyncio.to_thread(Index.of, await shelf.stored(page), self._dimensions)
            for page in pages(ids)
        ]
        return await asyncio.to_thread(lambda: Index.joined([index.without(ids), *parts]))
