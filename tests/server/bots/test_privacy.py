"""What is kept, who may see it, and that it goes when asked."""

import json

import pytest

from persona import dossier
from server.bots.answering import OFFER
from tactful.account import Account
from tests.support.scripted_model import Reply
from tests.support.scripted_turn import POEM


@pytest.fixture(autouse=True)
def every_message_may_hold_a_fact(monkeypatch):
    """So the scripted extractor alone decides what becomes one."""
    monkeypatch.setattr("agent.acquaintance.discloses", lambda _: True)


async def stored(database, *, prefix="", words=None):
    """The keys under a prefix, or those whose values have these words in them."""
    keys = [key.decode() for key in await database.run("KEYS", "tactful:*")]
    keys = [key for key in keys if key.startswith(prefix)]
    if words is None:
        return keys
    reads = {b"string": ("GET",), b"hash": ("HVALS",), b"list": ("LRANGE", 0, -1)}
    kinds = await database.run_all([("TYPE", key) for key in keys])
    held = [
        (reads[k][0], key, *reads[k][1:]) for key, k in zip(keys, kinds, strict=True) if k in reads
    ]
    values = await database.run_all(held)
    return [read[1] for read, value in zip(held, values, strict=True) if words in repr(value)]


async def test_without_a_profile_words_are_kept_only_briefly(bot, chat, store):
    name = f"Miso{chat.tenant_number}"
    await bot.ask("alice", f"My cat is called {name}.")
    keys = await stored(store.database, words=name)
    assert keys
    assert all([0 < await store.database.run("TTL", key) <= 120 * 60 for key in keys])
    assert (await dossier.about(store, bot.person("alice"))).message_count == 0
    assert "None is kept" in await bot.command("alice", "know")


async def test_why_is_for_the_one_who_was_answered_and_stays_where_it_was_made(bot):
    await bot.ask("alice", f"What do you think of my poem?\n\n{POEM}", "secret")
    why = await bot.command("alice", "why", "secret")
    assert "clichés" in why
    assert "What I did not say" in why
    for who, where in (("bob", "secret"), ("alice", "general"), ("alice", "dm")):
        assert "no recent reply" in await bot.command(who, "why", where)


async def test_what_was_said_in_private_stays_there(bot, chat, script):
    for where in ("general", "dm"):
        await bot.command("alice", "remember", where)
    script.relation = "adds"
    told = {"dm": ("birthday", "3 May"), "secret": ("dog", "Rex"), "general": ("city", "Oslo")}
    for where, (topic, value) in told.items():
        script.facts = {topic: value}
        assert OFFER not in (await bot.ask("alice", f"My {topic} is {value}.", where)).text
    script.facts = {}

    await bot.ask("alice", "What are my birthday, my dog and my city?", "random")
    shown = [await bot.command("alice", command, "random") for command in ("why", "know")]
    for text in (bot.draft.prompt, *shown):
        assert ("Oslo" in text, "Rex" in text, "3 May" in text) == (True, False, False)
    await bot.ask("alice", "What is my dog called?", "secret")
    assert "Rex" in bot.draft.prompt
    assert "3 May" in await bot.command("alice", "know", "dm")


async def test_workspaces_and_servers_are_kept_apart(bot, chat, script):
    await bot.command("alice", "remember")
    script.facts = {"city": "Oslo"}
    await bot.ask("alice", "My city is Oslo.")
    await bot.command("mod", "pause")
    await bot.aclose()

    alice = chat.user("alice")
    chat.tenant_number += 1
    chat.sockets.clear()
    getattr(chat, "unacknowledged", {}).clear()
    await bot.start()
    who = "alice" if chat.platform == "slack" else 100
    assert chat.user(who) == alice
    await bot.ask(who, "Which city do I live in?")
    assert "Which city" in bot.draft.prompt
    assert "Oslo" not in bot.draft.prompt


async def test_with_a_profile_a_direct_conversation_outlasts_the_brief_thread(
    bot, store, monkeypatch
):
    await bot.command("alice", "remember", "dm")
    await bot.ask("alice", "Good morning to you.", "dm")
    await bot.ask("alice", "It is raining here.", "dm")
    assert len(bot.history) == 2

    for key in await stored(store.database):
        if ":said:" in key:
            await store.database.run("DEL", key)
    monkeypatch.setitem(vars(bot.bots[0]._threads), "lasts", 0)
    await bot.ask("alice", "Good evening.", "dm")
    assert [text for role, text in bot.history if role == "user"] == [
        "Good morning to you.",
        "It is raining here.",
    ]


async def test_the_export_has_their_words_and_no_one_elses(bot, chat):
    reply = await bot.ask("bob", "Lovely weather in Oslo.")
    await bot.command("alice", "remember")
    await bot.ask("alice", "Good morning to you.", under=reply)
    await bot.command("alice", "export")
    (file,) = [post.file for post in chat.posts if post.file]
    export = json.loads(file)
    assert export["messages"][0]["content"] == "Good morning to you."
    assert [each["text"] for each in export["recent"]] == ["Good morning to you."]
    assert b"Oslo" not in file


async def test_forget_me_leaves_no_word_of_theirs_and_spares_the_others(bot, chat, script, store):
    name = f"Miso{chat.tenant_number}"
    await bot.command("alice", "remember")
    reply = await bot.ask("bob", "Lovely weather in Oslo.")
    script.facts = {"cat": name}
    reply = await bot.ask("alice", f"My cat is called {name}.", under=reply)
    script.drafts = [f"Alice said that her cat is called {name}."]
    reply = await bot.ask("bob", "What is her cat called?", under=reply)
    assert name in reply.text

    await bot.command("alice", "forget")
    assert await stored(store.database, words=name) == []
    assert await stored(store.database, prefix=bot.person("alice").prefix) == []
    await bot.ask("bob", "Good evening.", under=reply)
    assert name not in bot.draft.prompt
    assert "Oslo" in bot.draft.prompt


async def test_an_operator_exports_and_erases_the_brief_thread_too(bot, chat, store):
    name = f"Tofu{chat.tenant_number}"
    await bot.ask("alice", f"Is {name} a good name for a cat?")
    account = Account(store, bot.person("alice"))
    assert name in await account.exported()
    await account.erase()
    assert await stored(store.database, words=name) == []
    assert await stored(store.database, prefix=bot.person("alice").prefix) == []


async def test_forget_me_cancels_turns_in_flight(bot, chat, scripted, store):
    name = f"Miso{chat.tenant_number}"
    await bot.command("alice", "remember", "dm")
    scripted.responder = lambda _: Reply("Hello", hang_after=0)
    for _ in range(2):
        await chat.say("alice", f"My cat is called {name}.", "dm")
    await chat.until(lambda: scripted.requests)
    chat.posts.clear()
    await bot.ask("alice", "Forget me.", "dm")
    await chat.until(scripted.requests[0].hung_up.is_set)
    assert ["I have erased" in post.text for post in chat.posts] == [True]
    assert await stored(store.database, words=name) == []
    assert await stored(store.database, prefix=bot.person("alice", "dm").prefix) == []
