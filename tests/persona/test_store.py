import asyncio
import uuid
from contextlib import aclosing

import pytest
from redis.asyncio import Redis
from redis.crc import key_slot

from persona import Person, Store, StoreError, Turn
from persona.rapport import STRANGER


@pytest.fixture
async def redis(redis_url):
    async with Redis.from_url(redis_url, decode_responses=True) as client:
        yield client


@pytest.fixture
def person():
    return Person("test", "store", uuid.uuid4().hex)


async def test_turns_come_back_in_order_with_their_explanations(store, person):
    turns = [Turn(message=f"message\n{n}", reply="reply") for n in range(3)]
    for n, turn in enumerate(turns):
        await store.append(person, "old" if n < 2 else "new", turn, {"n": n}, STRANGER)
    assert await store.turns(person, "old") == turns[:2]
    assert await store.turns(person, "old", last=1) == turns[1:2]
    assert await store.explanations(person, turns) == [{"n": 0}, {"n": 1}, {"n": 2}]
    listed = [(each.id, each.title) for each in await store.conversations(person)]
    assert listed == [("new", "message 2"), ("old", "message 0")]


async def test_names_are_only_text(store):
    tenant = uuid.uuid4().hex
    names = [("a", "b:c"), ("a:b", "c"), ("a", "*"), ("a", "{b}"), ("a", "b")]
    people = [Person(tenant, *name) for name in names]
    for person in people:
        await store.append(person, "*", Turn(message=repr(person), reply=""), None, STRANGER)
    for person in people:
        assert [turn.message for turn in await store.turns(person, "*")] == [repr(person)]


async def test_a_persons_keys_share_one_cluster_slot(store, redis, person):
    before = set(await redis.keys())
    await store.append(person, "{other}", Turn(message="a", reply="b"), None, STRANGER)
    written = set(await redis.keys()) - before
    assert len(written) > 1
    assert len({key_slot(key.encode()) for key in written}) == 1


async def test_many_writes_at_once_all_land(store, person):
    turns = [Turn(message=str(n), reply="") for n in range(300)]
    await asyncio.gather(*(store.append(person, "c", turn, None, STRANGER) for turn in turns))
    assert {turn.id for turn in await store.turns(person, "c")} == {turn.id for turn in turns}


async def test_a_record_from_a_later_format_is_refused_without_showing_it(store, redis, person):
    await store.append(person, "c", Turn(message="secret", reply=""), None, STRANGER)
    (key,) = await redis.keys(f"{person.prefix}:turns:*")
    await redis.lset(key, 0, (await redis.lindex(key, 0)).replace('"format":1', '"format":2'))
    with pytest.raises(StoreError, match="newer Tactful") as raised:
        await store.turns(person, "c")
    assert "secret" not in str(raised.value)


async def test_a_redis_that_is_gone_is_a_clear_error(tmp_path):
    async with aclosing(Store(f"unix://{tmp_path}/none.sock")) as store:
        with pytest.raises(StoreError, match="Redis is not usable"):
            await store.ping()
