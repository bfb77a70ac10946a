"""From settings to an open store. It needs no language model."""

import asyncio
from collections.abc import Iterator
from contextlib import ExitStack, aclosing, contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from platformdirs import user_cache_path

from persona import Store, StoreError
from persona.database import Database
from persona.state import StateModel
from reading import Reader, ReadingError
from reading.embedder import Embedder
from tactful.embedded.embedder import embedder_folder
from tactful.embedded.redis import embedded_redis
from tactful.errors import TactfulError
from tactful.settings import Settings


@dataclass(frozen=True)
class Storage:
    """All that a process needs to open the store."""

    redis_url: str = field(repr=False)
    dedicated: bool
    embedder: Path
    states_last: timedelta

    def open(self, reader: Reader) -> Store:
        return Store(
            Database(self.redis_url),
            Embedder(self.embedder),
            StateModel(reader.version),
            states_last=self.states_last,
            own_redis=self.dedicated,
        )


@contextmanager
def running_storage(settings: Settings) -> Iterator[Storage]:
    cache_dir = user_cache_path("tactful")
    try:
        with ExitStack() as stack:
            redis_url = settings.redis_url or stack.enter_context(
                embedded_redis(data_dir=settings.data_dir, cache_dir=cache_dir)
            )
            asyncio.run(_check_redis(redis_url))
            retention = timedelta(days=settings.state_retention_days)
            dedicated = settings.redis_dedicated or not settings.redis_url
            yield Storage(redis_url, dedicated, embedder_folder(cache_dir), retention)
    except (ReadingError, StoreError) as error:
        raise TactfulError(str(error)) from error


async def _check_redis(url: str) -> None:
    try:
        async with aclosing(Database(url)) as database:
            await database.ping()
    except StoreError as error:
        raise TactfulError(f"{str(error).rstrip('.')}. Check TACTFUL_REDIS_URL.") from error
