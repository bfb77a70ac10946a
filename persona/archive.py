"""Everything a person and Tactful have said to each other. No other place holds the text."""

import asyncio
import logging
from collections.abc import Collection, Sequence

from persona.audience import may_repeat
from persona.database import Command, Database, pages, parse
from persona.errors import StoreError
from persona.person import Person
from persona.recall.cache import IndexCache
from persona.recall.entry import Entry, Found
from persona.recall.index import Index, quantised
from persona.recall.ranking import Ranker, Ranking
from persona.recall.shelf import Shelf
from reading.embedder import Embedder

__all__ = ["Archive", "Entry", "Found", "Ranking"]

CACHE_BYTES = 96 * 2**20
_REBUILD_BATCH = 32
# A short history is rebuilt within the search that finds it stale. A long one is searched by
# keyword until its vectors arrive.
_REBUILD_WAIT_SECONDS = 1

_log = logging.getLogger(__name__)


class Archive:
    def __init__(
        self, database: Database, embedder: Embedder, *, cache_bytes: int = CACHE_BYTES
    ) -> None:
        self._database = database
        self._embedder = embedder
        self._ranker = Ranker(embedder)
        self._cache = IndexCache(embedder.dimensions, cache_bytes)
        self._rebuilds: dict[Person, asyncio.Task[None]] = {}
        self._rebuilding = asyncio.Lock()

    async def additions(self, person: Person, entries: Sequence[Entry]) -> list[Command]:
        """Commands for the caller's atomic write. An id that exists is replaced, in its place."""
        if not entries:
            return []
        return await self._shelf(person).additions(entries, await self._vectors(entries))

    def removals(self, person: Person, ids: Collection[str]) -> list[Command]:
        """Commands for the caller's atomic write. Unknown ids are passed over."""
        return self._shelf(person).removals(list(ids)) if ids else []

    def keys(self, person: Person) -> list[str]:
        """Every key that may be used. Delete them in one write to erase the person."""
        return self._shelf(person).keys

    @property
    def cached_bytes(self) -> int:
        return self._cache.size

    def release(self, person: Person) -> None:
        """Free this worker's index of someone erased, which could never be used again."""
        self._cache.drop(person)

    async def get(self, person: Person, ids: Sequence[str]) -> list[Entry | None]:
        shelf = self._shelf(person)
        entries: list[Entry | None] = []
        for page in pages(ids):
            records = await shelf.records(page)
            entries += [parse(Entry, records[id]) if id in records else None for id in page]
        return entries

    async def entries(self, person: Person) -> list[Entry]:
        """All of them, in the order they were added."""
        return await self._existing(person, await self._shelf(person).ids())

    async def latest(self, person: Person, count: int) -> list[Entry]:
        """The last `count`, oldest first."""
        ids = await self._shelf(person).latest(count) if count > 0 else []
        return await self._existing(person, ids)

    async def count(self, person: Person) -> int:
        return await self._shelf(person).count()

    async def search(
        self,
        person: Person,
        query: str,
        k: int,
        *,
        audience: str | None = None,
        skip: Collection[str] = (),
    ) -> list[Found]:
        """The best `k` at most, best first, of those that may be repeated to `audience`."""
        ranking = await self.ranking(person, query, audience) if k > 0 else None
        return await self.best(person, ranking, k, skip) if ranking else []

    async def ranking(self, person: Person, query: str, audience: str | None) -> Ranking | None:
        """The slow half of a search. None if there is nothing to find."""
        if not query.strip() or not (index := await self._index(person)):
            return None
        return await asyncio.to_thread(self._ranker.ranking, index, query, audience)

    async def best(
        self, person: Person, ranking: Ranking, k: int, skip: Collection[str]
    ) -> list[Found]:
        hits, audience = ranking.best(k, skip), ranking.audience
        # The text comes from Redis, so what was erased or replaced a moment ago stays gone.
        entries = await self.get(person, [hit.id for hit in hits])
        return [
            Found(entry, hit.score, hit.relevant)
            for hit, entry in zip(hits, entries, strict=True)
            if entry and (audience is None or may_repeat(entry.audience, audience))
        ]

    async def aclose(self) -> None:
        """Stop rebuilding vectors. A later search carries on from there."""
        rebuilds = list(self._rebuilds.values())
        for rebuild in rebuilds:
            rebuild.cancel()
        await asyncio.gather(*rebuilds, return_exceptions=True)

    def _shelf(self, person: Person) -> Shelf:
        return Shelf(self._database, person, self._embedder.name)

    async def _existing(self, person: Person, ids: Sequence[str]) -> list[Entry]:
        return [entry for entry in await self.get(person, ids) if entry]

    async def _vectors(self, entries: Sequence[Entry]) -> list[bytes]:
        texts = [entry.content for entry in entries]
        return await asyncio.to_thread(lambda: list(map(quantised, self._embedder.embed(texts))))

    async def _index(self, person: Person) -> Index | None:
        shelf = self._shelf(person)
        index = await self._cache.current(person, shelf)
        if not index or person in self._rebuilds or not (stale := index.unembedded()):
            return index
        rebuild = self._rebuilds[person] = asyncio.create_task(self._rebuild(shelf, stale))
        rebuild.add_done_callback(lambda _: self._rebuilds.pop(person))
        await asyncio.wait([rebuild], timeout=_REBUILD_WAIT_SECONDS)
        return await self._cache.current(person, shelf)

    async def _rebuild(self, shelf: Shelf, ids: Sequence[str]) -> None:
        try:
            for batch in pages(ids, _REBUILD_BATCH):
                # People take turns, so that a new model costs one core and not all of them.
                async with self._rebuilding:
                    if records := await shelf.records(batch):
                        entries = [parse(Entry, record) for record in records.values()]
                        await shelf.replace_vectors(records, await self._vectors(entries))
        except StoreError as error:
            _log.warning("Rebuilding vectors stopped, until the next search: %s", error)
