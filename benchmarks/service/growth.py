"""A long history and a full Redis, beside none; and how long they hold up everyone else."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable

from redis import Redis

from benchmarks.service.bench import Bench, bench, scaled
from benchmarks.service.rows import Row, timed
from benchmarks.simulated import INSTANT, prose

MESSAGES, USERS, TURNS = 10_000, 100_000, 50
_PING_SECONDS = 0.005
_BATCH = 1000

# Each of KEYS is copied under the hash tags ARGV[1] to ARGV[2], which are as long as real ones.
_CLONE = """
for n = ARGV[1], ARGV[2] do
  local tag = string.format('{%032d}', n)
  for _, key in ipairs(KEYS) do redis.call('COPY', key, (string.gsub(key, '{.*}', tag))) end
end
"""


async def history(scale: float) -> AsyncIterator[Row]:
    count, turns = scaled(MESSAGES, scale), scaled(TURNS, scale)
    messages = [
        {"role": ("user", "assistant")[n % 2], "content": " ".join(prose(28))} for n in range(count)
    ]
    body = json.dumps({"messages": messages}).encode()
    async with bench(INSTANT) as it:

        async def fetch(method: str, path: str, data: bytes | None = None) -> None:
            async with it.http.request(method, f"{it.url}/users/old{path}", data=data) as response:
                response.raise_for_status()
                await response.read()

        async def talk() -> None:
            for n in range(turns // 2):
                await it.turn("old", f"first {n}")

        for work, what in (
            (fetch("POST", "/messages", body), f"an import of {count:,} messages"),
            (talk(), "that person's first turns"),
            (fetch("GET", ""), "their export"),
        ):
            longest, seconds = await _longest_stall(it, work)
            yield Row(
                f"The event loop's longest stall during {what}",
                f"{1000 * longest:.0f} ms in {seconds:.1f} s",
            )
        old, new = [], []
        for n in range(turns):
            old.append((await it.turn("old", str(n))).last)
            new.append((await it.turn()).last)
    yield timed(f"A turn with {count:,} messages, against a new user's", old, new, "ms", "≤ 1.5")


async def users(scale: float) -> AsyncIterator[Row]:
    count, conversations = scaled(USERS, scale), scaled(10, scale)
    async with bench(INSTANT) as it:
        with Redis.from_url(it.redis_url) as redis:
            redis.flushall()
            await it.turn()
            one_user = [key for key in redis.keys("*") if not key.endswith(b":rate")]
            before = _sizes(redis)
            for n in range(TURNS):
                await it.turn("steady", str(n // 10))
            lasting, expiring = (
                (now - then) / TURNS for then, now in zip(before, _sizes(redis), strict=True)
            )

            empty = [turn for _ in range(conversations) for turn in await it.conversation()]
            used = await asyncio.to_thread(_fill, redis, one_user, count)
            full = [turn for _ in range(conversations) for turn in await it.conversation()]
    measure = f"A turn with {count:,} users in Redis, against an empty one"
    yield timed(measure, full, empty, "ms", "≤ 1.5")
    yield Row("Redis for a user of one turn", f"{used / count / 1000:.1f} KB")
    yield Row(
        "Redis for each further turn",
        f"{lasting / 1000:.1f} KB, and {expiring / 1000:.1f} KB that expires",
    )


async def _longest_stall(it: Bench, work: Awaitable[None]) -> tuple[float, float]:
    """The longest that a trivial request waits while the work goes on, and how long that takes."""
    working, began, longest = asyncio.ensure_future(work), time.perf_counter(), 0.0
    while not working.done():
        started = time.perf_counter()
        async with it.http.get(f"{it.url}/models/tactful") as response:
            await response.read()
        longest = max(longest, time.perf_counter() - started)
        await asyncio.sleep(_PING_SECONDS)
    await working
    return longest, time.perf_counter() - began


def _sizes(redis: Redis) -> tuple[int, int]:
    """The bytes in keys that last, and in keys that expire."""
    sizes = [
        (redis.ttl(key) > 0, redis.memory_usage(key, samples=0) or 0) for key in redis.keys("*")
    ]
    return tuple(sum(size for ends, size in sizes if ends is kind) for kind in (False, True))


def _fill(redis: Redis, one_user: list[bytes], count: int) -> int:
    """The bytes that so many copies of a real user take."""
    before = redis.info("memory")["used_memory"]
    # A rewrite of the log would take one of the cores, and only this sudden filling would cause it.
    redis.config_set("auto-aof-rewrite-percentage", 0)
    for first in range(0, count, _BATCH):
        redis.eval(_CLONE, len(one_user), *one_user, first + 1, min(first + _BATCH, count))
    assert redis.dbsize() > count * len(one_user)
    return redis.info("memory")["used_memory"] - before
