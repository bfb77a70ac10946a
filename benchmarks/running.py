"""What a benchmark runs on: its cases, and the product as its settings describe it."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from tactful.eval.connecting import throwaway_services
from tactful.settings import Settings
from tactful.wiring import Wiring

CASES = Path(__file__).parent / "cases"


def rows(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def cases(name: str) -> list[dict[str, Any]]:
    return rows(CASES / f"{name}.jsonl")


def run(benchmark: Callable[[Wiring], Awaitable[None]]) -> None:
    """On a Redis that is thrown away."""

    async def wired() -> None:
        async with Wiring(services) as wiring:
            await benchmark(wiring)

    with throwaway_services(Settings()) as services:
        asyncio.run(wired())
