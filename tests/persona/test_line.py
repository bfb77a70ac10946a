import asyncio
import uuid
from contextlib import aclosing, asynccontextmanager, closing
from urllib.parse import unquote

import pytest

from persona.database import Database
from persona.errors import Busy, Withdrawn
from persona.line import in_line


@pytest.fixture
async def line(database):
    key = f"test:{{{uuid.uuid4().hex}}}:line"
    yield key
    assert await database.run("KEYS", f"{key}*") == []


def kept(line):
    return line.replace(":line", ":kept")


async def standing(database, line, count):
    async with asyncio.timeout(60):
        while await database.run("HLEN", line) != count:  # noqa: ASYNC110
            await asyncio.sleep(0.002)


async def append(database, line, value):
    async with in_line(database, line) as place:
        await place.write([("RPUSH", kept(line), value)])


@asynccontextmanager
async def losing_answers(redis_url, to):
    """Redis, through a relay that hangs up instead of answering each new command that has `to`."""
    lost = []

    async def relay(requests, client):
        answers, server = await asyncio.open_unix_connection(unquote(redis_url[len("unix://") :]))
        latest = b""

        async def forward():
            nonlocal latest
            while latest := await requests.read(65536):
                server.write(latest)
            server.close()

        forwarding = asyncio.create_task(forward())
        with closing(client), closing(server):
            while answer := await answers.read(65536):
                if to in latest and answer == b":1\r\n" and latest not in lost:
                    lost.append(latest)
                    break
                client.write(answer)
        forwarding.cancel()

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as proxy:
        url = f"redis://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        async with aclosing(Database(url)) as database:
            yield database, lost


async def test_first_come_first_served_and_who_gives_up_holds_nobody_up(database, line):
    waiting = []
    async with in_line(database, line):
        for number in range(6):
            waiting.append(asyncio.create_task(append(database, line, number)))
            await standing(database, line, number + 2)
        waiting.pop(2).cancel()
        await standing(database, line, 6)
        assert not await database.run("EXISTS", kept(line))
    await asyncio.gather(*waiting)
    assert await database.run("LRANGE", kept(line), 0, -1) == [b"0", b"1", b"3", b"4", b"5"]


async def test_a_full_line_refuses_at_once(database, line):
    async with in_line(database, line, longest=1) as place:
        with pytest.raises(Busy):
            async with in_line(database, line, longest=1):
                pass
        await place.confirm()


async def test_cutting_in_withdraws_everyone(database, line):
    async with in_line(database, line) as head:
        await head.write([("RPUSH", kept(line), "before")])
        waiting = asyncio.create_task(append(database, line, "waiting"))
        await standing(database, line, 2)
        async with in_line(database, line, cut_in=True) as eraser:
            await eraser.write([("DEL", kept(line))])
        for attempt in (waiting, head.confirm(), head.write([("RPUSH", kept(line), "after")])):
            with pytest.raises(Withdrawn):
                await attempt
    assert not await database.run("EXISTS", kept(line))


async def test_whoever_stalled_past_their_lease_can_write_nothing(database, line):
    async with in_line(database, line) as stalled:
        await stalled.write([("RPUSH", kept(line), "in time")])
        await database.run("HSET", line, stalled.token, "1 0")
        await append(database, line, "next")
        with pytest.raises(Withdrawn):
            await stalled.write([("RPUSH", kept(line), "too late")])
    assert await database.run("LRANGE", kept(line), 0, -1) == [b"in time", b"next"]


async def test_a_long_turn_renews_its_lease(database, line, monkeypatch):
    monkeypatch.setattr("persona.line.LEASE_SECONDS", 2)
    async with in_line(database, line) as place, asyncio.timeout(60):
        await database.run("HSET", line, place.token, "1 0")
        while await database.run("HGET", line, place.token) == b"1 0":  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        _, deadline = (await database.run("HGET", line, place.token)).split()
        assert int(deadline) > (await database.run("TIME"))[0] - 60


async def test_a_write_whose_answer_is_lost_happens_once(redis_url, database, line):
    async with losing_answers(redis_url, to=b"RPUSH") as (lossy, lost):
        async with in_line(lossy, line) as place:
            for value in ("one", "two", "two"):
                await place.write([("RPUSH", kept(line), value)])
        assert len(lost) == 3
    assert await database.run("LRANGE", kept(line), 0, -1) == [b"one", b"two", b"two"]


async def test_whoever_stalled_keeps_a_place_that_nobody_wanted(database, line):
    async with in_line(database, line) as stalled:
        await database.run("HSET", line, stalled.token, "1 0")
        assert await database.run("TTL", line) > 1800
        await stalled.write([("RPUSH", kept(line), "late")])
    assert await database.run("LRANGE", kept(line), 0, -1) == [b"late"]
