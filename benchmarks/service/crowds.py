"""Many callers at once, on two workers."""

import asyncio
import resource
import socket
import subprocess
import sys
import time
import uuid
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import aiohttp
import numpy as np

from benchmarks.service.bench import Bench, FailedTurn, Heard, bench, question, scaled, settings
from benchmarks.service.rows import Row, counted, percentile
from benchmarks.simulated import HOSTED, INSTANT

WORKERS = 2
CALLERS, LOAD_SECONDS = 32, 8
CONVERSATIONS, SOAK_SECONDS = 500, 300


async def load(scale: float) -> AsyncIterator[Row]:
    async with bench(INSTANT, WORKERS) as it:
        ours = await _turns_a_second(it, scaled(LOAD_SECONDS, scale))
        with _bare_service(it) as url:
            bare = replace(it, served=replace(it.served, url=url))
            theirs = await _turns_a_second(bare, scaled(LOAD_SECONDS // 2, scale))
    measure = f"Turns a second from {CALLERS} callers, against a bare FastAPI and LangChain chat"
    yield counted(measure, ours, theirs, "≥ 40 a second")


async def soak(scale: float) -> AsyncIterator[Row]:
    """Nobody stops to read: each sends their next message as soon as a reply ends."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 10240), most))
    said: dict[str, list[tuple[str, Heard]]] = {uuid.uuid4().hex: [] for _ in range(CONVERSATIONS)}
    errors: Counter[str] = Counter()
    seconds = scaled(SOAK_SECONDS, scale)

    async def keep_talking(user: str) -> None:
        while time.perf_counter() < started + seconds:
            try:
                message = question()
                said[user].append((message, await it.turn(user, message=message)))
            except (FailedTurn, aiohttp.ClientError) as error:
                errors[repr(error)] += 1
                await asyncio.sleep(1)

    async with bench(HOSTED, WORKERS) as it:
        workers, started, memory = it.served.workers, time.perf_counter(), []
        processor = -sum(sum(worker.cpu_times()[:2]) for worker in workers)
        talking = asyncio.gather(*map(keep_talking, said))
        while time.perf_counter() < started + seconds:
            memory.append(max(worker.memory_info().rss for worker in workers) / 1e6)
            await asyncio.sleep(1)
        await talking
        elapsed = time.perf_counter() - started
        processor += sum(sum(worker.cpu_times()[:2]) for worker in workers)
        lost = sum([await _lost(it, user, turns) for user, turns in said.items()])
    for error, count in errors.items():
        print(f"{count} × {error}", file=sys.stderr)
    heard = [each for turns in said.values() for _, each in turns]
    fifths = ", ".join(f"{max(fifth):.0f}" for fifth in np.array_split(memory, 5))
    label = f"{CONVERSATIONS} conversations for {seconds} s"
    yield Row(f"{label}: errors", f"{errors.total()} in {len(heard):,} turns", target="0")
    yield Row(f"{label}: turns not stored as they were heard", str(lost), target="0")
    yield Row(f"{label}: a worker's peak MB in each fifth", fifths, target="flat, ≤ 500")
    yield Row(f"{label}: turns a second", f"{len(heard) / elapsed:.1f}")
    yield Row(f"{label}: first word", percentile([each.first for each in heard], "s"))
    yield Row(f"{label}: last word", percentile([each.last for each in heard], "s"))
    yield Row(f"{label}: processor time for a turn", f"{1000 * processor / len(heard):.0f} ms")


async def _turns_a_second(it: Bench, seconds: int) -> float:
    async def keep_talking() -> int:
        turns = 0
        while time.perf_counter() < started + seconds:
            turns += len(await it.conversation())
        return turns

    started = time.perf_counter()
    turns = await asyncio.gather(*(keep_talking() for _ in range(CALLERS)))
    return sum(turns) / (time.perf_counter() - started)


async def _lost(it: Bench, user: str, turns: list[tuple[str, Heard]]) -> int:
    async with it.http.get(f"{it.url}/users/{user}/conversations/c") as response:
        stored = (await response.json()).get("turns", [])
    theirs = Counter((turn["message"], turn["reply"]) for turn in stored)
    ours = Counter((message, heard.text) for message, heard in turns)
    return ((ours - theirs) + (theirs - ours)).total()


@contextmanager
def _bare_service(it: Bench) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    options = ["--port", str(port), "--workers", str(WORKERS), "--no-access-log"]
    with subprocess.Popen(
        [sys.executable, "-m", "uvicorn", "benchmarks.service.bare:app", *options],
        cwd=Path(__file__).parents[2],
        env=settings(it.model, it.redis_url) | {"NO_PROXY": "127.0.0.1"},
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            ready = (line for line in process.stderr if "startup complete" in line)
            for _ in range(WORKERS):
                next(ready)
            time.sleep(0.2)  # uvicorn says so just before it listens.
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
