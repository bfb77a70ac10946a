import asyncio
import copy
import random
import threading
from dataclasses import replace

import pytest
from pydantic import ValidationError
from redis.crc import key_slot

from persona.archive import Entry
from persona.database import PAGE
from persona.errors import Refused
from persona.recall import shelf

DOG = "We got a puppy and named him Biscuit."
TAX = "My tax return is overdue."


def numbered(count):
    return [Entry(id=f"{n}", role="user", content=f"note {n}", time=0) for n in range(count)]


async def dump(history):
    """Everything under the person's prefix."""
    run = history.database.run
    reads = {b"hash": ["HGETALL"], b"zset": ["ZRANGE", 0, -1], b"stream": ["XRANGE", "-", "+"]}
    held = {}
    for key in await run("KEYS", f"{history.person.prefix}*"):
        name, *arguments = reads[await run("TYPE", key)]
        held[key.decode()] = await run(name, key, *arguments)
    return held


def another_model(embedder, gate=None):
    """Its vectors point the other way, so one left from the first model would rank last."""

    def embed(texts):
        if gate and DOG in texts:
            gate.wait(30)
        return -embedder.embed(texts)

    other = copy.copy(embedder)
    other.name, other.embed = "other", embed
    return other


async def test_entries_keep_their_order_and_a_replacement_its_place(history):
    archive, person = history.archive, history.person
    entries = numbered(PAGE + 20)
    # Both batches are prepared before either is written.
    batches = [await archive.additions(person, part) for part in (entries[:100], entries[100:])]
    for batch in batches:
        await history.database.write(batch)
    entries[3] = await history.add(DOG, id="3", role="assistant", conversation="c", name="Ada")
    assert await archive.entries(person) == entries
    assert await archive.count(person) == len(entries)
    assert await archive.latest(person, 2) == entries[-2:]
    assert await archive.latest(person, 0) == []
    assert await archive.get(person, ["3", "none", "1"]) == [entries[3], None, entries[1]]
    assert await history.ids("my dog", 1) == ["3"]


async def test_a_stranger_has_nothing_and_reading_stores_nothing(history):
    await history.extend([])
    await history.remove("none")
    assert await history.search("dog") == []
    assert await history.archive.entries(history.person) == []
    assert await history.archive.get(history.person, []) == []
    assert await dump(history) == {}


async def test_what_could_not_be_read_back_is_refused(history):
    with pytest.raises(Refused, match="surrogate"):
        await history.add("half \ud83d", id="a")
    with pytest.raises(ValidationError):
        await history.add("when?", time=float("nan"))


async def test_every_key_is_listed_and_in_one_cluster_slot(history):
    await history.add(DOG)
    keys = history.archive.keys(history.person)
    assert set(await dump(history)) == set(keys)
    assert len({key_slot(key.encode()) for key in keys}) == 1


async def test_removal_leaves_neither_text_nor_vector(history):
    await history.add(TAX, id="tax")
    before = await dump(history)
    await history.add(DOG, id="dog")
    assert await history.ids("puppy") == ["dog", "tax"]
    await history.remove("dog")
    after = await dump(history)
    assert [key.rpartition(":")[2] for key in after if after[key] != before[key]] == ["changes"]
    assert "Biscuit" not in repr(after)
    assert await history.ids("puppy") == ["tax"]


async def test_a_cache_does_not_outlive_an_erasure_even_if_the_log_repeats_a_position(worker):
    one, two = worker(), worker()
    await one.add(DOG, id="a")
    assert await two.relevant("my puppy") == ["a"]
    changes = f"{one.person.prefix}:archive:changes"
    [(position, _)] = await one.database.run("XRANGE", changes, "-", "+")
    await one.erase()
    *writes, logged = await one.archive.additions(
        one.person, [Entry(id="a", role="user", content=TAX, time=0)]
    )
    await one.database.write([*writes, tuple(position if x == "*" else x for x in logged)])
    assert await two.relevant("my puppy") == []
    await one.erase()
    assert await two.search("tax") == []
    assert two.archive.cached_bytes == 0


async def test_a_warm_worker_agrees_with_a_new_one_after_any_changes(worker, monkeypatch):
    monkeypatch.setattr(shelf, "_CHANGES_KEPT", 4)
    draw, writer, warm = random.Random(0), worker(), worker()
    words = ["dog", "cat", "tax", "rain", "piano", "Lisbon", "why?"]
    for _ in range(15):
        for _ in range(draw.choice([1, 2, 6])):
            id = str(draw.randrange(12))
            if draw.random() < 0.3:
                await writer.remove(id)
            else:
                content = " ".join(draw.choices(words, k=3))
                await writer.add(content, id=id, conversation=draw.choice("ab"))
        writer.archive.release(writer.person)
        query = " ".join(draw.sample(words, 2))
        updated, loaded = await warm.search(query, 20), await writer.search(query, 20)
        assert len(loaded) == await writer.archive.count(writer.person)
        assert {each.entry: each.score for each in updated} == pytest.approx(
            {each.entry: each.score for each in loaded}, abs=1e-4
        )


async def test_only_what_changed_is_read_again_and_searches_share_a_load(history, monkeypatch):
    read, stored = [], shelf.Shelf.stored
    monkeypatch.setattr(shelf.Shelf, "stored", lambda s, ids: read.extend(ids) or stored(s, ids))
    await history.extend(numbered(10))
    await asyncio.gather(*(history.search("note") for _ in range(3)))
    assert len(read) == 10
    await history.add(DOG)
    await history.remove("4")
    assert await history.ids("puppy", 1) == [DOG]
    assert sorted(read[10:]) == ["4", DOG]


@pytest.mark.parametrize("capacity", [0, 20_000])
async def test_the_cache_stays_within_its_bytes(worker, capacity):
    history = worker(cache_bytes=capacity)
    first = history.person
    for n in range(6):
        history.person = replace(first, name=f"{first.name}{n}")
        await history.add(DOG, id=f"dog {n}")
        assert await history.ids("puppy") == [f"dog {n}"]
        assert history.archive.cached_bytes <= capacity
    assert bool(history.archive.cached_bytes) == bool(capacity)


async def test_a_new_model_rebuilds_the_vectors_from_the_text(worker, embedder, monkeypatch):
    monkeypatch.setattr("persona.archive._REBUILD_WAIT_SECONDS", 30)
    old, new = worker(), worker(another_model(embedder))
    await old.add(DOG)
    await old.add(TAX)
    assert await new.relevant("what is my dog called?") == [DOG]
    vectors = (await dump(new))[f"{new.person.prefix}:archive:vectors"]
    assert [vector[:8] for vector in vectors.values()] == [b"1:other:"] * 2


@pytest.mark.parametrize("change", ["erase", "remove", "replace"])
async def test_a_rebuild_in_flight_brings_nothing_back(worker, embedder, monkeypatch, change):
    monkeypatch.setattr("persona.archive._REBUILD_WAIT_SECONDS", 0.05)
    gate = threading.Event()
    old, new = worker(), worker(another_model(embedder, gate))
    await old.add(DOG, id="a")
    others = asyncio.all_tasks()
    assert await new.relevant("Biscuit") == ["a"]
    [rebuild] = asyncio.all_tasks() - others
    changes = {
        "erase": old.erase,
        "remove": lambda: old.remove("a"),
        "replace": lambda: old.add(TAX, id="a"),
    }
    await changes[change]()
    before = await dump(old)
    gate.set()
    await rebuild
    assert await dump(old) == before
