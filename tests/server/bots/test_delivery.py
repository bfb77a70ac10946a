"""Each message gets one answer, in order, whatever the platform and the network do."""

import random
import re
from collections import defaultdict

from persona import Store
from persona.database import Database
from tests.support.scripted_turn import CHAT, is_draft


async def test_200_messages_from_50_people_to_two_bots(community, chat, scripted, script):
    def echo(request):
        if not is_draft(request):
            return script(request)
        number = re.search(r"table (\d+)", request.messages[-1]["content"])[1]
        return f"Hello, and welcome to table {number}."

    scripted.responder = echo
    for _ in range(2):
        await community.start(hold=0.4)
    chance, sent = random.Random(7), defaultdict(list)
    for number in range(200):
        # Ten direct conversations, and threads of all sizes in ten channels.
        who, thread = 500 + number % 50, min(int(chance.expovariate(1 / 8)), 29)
        where, thread = ("dm", who) if who < 510 else (400 + thread % 10, thread)
        under = sent[thread][-1][1] if sent[thread] and where != "dm" else None
        said = await chat.say(who, f"Hello from table {number}.", where, under=under)
        sent[thread].append((number, said))
        if chance.random() < 0.25:
            await chat.repeat(said)
    await chat.until(lambda: len(chat.posts) >= 200, 240)
    await community.flush()

    answered = [int(re.search(r"table (\d+)", post.text)[1]) for post in chat.posts]
    assert sorted(answered) == list(range(200))
    for messages in sent.values():
        numbers = [number for number, _ in messages]
        assert [number for number in answered if number in numbers] == numbers
        for number, said in messages:
            assert chat.posts[answered.index(number)].channel == said.channel


async def test_a_command_gets_one_answer_from_two_bots(bot, chat):
    await bot.start()
    await bot.command("alice", "help")
    await bot.flush()
    assert len(chat.posts) == 1


async def test_a_rate_limit_is_waited_out(bot, chat):
    chat.limit_next = 1
    assert (await bot.ask("alice", "Good morning to you.")).text.startswith(CHAT)
    assert (chat.limited, len(chat.posts)) == (1, 1)


async def test_what_is_said_while_the_connection_is_down_is_answered(bot, chat):
    await bot.ask("alice", "Good morning to you.", "dm")
    await chat.drop_connections()
    assert chat.sockets == []
    await bot.ask("alice", "Are you still there?", "dm")
    assert len(chat.posts) == 2
    assert bot.history[0] == ("user", "Good morning to you.")


async def test_a_turn_in_progress_is_finished_before_stopping(community, chat, scripted):
    await community.start(grace=60)
    await chat.say("alice", "Good morning to you.")
    await chat.until(lambda: chat.working)
    await community.aclose()
    assert [post.text.startswith(CHAT) for post in chat.posts] == [True]


async def test_without_redis_the_person_is_told(community, store, tmp_path):
    nowhere = Database(f"unix://{tmp_path}/none")
    community.agent.store = Store(nowhere, store.embedder, store.state_model)
    await community.start()
    assert "cannot reach my storage" in (await community.ask("alice", "Good morning.")).text
    assert "cannot reach my storage" in await community.command("alice", "forget")
    await nowhere.aclose()
