"""One Redis or a Redis Cluster, and the atomic write that everything kept goes through."""

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError
from redis import exceptions
from redis.asyncio import BlockingConnectionPool, Redis, RedisCluster
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from persona.errors import StoreError

Argument = str | bytes | int | float
Command = tuple[Argument, ...]
"""A Redis command whose only key comes straight after its name."""

OUTAGE_SECONDS = 5
"""Commands wait this long for a Redis that has gone away. After that they fail at once."""
PAGE = 128
"""Reading so many records holds the event loop for a millisecond or two."""

_CONNECTIONS = 50
_RETRY_SECONDS = 0.1
_PASSING = (
    exceptions.ConnectionError,
    exceptions.TimeoutError,
    exceptions.ClusterDownError,
    exceptions.SlotNotCoveredError,
)

# ARGV holds each command as its length, its name and its arguments; KEYS holds their keys. The
# first `conditions` of them must each answer something other than nil or 0. The shebang makes a
# full Redis refuse the whole script, not stop half way.
_WRITE = """#!lua
local conditions, at = tonumber(ARGV[1]), 2
for i, key in ipairs(KEYS) do
  local size = tonumber(ARGV[at])
  local answer = redis.call(ARGV[at + 1], key, unpack(ARGV, at + 2, at + size))
  if i <= conditions and (not answer or answer == 0) then return 0 end
  at = at + size + 1
end
return 1
"""


class Record(BaseModel, frozen=True):
    """Anything stored as JSON."""

    format: Literal[1] = 1


R = TypeVar("R", bound=BaseModel)
T = TypeVar("T")


class Database:
    """Answers are bytes. The keys of one call must share a hash tag, as a person's do.

    A call whose answer is lost is sent again, so it may run twice. A write that must not goes
    through a `Place` in line.
    """

    def __init__(self, url: str) -> None:
        try:
            # The default pool fails commands under load where this one makes them wait.
            pool = BlockingConnectionPool.from_url(url, max_connections=_CONNECTIONS, protocol=2)
        except ValueError as error:
            raise StoreError(f"The Redis URL is not valid: {error}") from None
        self._url = url
        self._node = Redis.from_pool(pool)
        self._client: Any = None
        self._connecting = asyncio.Lock()
        # A cluster's own pools fail when they are full.
        self._room = asyncio.Semaphore(_CONNECTIONS)
        self._away_since: float | None = None

    async def run(self, *command: Argument) -> Any:
        """One command, answered in redis-py's shapes for RESP2."""
        return await self._patiently(lambda client: client.execute_command(*command))

    async def run_all(self, commands: Sequence[Command]) -> list[Any]:
        """Several commands in one round trip, which is not atomic. Any keys will do."""

        async def send(client: Any) -> Any:
            async with client.pipeline(transaction=False) as pipeline:
                for command in commands:
                    pipeline.execute_command(*command)
                return await pipeline.execute()

        return list(await self._patiently(send))

    async def script(self, source: str, keys: Sequence[str], *arguments: Argument) -> Any:
        name = hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest()

        async def send(client: Any) -> Any:
            try:
                return await client.evalsha(name, len(keys), *keys, *arguments)
            except exceptions.NoScriptError:
                return await client.eval(source, len(keys), *keys, *arguments)

        return await self._patiently(send)

    async def write(self, commands: Sequence[Command], *, only_if: Sequence[Command] = ()) -> bool:
        """Run all the commands at once, or none of them if a condition answers nil or 0.

        A command may have a few thousand arguments at most.
        """
        every = [*only_if, *commands]
        if not every:
            return True
        arguments = [part for name, _, *rest in every for part in (len(rest) + 1, name, *rest)]
        keys = [str(command[1]) for command in every]
        return bool(await self.script(_WRITE, keys, len(only_if), *arguments))

    async def records(self, kind: type[R], keys: Sequence[str]) -> list[R | None]:
        return [
            parse(kind, record) if record else None
            for page in pages(keys)
            for record in await self.run("MGET", *page)
        ]

    async def ping(self) -> None:
        """Fails unless every node answers right now."""
        with reported():
            client = await self._connected()
            nodes = {} if client is self._node else {"target_nodes": RedisCluster.PRIMARIES}
            async with self._room:
                await client.ping(**nodes)

    async def rewrite_log(self) -> None:
        """Have one server write its append-only file afresh, without what has been deleted."""
        # A rewrite that is under way began before the deletion.
        while (await self.run("INFO", "persistence")).get("aof_rewrite_in_progress"):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        with suppress(StoreError):  # Another erasure has just started one.
            await self.run("BGREWRITEAOF")

    async def aclose(self) -> None:
        if self._client not in (None, self._node):
            await self._client.aclose()
        await self._node.aclose()

    async def _patiently(self, send: Callable[[Any], Awaitable[Any]]) -> Any:
        """A restart is waited out, so that it costs no turn. A longer outage holds nobody up."""
        with reported():
            client = await self._connected()
            deadline, task = None, asyncio.current_task()
            cancellations = task.cancelling() if task else 0
            while True:
                try:
                    async with self._room:
                        answer = await send(client)
                except _PASSING:
                    self._away_since = self._away_since or time.monotonic()
                    # Its own, since a cluster's other nodes go on answering other calls.
                    deadline = deadline or self._away_since + OUTAGE_SECONDS
                    if time.monotonic() > deadline:
                        raise
                    await asyncio.sleep(_RETRY_SECONDS)
                else:
                    self._away_since = None
                    # On Python 3.11, redis-py loses a cancellation that comes as a command is sent.
                    if task and task.cancelling() > cancellations:
                        raise asyncio.CancelledError
                    return answer

    async def _connected(self) -> Any:
        """The server says whether it is part of a cluster, so no setting has to."""
        if self._client is None:
            async with self._connecting:
                if self._client is None:
                    clustered = (await self._node.info("cluster")).get("cluster_enabled")
                    self._client = self._cluster() if clustered else self._node
        return self._client

    def _cluster(self) -> RedisCluster:
        return RedisCluster.from_url(self._url, protocol=2, retry=Retry(NoBackoff(), 0))


def pages(items: Sequence[T], size: int = PAGE) -> Iterator[Sequence[T]]:
    return (items[at : at + size] for at in range(0, len(items), size))


def parse(kind: type[R], stored: str | bytes) -> R:
    with reported():
        return kind.model_validate_json(stored)


@contextmanager
def reported() -> Iterator[None]:
    """Errors are not chained: Redis and pydantic both repeat the stored text in theirs."""
    try:
        yield
    except (exceptions.RedisError, exceptions.RedisClusterException) as error:
        # In a pipeline, redis-py puts the failed command before the cause.
        cause = str(error).rpartition("caused error: ")[2]
        raise StoreError(f"Redis is not usable: {cause}") from None
    except ValidationError:
        raise StoreError(
            "A stored record is damaged, or was written by a newer Tactful. It was left as it is."
        ) from None
