"""The time that is Tactful's alone: in a turn, and in starting."""

import subprocess
import time
from collections.abc import AsyncIterator

import numpy as np
import psutil

from benchmarks.service.bench import TURNS_A_CONVERSATION, backing, bench, scaled, settings
from benchmarks.service.rows import Row, percentile
from benchmarks.simulated import INSTANT
from tests.support.program import COMMAND, serving

CONVERSATIONS = 50


async def overhead(scale: float) -> AsyncIterator[Row]:
    conversations = scaled(CONVERSATIONS, scale)
    async with bench(INSTANT) as it:
        worker = psutil.Process(it.served.process.pid)
        before = sum(worker.cpu_times()[:2])
        turns = np.ravel([await it.conversation() for _ in range(conversations)])
        processor = (sum(worker.cpu_times()[:2]) - before) / len(turns)
        # A turn's calls run side by side, so they take as long as one.
        own = turns - np.median([(await it.plain()).last for _ in turns])
    measure = f"Own time in {conversations * TURNS_A_CONVERSATION} turns"
    yield Row(f"{measure}: median", percentile(own, "ms"), target="≤ 30 ms")
    yield Row(f"{measure}: 99th percentile", percentile(own, "ms", 99), target="≤ 100 ms")
    yield Row("A worker's processor time for each of them", f"{1000 * processor:.1f} ms")


async def start(scale: float) -> AsyncIterator[Row]:
    helped = [_help_seconds() for _ in range(scaled(9, scale))]
    yield Row("`tactful --help`", percentile(helped, "s"), target="≤ 0.3 s")
    ready = []
    with backing(INSTANT) as (model, _, folder):
        own_redis = settings(model, "") | {"TACTFUL_DATA_DIR": str(folder / "data")}
        for _ in range(scaled(3, scale)):
            started = time.perf_counter()
            with serving(cwd=folder, env=own_redis):
                ready.append(time.perf_counter() - started)
    yield Row("`tactful serve` ready, with its own Redis", percentile(ready, "s"), target="≤ 4 s")


def _help_seconds() -> float:
    started = time.perf_counter()
    subprocess.run([*COMMAND, "--help"], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started
