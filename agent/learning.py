"""Works through the backlog of messages whose facts have not been extracted yet."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress

from agent.errors import GarbledReply, ModelError, TooLong
from agent.extraction import Extracted, Extractor
from agent.readers import Readers
from persona import Person, Store, StoreError
from persona.errors import Busy
from persona.facts import retracted
from persona.line import in_line

_SWEEP_SECONDS = 2
_RETRY_SECONDS = 30
_GIVE_UP_SECONDS = 24 * 3600 * 7
_AT_ONCE = 8

_log = logging.getLogger(__name__)


class Learner:
    """A turn starts on its own message at once. The sweep finds what a stopped process left."""

    def __init__(self, store: Store, readers: Callable[[], Readers]) -> None:
        self._store = store
        self._readers = readers
        self._sweep: asyncio.Task[None] | None = None
        self._jobs: set[asyncio.Task[bool]] = set()
        self._room = asyncio.Semaphore(_AT_ONCE)

    def start(self) -> None:
        self._sweep = self._sweep or asyncio.create_task(self._keep_sweeping())

    def take_up(self, person: Person) -> asyncio.Task[bool]:
        job = asyncio.create_task(self._work_for(person))
        self._jobs.add(job)
        job.add_done_callback(self._jobs.discard)
        return job

    async def settle(self) -> None:
        """Wait for the jobs that this process has begun."""
        if self._jobs:
            await asyncio.wait(self._jobs)

    async def aclose(self) -> None:
        tasks = [*self._jobs, *filter(None, [self._sweep])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _keep_sweeping(self) -> None:
        backlog = self._store.backlog
        while True:
            with suppress(StoreError):
                now = time.time()
                people = await backlog.due(now)
                finished = await asyncio.gather(*map(self.take_up, people))
                for person, is_finished in zip(people, finished, strict=True):
                    if is_finished:
                        await backlog.cross_off(person, due_by=now)
                if any(finished):
                    continue
            await asyncio.sleep(_SWEEP_SECONDS)

    async def _work_for(self, person: Person) -> bool:
        """Whether nothing of theirs is left. Their messages are taken in order, by one process."""
        store = self._store
        try:
            async with self._room:
                while await store.backlog.oldest(person):
                    async with in_line(store.database, store.backlog.line(person), longest=1):
                        if message := await store.backlog.oldest(person):
                            await self._learn(person, message)
        except Busy:
            return False
        except (ModelError, StoreError) as error:
            _log.warning("Fact extraction will be tried again: %s", error)
            with suppress(StoreError):
                await store.backlog.put_off(person, _RETRY_SECONDS, only_if_listed=True)
            return False
        return True

    async def _learn(self, person: Person, message: str) -> None:
        store = self._store
        (entry,) = await store.archive.get(person, [message])
        held, found = await store.facts.of(person), Extracted([], [])
        if entry and entry.time > time.time() - _GIVE_UP_SECONDS:
            try:
                found = await Extractor(self._readers(), store.embedder).extract(entry, held)
            except (GarbledReply, TooLong) as error:
                _log.warning("No facts were taken from a message: %s", error)
            except ModelError:
                # The model may always refuse this message, and must still get to see the others.
                await store.backlog.send_to_the_back(person, message)
                raise
        # The person may have changed their facts while the model was reading.
        held, retractions = await store.facts.of(person), await store.facts.retractions(person)
        new = [fact for fact in found.new if not retracted(retractions, fact.value, fact.time)]
        outdated = [fact for fact in found.outdated if fact in held]
        changes = store.facts.changes(person, held, new, outdated)
        await store.backlog.finish(person, message, changes)
