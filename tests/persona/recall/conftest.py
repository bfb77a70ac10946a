import uuid
from contextlib import aclosing

import pytest
from platformdirs import user_cache_path

from persona.archive import Archive, Entry
from persona.database import Database
from persona.person import Person
from reading.embedder import Embedder
from tactful.embedded.embedder import embedder_folder


class History:
    """One person's archive, as one worker sees it."""

    def __init__(self, database, archive, person):
        self.database, self.archive, self.person = database, archive, person

    async def add(self, content, id=None, **fields):
        entry = Entry(id=id or content, content=content, **{"role": "user", "time": 0} | fields)
        await self.extend([entry])
        return entry

    async def extend(self, entries):
        await self.database.write(await self.archive.additions(self.person, entries))

    async def remove(self, *ids):
        await self.database.write(self.archive.removals(self.person, ids))

    async def erase(self):
        await self.database.write([("DEL", key) for key in self.archive.keys(self.person)])

    async def search(self, query, k=5, **options):
        return await self.archive.search(self.person, query, k, **options)

    async def ids(self, query, k=5, **options):
        return [found.entry.id for found in await self.search(query, k, **options)]

    async def relevant(self, query):
        return [found.entry.id for found in await self.search(query) if found.relevant]


@pytest.fixture(scope="session")
def embedder():
    return Embedder(embedder_folder(user_cache_path("tactful")))


@pytest.fixture
async def worker(redis_url, embedder):
    """Makes another worker's view of the same person, or of `person`."""
    someone = Person("test", "archive", uuid.uuid4().hex)
    archives = []

    def start(embedder=embedder, person=someone, **options):
        archives.append(Archive(database, embedder, **options))
        return History(database, archives[-1], person)

    async with aclosing(Database(redis_url)) as database:
        yield start
        for archive in archives:
            await archive.aclose()


@pytest.fixture
def history(worker):
    return worker()
