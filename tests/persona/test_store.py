import asyncio
import time
import uuid
from contextlib import aclosing
from datetime import timedelta

import pytest
from redis.crc import key_slot

from persona import Choices, Person, StoreError, Turn, dossier, rate
from persona.conversations import Why
from persona.database import Database
from persona.errors import Refused
from persona.facts import MOST_FACTS
from persona.moods import Moment, Moods
from persona.rapport import STRANGER
from persona.store import Imported


@pytest.fixture
def person():
    return Person("test", "store", uuid.uuid4().hex)


async def add(store, person, conversation, turn, explanation=None):
    why = Why(explanation=explanation, rapport=STRANGER)
    await store.database.write(await store.conversations.additions(person, conversation, turn, why))


async def keys(store, person):
    return await store.database.run("KEYS", f"{person.prefix}*")


async def test_turns_come_back_in_order_with_their_explanations(store, person):
    turns = [Turn(message=f"message\n{n}", reply="reply") for n in range(3)]
    for n, turn in enumerate(turns):
        await add(store, person, "old" if n < 2 else "new", turn, {"n": n})
    kept = store.conversations
    assert await kept.turns(person, "old") == turns[:2]
    assert await kept.turns(person, "old", last=1) == turns[1:2]
    assert [why.explanation["n"] for why in await kept.whys(person, turns)] == [0, 1, 2]
    listed = [(each.id, each.title) for each in await kept.listed(person)]
    assert listed == [("new", "message 2"), ("old", "message 0")]


async def test_names_are_only_text_and_erasing_one_leaves_its_neighbours(store):
    tenant = uuid.uuid4().hex
    names = [("a", "*"), ("a", "b:c"), ("a:b", "c"), ("a", "{b}"), ("a", "b")]
    erased, *others = people = [Person(tenant, *name) for name in names]
    for person in people:
        await add(store, person, "*", Turn(message=repr(person), reply=""))
    await store.erase(erased)
    assert await keys(store, erased) == []
    for person in others:
        assert [t.message for t in await store.conversations.turns(person, "*")] == [repr(person)]


async def test_a_persons_keys_share_one_cluster_slot(store, person):
    await add(store, person, "{other}", Turn(message="a", reply="b"))
    written = await keys(store, person)
    assert len(written) > 1
    assert len(set(map(key_slot, written))) == 1


async def test_many_writes_at_once_all_land(store, person):
    turns = [Turn(message=str(n), reply="") for n in range(120)]
    await asyncio.gather(*(add(store, person, "c", turn) for turn in turns))
    assert {t.id for t in await store.conversations.turns(person, "c")} == {t.id for t in turns}


async def test_a_record_from_a_later_format_is_refused_without_showing_it(store, person):
    fact = await store.facts.state(person, "topic", "secret")
    later = fact.model_dump_json().replace('"format":1', '"format":2')
    await store.database.run("HSET", f"{person.prefix}:facts", fact.id, later)
    await store.database.run("HSET", f"{person.prefix}:profile", "format", 2)
    for read in (store.facts.of, store.profile):
        with pytest.raises(StoreError, match="newer Tactful") as raised:
            await read(person)
        assert "secret" not in str(raised.value)


async def test_a_redis_that_is_gone_is_a_clear_error(tmp_path):
    async with aclosing(Database(f"unix://{tmp_path}/none.sock")) as database:
        with pytest.raises(StoreError, match="Redis is not usable"):
            await database.ping()


async def test_one_choice_leaves_the_others_alone(store, person):
    await store.choose(person, Choices(tone="candid", traits={"extraversion": 0.1}))
    await store.choose(person, Choices(length="short"))
    assert await store.choose(person, Choices(tone=None)) == Choices(
        length="short", traits={"extraversion": 0.1}
    )
    trait = (await dossier.about(store, person)).traits["extraversion"]
    assert (trait.value, trait.source) == (0.1, "stated")


async def test_facts_are_bounded_and_can_be_corrected_and_forgotten(store, person):
    for n in range(MOST_FACTS + 3):
        fact = await store.facts.state(person, f"topic {n}", "value")
    held = await store.facts.of(person)
    assert (len(held), held[0].topic) == (MOST_FACTS, "topic 3")
    assert (await store.facts.correct(person, fact.id, "other")).value == "other"
    assert [f.value for f in await store.facts.of(person) if f.id == fact.id] == ["other"]
    assert await store.facts.forget(person, fact.id)
    assert not await store.facts.forget(person, fact.id)
    assert await store.facts.correct(person, fact.id, "again") is None
    with pytest.raises(Refused, match="value must have"):
        await store.facts.state(person, "topic", "long " * 100)


async def test_states_are_read_by_time_and_kept_only_so_long(store, person):
    def moment(when):
        return Moment(time=when, valence=0.5, arousal=0.5, mood=None, emotion="joy")

    now, moods = time.time(), Moods(store.database, timedelta(hours=1))
    stale = moment(now - 7200)
    await store.database.run(
        "XADD", moods.key(person), int(stale.time * 1000), "state", stale.model_dump_json()
    )
    assert await moods.between(person) == []
    moments = [moment(now - 2), moment(now - 1), moment(now)]
    for each in moments:
        await store.database.write(moods.additions(person, each))
    assert await store.database.run("XLEN", moods.key(person)) == 3
    assert await moods.between(person, now - 1.5) == moments[1:]
    assert await moods.between(person, now - 1.5, now - 0.5) == moments[1:2]
    await store.database.write(Moods(store.database, timedelta()).additions(person, moments[0]))
    assert await keys(store, person) == []


async def test_importing_twice_changes_nothing_and_memory_off_refuses_it(store, person):
    messages = [Imported(role="user", content="Yes."), Imported(role="user", content="Yes.")]
    for _ in range(2):
        await store.import_messages(person, messages)
    assert await store.archive.count(person) == 2
    with pytest.raises(Refused, match="same id"):
        await store.import_messages(person, [Imported(id="1", role="user", content="a")] * 2)
    await store.choose(person, Choices(memory=False))
    with pytest.raises(Refused, match="memory off"):
        await store.import_messages(person, [Imported(role="user", content="New.")])
    assert await store.archive.count(person) == 2


async def test_a_rate_allows_a_burst_and_then_says_how_long_to_wait(store, person):
    waits = [await rate.wait_for(store.database, person, 3) for _ in range(5)]
    assert waits[:3] == [0, 0, 0]
    assert all(0 < wait <= 20 for wait in waits[3:])
