"""Messages that a process had claimed when it died."""

import asyncio

import pytest

from persona import StoreError
from server.bots.promises import MOST_ATTEMPTS, Promises
from server.bots.threads import Threads
from tests.support.scripted_model import Reply
from tests.support.scripted_turn import CHAT


async def promised(database):
    keys = await database.run("KEYS", "tactful:*:promises")
    return [(key, member) for key in keys for member in await database.run("ZRANGE", key, 0, -1)]


async def let_the_leases_lapse(database):
    for key, member in await promised(database):
        await database.run("ZADD", key, 0, member)


async def kill(community, database):
    """Nothing that it does on its way out reaches Redis or stays in the chat."""

    async def cut_off(*_):
        raise StoreError("Killed.")

    posts = list(community.chat.posts)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database, "_patiently", cut_off)
        await community.aclose()
    community.chat.posts[:] = posts
    community.chat.sockets.clear()
    for kind in ("line", "waiting"):
        for key in await database.run("KEYS", f"tactful:*:{kind}*"):
            await database.run("DEL", key)
    await let_the_leases_lapse(database)


async def until_promised(database, count):
    async with asyncio.timeout(60):
        while len(await promised(database)) != count:  # noqa: ASYNC110
            await asyncio.sleep(0.02)


async def test_the_next_process_answers_in_order_all_that_is_still_wanted(
    community, chat, scripted, script, store
):
    getattr(chat, "scopes", set()).add("usergroups:read")
    allow = {"roles": [chat.role], "users": [chat.user("alice"), chat.user("bob")]}
    await community.start(allow=allow)
    opening = await community.ask("carol", "Good morning to you.")
    scripted.responder = lambda _: Reply("Hello", hang_after=0)
    words = ("It is raining here.", "My PIN is 4711.", "Good evening.")
    said = [await chat.say("alice", text, "dm") for text in words]
    await chat.say("carol", "Lovely weather in Oslo.", under=opening)
    await chat.say("bob", "I will ask to be forgotten.")
    await until_promised(store.database, 5)
    assert not any(b"raining" in member for _, member in await promised(store.database))
    await kill(community, store.database)

    reactions = getattr(chat, "reactions", set())
    reactions |= {said[0].id} if chat.platform == "slack" else set()
    await chat.delete(said[1])
    getattr(chat, "unacknowledged", {}).clear()
    await Threads(store.database, 0).erase(community.person("bob"))
    scripted.responder, chat.posts[:] = script, []
    await community.start(allow=allow)
    await until_promised(store.database, 0)
    await community.settle()

    direct = chat.channel("dm", "alice")
    assert sorted(post.channel for post in chat.posts) == sorted([direct, direct, opening.channel])
    assert all(post.text.startswith(CHAT) for post in chat.posts)
    last = next(r for r in reversed(scripted.requests) if "Good evening." in r.prompt)
    assert "It is raining here." in last.prompt
    assert "4711" not in last.prompt
    await chat.until(lambda: not reactions)


async def test_a_process_that_was_only_frozen_leaves_the_answer_to_its_heir(community, chat, store):
    await community.start()
    promises, frozen = Promises(store.database), community.bots[0]._room
    for _ in range(frozen._value):
        await frozen.acquire()
    said = await chat.say("alice", "Good morning to you.", "dm")
    await until_promised(store.database, 1)
    addressee = f"{chat.tenant} U900" if chat.platform == "slack" else "1"
    community.bots[0].open = False
    [(key, _)], unreadable = await promised(store.database), '{"format": 2}'
    await store.database.run("ZADD", key, 0, unreadable)
    while not (taken := await promises.take_lapsed(addressee)):
        await let_the_leases_lapse(store.database)
    assert await store.database.run("ZREM", key, unreadable) == 1
    frozen.release()
    await community.settle()

    assert chat.posts == []
    kept = await Threads(store.database, 0).reply(taken[0].promise.channel, said.id)
    assert kept.text == CHAT

    attempts = [taken[0].promise.attempt]
    while await promised(store.database):
        await let_the_leases_lapse(store.database)
        attempts += [held.promise.attempt for held in await promises.take_lapsed(addressee)]
    assert attempts == list(range(2, MOST_ATTEMPTS + 1))
