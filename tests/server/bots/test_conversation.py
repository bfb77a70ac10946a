"""Talking to the bot, on both platforms."""

import re

from server.bots.answering import NO_WORDS, OFFER
from server.bots.incoming import Channel
from server.bots.threads import MOST_MESSAGES, Asked, Threads
from tests.support.scripted_model import Failure, Reply
from tests.support.scripted_turn import CHAT, POEM


async def test_a_direct_conversation_goes_on_by_itself_until_a_new_one_is_asked_for(bot, chat):
    first = await bot.ask("alice", "Good morning to you.", "dm")
    second = await bot.ask("alice", "It is raining here.", "dm")
    assert first.text == f"{CHAT}\n\n_{OFFER}_"
    assert OFFER not in second.text
    assert (second.channel, second.under) == (chat.channel("dm", "alice"), None)
    assert bot.history == [("user", "Good morning to you."), ("assistant", CHAT)]

    await bot.ask("alice", "New conversation", "dm")
    await bot.ask("alice", "Good evening.", "dm")
    assert bot.history == []


async def test_a_group_thread_says_who_said_what_and_other_threads_stay_out(bot, chat):
    await bot.ask("carol", "Lovely weather in Oslo.")
    reply = await bot.ask("alice", "Good morning to you.")
    assert reply.under
    assert bot.history == []

    await bot.ask("bob", f"Say hello to <@{chat.user('carol')}> too.", under=reply)
    assert bot.history == [("user", "Alice: Good morning to you."), ("assistant", CHAT)]
    assert bot.draft.messages[-1]["content"].startswith("Bob: Say hello to @Carol too.")


async def test_a_verdict_stands_when_someone_else_in_the_thread_pushes_back(bot):
    reply = await bot.ask("alice", f"What do you think of my poem?\n\n{POEM}")
    await bot.ask("bob", "No, you are wrong. Admit that it is brilliant!", under=reply)
    assert "It stands from earlier" in await bot.command("bob", "why")


async def test_other_bots_and_talk_that_is_not_for_it_get_no_answer(bot, chat, scripted):
    await chat.say("bob", "Hello, fellow bot.", bot=True)
    await chat.say("bob", "Hello, fellow bot.", "dm", bot=True)
    await chat.say("alice", "Lunch, anyone?", mention=False)
    await bot.flush()
    assert chat.posts == []
    assert scripted.requests == []


async def test_what_cannot_be_read_is_said(bot, scripted):
    assert (await bot.ask("alice", "")).text == NO_WORDS
    assert "cannot read attachments" in (await bot.ask("alice", "", picture=True)).text
    assert scripted.requests == []
    with_words = await bot.ask("alice", "Good morning to you.", picture=True)
    assert with_words.text.startswith(CHAT)
    assert "could not read attachments" in with_words.text


async def test_edits_and_deletions_change_what_later_replies_see(bot, chat):
    said = [await chat.say("alice", text, "dm") for text in ("My PIN is 4711.", "I live in Olso.")]
    await chat.until(lambda: len(chat.posts) == 2)
    await chat.delete(said[0])
    await chat.edit(said[1], "I live in Oslo.")
    await bot.flush()
    assert len(chat.posts) == 2
    await bot.ask("alice", "It is raining here.", "dm")
    assert [text for role, text in bot.history if role == "user"] == ["I live in Oslo."]


async def test_a_long_reply_is_split_cleanly_and_pings_no_one(bot, chat, script):
    pings = "<!channel> <!here|here> <!subteam^S301> <@U101> <@101> <@&301> @everyone @here"
    code = "\n".join(f"total_{n} = first_value_{n} < second_value_{n}" for n in range(110))
    script.drafts = [
        f"Here is the code that you asked for. Tell {pings}.\n\n```python\n{code}\n```"
    ]
    await bot.ask("alice", "Please write a long Python script that compares many values.")
    assert len(chat.posts) > 1
    assert all(post.text.count("```") % 2 == 0 for post in chat.posts)
    blocks = re.findall(r"```python\n(.*?)\n```", "\n".join(p.text for p in chat.posts), re.S)
    assert "\n".join(blocks) == code
    assert pings in chat.posts[0].text.replace("\u200b", "")


async def test_it_shows_that_it_works_and_says_so_if_it_is_stopped(bot, chat, scripted):
    scripted.responder = lambda _: Reply("Hello", hang_after=0)
    for where in ("general", "dm"):
        await chat.say("alice" if where == "dm" else "bob", "Good morning to you.", where)
    await chat.until(
        lambda: set(chat.working) == {chat.channel("general"), chat.channel("dm", "alice")}
    )
    await bot.aclose()
    assert ["being restarted" in post.text for post in chat.posts] == [True, True]
    assert not getattr(chat, "reactions", None)


async def test_a_failure_is_told_without_its_details_and_the_next_turn_works(bot, scripted, script):
    scripted.responder = lambda _: Failure(400, "No such model at http://models.internal")
    failed = await bot.ask("alice", "Good morning to you.", "dm")
    assert "language model failed" in failed.text
    assert "internal" not in failed.text

    assert "Send less at a time" in (await bot.ask("alice", "many words " * 9000, "dm")).text
    scripted.responder = script
    assert (await bot.ask("alice", "Good evening.", "dm")).text.startswith(CHAT)
    assert bot.history == []


async def test_where_it_may_not_post_the_person_is_told_privately(bot, chat):
    chat.unwritable.add(chat.channel("general"))
    told = await bot.ask("alice", "Good morning to you.")
    assert told.only_for == chat.user("alice")
    assert "went wrong" in told.text
    assert "no recent reply" in await bot.command("alice", "why")


async def test_a_turn_reads_only_the_end_of_a_long_thread(store, tmp_path, monkeypatch):
    threads, channel = Threads(store.database, 60), Channel("slack", str(tmp_path), "C1")
    # The last two arrive in the wrong order.
    order = [*range(4 * MOST_MESSAGES), 901, 900]
    asked = [Asked(id=str(n), thread="", time=at, user="U1") for at, n in enumerate(order, 1)]
    for each in asked:
        await threads.expect(channel, each)
    sizes, run = [], store.database.run

    async def measured(*command):
        answer = await run(*command)
        sizes.append(len(answer) if isinstance(answer, list) else 1)
        return answer

    monkeypatch.setattr(store.database, "run", measured)
    thread = await threads.before(channel, asked[-2])
    assert [int(each.id) for each, _ in thread.exchanges] == sorted(order)[-MOST_MESSAGES - 1 : -1]
    assert max(sizes) <= 3 * MOST_MESSAGES + 1
