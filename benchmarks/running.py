"""The product as its settings describe it, on a Redis that is thrown away."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from tactful.eval.connecting import throwaway_services
from tactful.settings import Settings
from tactful.wiring import Wiring

CASES = Path(__file__).parent / "cases"


def run(benchmark: Callable[[Wiring], Awaitable[None]]) -> None:
    async def wired() -> None:
        async with Wiring(services) as wiring:
            await benchmark(wiring)

    with throwaway_services(Settings()) as services:
        asyncio.run(wired())
