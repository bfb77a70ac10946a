"""Starting and stopping work in the background."""

import asyncio
from collections.abc import Coroutine
from typing import Any

_CANCEL_AGAIN_SECONDS = 0.5


def started(
    work: Coroutine[None, None, None], among: set[asyncio.Task[None]]
) -> asyncio.Task[None]:
    """It stays in the set for as long as it runs."""
    among.add(task := asyncio.create_task(work))
    task.add_done_callback(among.discard)
    return task


async def stop(task: asyncio.Task[Any]) -> None:
    """On Python 3.11, redis-py loses a cancellation that comes just as a command is sent."""
    while task.cancel():
        await asyncio.wait([task], timeout=_CANCEL_AGAIN_SECONDS)
    await asyncio.gather(task, return_exceptions=True)
