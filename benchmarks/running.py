"""The product as its settings describe it, on a data folder that is thrown away."""

import asyncio
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path

from tactful.settings import Settings
from tactful.wiring import Wiring, running_services

CASES = Path(__file__).parent / "cases"


def run(benchmark: Callable[[Wiring], Awaitable[None]]) -> None:
    async def wired() -> None:
        async with Wiring(services) as wiring:
            await benchmark(wiring)

    with (
        tempfile.TemporaryDirectory() as data_dir,
        running_services(Settings(data_dir=Path(data_dir))) as services,
    ):
        asyncio.run(wired())
