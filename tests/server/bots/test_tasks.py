import asyncio
from contextlib import suppress

from server.bots.tasks import stop


async def test_a_task_that_loses_a_cancellation_is_stopped_all_the_same():
    async def deaf_once():
        with suppress(asyncio.CancelledError):
            await asyncio.Future()
        await asyncio.Future()

    task = asyncio.create_task(deaf_once())
    await asyncio.sleep(0)
    await stop(task)
    assert task.cancelled()
