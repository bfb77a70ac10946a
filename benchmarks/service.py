"""What `tactful serve` adds to a simulated hosted model, each beside its comparison.

python -m benchmarks.service [answer] [prefix] [overhead] [load] [history]
"""

import asyncio
import random
import sys
import tempfile
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp
import numpy as np
from platformdirs import user_cache_path
from redis import Redis

from benchmarks.simulated import HOSTED, INSTANT, Pace, Simulated, prose, simulated
from tactful.embedded.redis import embedded_redis
from tests.support.program import environment, serving

REPEATS = 5
TURNS = 200
CALLERS, LOAD_SECONDS = 32, 15


@dataclass(frozen=True)
class Bench:
    http: aiohttp.ClientSession
    model: Simulated
    url: str
    redis: Redis

    async def call(self, url: str, messages: list[Any], **fields: Any) -> tuple[float, float]:
        """Seconds to the first word and to the last."""
        body = {"model": "tactful", "stream": True, "messages": messages, **fields}
        started, first = time.perf_counter(), 0.0
        async with self.http.post(f"{url}/chat/completions", json=body) as response:
            async for line in response.content:
                assert b'"error"' not in line, line
                if not first and b'"content": "' in line and b'"content": ""' not in line:
                    first = time.perf_counter() - started
        return first, time.perf_counter() - started

    async def plain(self, system: str = "", **fields: Any) -> tuple[float, float]:
        return await self.call(self.model.url, _messages(system), **fields)

    async def turn(
        self, user: str = "", conversation: str = "c", system: str = ""
    ) -> tuple[float, float]:
        named = {"user": user or uuid.uuid4().hex, "tactful": {"conversation": conversation}}
        return await self.call(self.url, _messages(system), **named)


def _messages(system: str) -> list[dict[str, str]]:
    _, thing, *_, year, _, _, _ = prose(14)
    question = {"role": "user", "content": f"What did a {thing} look like in {year}?"}
    return [{"role": "system", "content": system}, question] if system else [question]


@asynccontextmanager
async def bench(pace: Pace, workers: int = 1) -> AsyncIterator[Bench]:
    with (
        tempfile.TemporaryDirectory() as folder,
        simulated(pace) as model,
        embedded_redis(data_dir=Path(folder), cache_dir=user_cache_path("tactful")) as redis,
    ):
        settings = {"context_tokens": 32768, "user_rate": 0, "log_level": "warning"}
        env = environment(model="openai:simulated", base_url=model.url, redis_url=redis, **settings)
        with serving("--workers", str(workers), cwd=folder, env=env) as served:
            async with aiohttp.ClientSession(read_bufsize=2**20) as http:
                it = Bench(http, model, f"{served.url}/v1", Redis.from_url(redis))
                await asyncio.gather(*(it.turn() for _ in range(4 * workers)))
                model.spent()
                yield it


def row(label: str, ours: float, theirs: float, unit: str = "") -> None:
    print(
        f"| {label} | {ours:,.4g}{unit} | {theirs:,.4g}{unit} | {ours / theirs:.2f} |", flush=True
    )


async def answer() -> None:
    async with bench(HOSTED) as it:
        first, last = np.median([await it.turn() for _ in range(REPEATS)], axis=0)
        ours = it.model.spent()
        _, plain = np.median([await it.plain() for _ in range(REPEATS)], axis=0)
        once = it.model.spent()
        # Whole answers side by side, then a short rating of each side by side.
        candidates, started = ours["calls"] // REPEATS, time.perf_counter()
        for limit in (HOSTED.reply_tokens, 1):
            await asyncio.gather(*(it.plain(max_tokens=limit) for _ in range(candidates)))
        best_of, rival = time.perf_counter() - started, it.model.spent()
    generated = ours["generated"] / REPEATS
    row(f"First word, against best-of-{candidates}", first, best_of, " s")
    row(f"Tokens generated, against best-of-{candidates}", generated, rival["generated"])
    row("Last word, against a plain call", last, plain, " s")
    row("Tokens generated, against a plain call", generated, once["generated"] / REPEATS)


async def prefix() -> None:
    async with bench(Pace(0.01, 2000, 60)) as it:
        fresh = []
        for ask in (it.turn, it.plain):
            system = " ".join(prose(8000))
            for _ in range(REPEATS):
                await ask(system=system)
            fresh.append(it.model.spent()["fresh"])
    row(f"New prompt tokens in {REPEATS} turns under an 8,000-token system prompt", *fresh)


async def overhead() -> None:
    async with bench(INSTANT) as it:
        user = uuid.uuid4().hex
        turns = [(await it.turn(f"{user} {n // 5}"))[1] for n in range(TURNS)]
        calls = np.median([(await it.plain())[1] for _ in range(TURNS)])
    median, worst = 1000 * (np.percentile(turns, [50, 99]) - calls)
    print(f"Own time per turn: median {median:.0f} ms, 99th percentile {worst:.0f} ms")


async def load() -> None:
    async def keep_talking(until: float) -> int:
        turns, user = 0, uuid.uuid4().hex
        while time.perf_counter() < until:
            await it.turn(f"{user} {turns // 5}")
            turns += 1
        return turns

    async with bench(INSTANT, workers=2) as it:
        started = time.perf_counter()
        turns = await asyncio.gather(
            *(keep_talking(started + LOAD_SECONDS) for _ in range(CALLERS))
        )
        print(f"Turns a second, on two workers: {sum(turns) / (time.perf_counter() - started):.1f}")


async def history() -> None:
    async with bench(INSTANT) as it:
        figures = []
        for count in (10_000, 100):
            user = uuid.uuid4().hex
            messages = [
                {"role": random.choice(["user", "assistant"]), "content": " ".join(prose(28))}
                for _ in range(count)
            ]
            async with it.http.post(
                f"{it.url}/users/{user}/messages", json={"messages": messages}
            ) as done:
                done.raise_for_status()
            seconds = [(await it.turn(user, str(n)))[1] for n in range(40)]
            figures.append((1000 * np.median(seconds), it.model.spent()["prompt"] / 40))
        row("A turn with 10,000 messages, against 100", figures[0][0], figures[1][0], " ms")
        row("Its prompt tokens", figures[0][1], figures[1][1])

        before, user = set(it.redis.keys()), uuid.uuid4().hex
        for n in range(TURNS):
            await it.turn(user, str(n // 10))
        kept = [key for key in set(it.redis.keys()) - before if b":why:" not in key]
        size = sum(it.redis.memory_usage(key, samples=0) or 0 for key in kept) / (2 * TURNS)
        print(f"Redis per message of a real turn, apart from explanations: {size:,.0f} bytes")


if __name__ == "__main__":
    for measure in (answer, prefix, overhead, load, history):
        if measure.__name__ in sys.argv or len(sys.argv) == 1:
            asyncio.run(measure())
