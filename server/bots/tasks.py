"""Starting and stopping work in the background."""

import asyncio
from collections.abc import Coroutine
from typing import Any


def started(
    work: Coroutine[None, None, None], among: set[asyncio.Task[None]]
) -> asyncio.Task[None]:
    """It stays in the set for as long as it runs."""
    among.add(task := asyncio.create_task(work))
    task.add_done_callback(among.discard)
    return task


async def stop(task: asyncio.Task[Any]) -> None:
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
