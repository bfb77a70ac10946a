import asyncio
import uuid
from contextlib import aclosing, suppress
from typing import Literal

import psutil
import pytest
from platformdirs import user_cache_path
from redis.asyncio import Redis

from persona import StoreError
from persona.database import Database, Record
from tactful.embedded.redis import embedded_redis


@pytest.fixture
def key():
    return f"test:{{{uuid.uuid4().hex}}}"


@pytest.fixture
async def own(tmp_path):
    """A Redis that may be harmed, and its process."""
    with embedded_redis(data_dir=tmp_path, cache_dir=user_cache_path("tactful")) as url:
        async with aclosing(Database(url)) as database:
            yield database, psutil.Process((await database.run("INFO", "server"))["process_id"])


async def test_a_write_happens_only_if_every_condition_holds(database, key):
    commands = [("RPUSH", f"{key}:list", b"\xff\x00", "é", 1.5), ("SET", f"{key}:text", "")]
    await database.run("HSET", key, "here", 1)
    for absent in (("HEXISTS", key, "gone"), ("HGET", key, "gone")):
        assert not await database.write(commands, only_if=[("HEXISTS", key, "here"), absent])
    assert await database.run("EXISTS", f"{key}:list", f"{key}:text") == 0
    assert await database.write(commands, only_if=[("HEXISTS", key, "here")])
    assert await database.run("LRANGE", f"{key}:list", 0, -1) == [b"\xff\x00", "é".encode(), b"1.5"]


async def test_more_commands_at_once_than_there_are_connections(database, key):
    await asyncio.gather(*(database.write([("INCR", key)]) for _ in range(300)))
    assert await database.run("GET", key) == b"300"


async def test_errors_do_not_repeat_what_was_stored(database, key):
    class Newer(Record, frozen=True):
        words: Literal["other"]

    await database.run("SET", key, '{"words": "a secret"}')
    for attempt in (
        database.records(Newer, [key]),
        database.run_all([("RPUSH", key, "a secret")]),
        database.write([("RPUSH", key, "a secret")]),
    ):
        with pytest.raises(StoreError) as raised:
            await attempt
        assert "secret" not in str(raised.value) and raised.value.__suppress_context__


async def test_a_full_redis_takes_none_of_a_write(own, key):
    database, _ = own
    await database.run("SET", key, "kept")
    await database.run("CONFIG SET", "maxmemory", 1)
    with pytest.raises(StoreError, match="maxmemory"):
        await database.write([("DEL", key), ("SET", f"{key}:new", "lost")])
    assert await database.run("GET", key) == b"kept"


async def test_a_restart_is_waited_out(own, key, monkeypatch):
    monkeypatch.setattr("persona.database.OUTAGE_SECONDS", 120)
    database, server = own
    await database.write([("SET", key, "kept")])
    server.kill()
    answers = await asyncio.gather(
        database.run("GET", key), database.run_all([("GET", key)]), database.write([("TTL", key)])
    )
    assert answers == [b"kept", [b"kept"], True]


async def test_after_a_longer_outage_nobody_waits_until_it_is_back(own, key, monkeypatch):
    database, server = own
    supervisor, pauses, sleep = server.parent(), [], asyncio.sleep
    monkeypatch.setattr("persona.database.OUTAGE_SECONDS", 0.3)
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: sleep(pauses.append(seconds) or seconds))
    supervisor.suspend()
    try:
        server.kill()
        for waits in (True, False):
            pauses.clear()
            with pytest.raises(StoreError, match="Redis is not usable"):
                await database.run("GET", key)
            assert any(pauses) == waits
    finally:
        supervisor.resume()
    monkeypatch.setattr("persona.database.OUTAGE_SECONDS", 120)
    assert await database.run("GET", key) is None


async def test_a_cancellation_that_the_client_loses_still_stops_the_task(database, monkeypatch):
    await database.ping()
    sending = asyncio.Event()

    async def swallowing(*_, **__):
        sending.set()
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(30)

    monkeypatch.setattr(Redis, "execute_command", swallowing)
    task = asyncio.create_task(database.run("PING"))
    await sending.wait()
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled()
