"""The real server with its default limits, a real Redis, the simulated model, and a client."""

import asyncio
import json
import tempfile
import time
import uuid
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiohttp
from platformdirs import user_cache_path

from benchmarks.simulated import Pace, Simulated, prose, simulated
from tactful.embedded.redis import embedded_redis
from tests.support.program import Served, environment, serving

TURNS_A_CONVERSATION = 5


class FailedTurn(Exception):
    pass


@dataclass(frozen=True)
class Heard:
    first: float
    last: float
    """Seconds to the first word, and to the end of the response."""
    text: str
    explanation: dict[str, Any]


@dataclass(frozen=True)
class Bench:
    http: aiohttp.ClientSession
    model: Simulated
    redis_url: str
    served: Served

    @property
    def url(self) -> str:
        return f"{self.served.url}/v1"

    async def plain(self, message: str = "", system: str = "") -> Heard:
        return await self._call(self.model.url, message, system)

    async def turn(
        self, user: str = "", conversation: str = "c", message: str = "", system: str = ""
    ) -> Heard:
        """By default a new person asks a new question."""
        named = {"user": user or uuid.uuid4().hex, "tactful": {"conversation": conversation}}
        return await self._call(self.url, message, system, **named)

    async def conversation(self) -> list[float]:
        """The seconds that each turn of a new person's conversation takes."""
        user = uuid.uuid4().hex
        return [(await self.turn(user)).last for _ in range(TURNS_A_CONVERSATION)]

    async def _call(self, url: str, message: str, system: str, **fields: Any) -> Heard:
        messages = [{"role": "system", "content": system}] if system else []
        messages.append({"role": "user", "content": message or question()})
        body = {"model": "tactful", "stream": True, "messages": messages, **fields}
        started, arrivals = time.perf_counter(), []
        async with self.http.post(f"{url}/chat/completions", json=body) as response:
            async for line in response.content:
                arrivals.append((time.perf_counter() - started, line))
        return _heard(arrivals, time.perf_counter() - started)


def question() -> str:
    _, thing, *_, year, _, _, _ = prose(14)
    return f"What did a {thing} look like in {year}?"


def scaled(size: int, scale: float) -> int:
    return max(round(size * scale), 2)


@contextmanager
def backing(pace: Pace) -> Iterator[tuple[Simulated, str, Path]]:
    """The model, the URL of an empty Redis, and a folder to run in."""
    with (
        tempfile.TemporaryDirectory() as folder,
        simulated(pace) as model,
        embedded_redis(data_dir=Path(folder), cache_dir=user_cache_path("tactful")) as redis_url,
    ):
        yield model, redis_url, Path(folder)


def settings(model: Simulated, redis_url: str) -> dict[str, str]:
    return environment(
        model="openai:simulated", base_url=model.url, redis_url=redis_url, context_tokens=32768
    )


@asynccontextmanager
async def bench(pace: Pace, workers: int = 1) -> AsyncIterator[Bench]:
    unlimited = {"connector": aiohttp.TCPConnector(limit=0), "timeout": aiohttp.ClientTimeout()}
    with (
        backing(pace) as (model, redis_url, folder),
        serving("--workers", str(workers), cwd=folder, env=settings(model, redis_url)) as served,
    ):
        async with aiohttp.ClientSession(read_bufsize=2**20, **unlimited) as http:
            it = Bench(http, model, redis_url, served)
            # A worker holds back its first replies, until it knows that they hide no reasoning.
            await asyncio.gather(*(it.turn() for _ in range(4 * workers)))
            model.spent()
            yield it


def _heard(arrivals: list[tuple[float, bytes]], last: float) -> Heard:
    events = [(at, json.loads(line[5:])) for at, line in arrivals if line.startswith(b"data: {")]
    ending = [line.strip() for _, line in arrivals if line.strip()][-1:]
    if ending != [b"data: [DONE]"]:
        raise FailedTurn(b"".join(ending).decode())
    said = [
        (at, text) for at, event in events if (text := event["choices"][0]["delta"].get("content"))
    ]
    return Heard(said[0][0], last, "".join(text for _, text in said), events[-1][1].get("tactful"))
