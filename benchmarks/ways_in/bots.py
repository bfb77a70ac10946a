"""The bots, through the real client libraries, against stand-ins that limit no rate."""

import asyncio
import itertools
from collections.abc import Coroutine
from typing import Any

from benchmarks.ways_in.bench import REPLY_WORDS, Bench, question, words
from benchmarks.ways_in.timing import Table
from server.bots.bot import Bot
from server.bots.discord import connection as discord_connection
from server.bots.incoming import Channel
from server.bots.rules import Rules
from server.bots.slack import connection as slack_connection
from server.bots.slack import workspace
from server.bots.tasks import stop
from tests.support.discord_gateway import THREAD
from tests.support.discord_stand_in import DiscordStandIn
from tests.support.slack_stand_in import SlackStandIn

_RULES = Rules(messages_per_minute=60_000)


async def slack(table: Table, bench: Bench) -> None:
    async with SlackStandIn() as chat:
        chat.page_size = 1000
        bot, credentials = Bot(bench.agent, _RULES), workspace.Credentials(*chat.settings.values())
        signed_in = await workspace.sign_in(credentials, _RULES)
        serve = slack_connection.serve(bot, signed_in, credentials.app_token, list, hold=0)
        await _measure(table, bench, bot, chat, serve, threads_in="general")


async def discord(table: Table, bench: Bench) -> None:
    async with DiscordStandIn(discord_connection.PERMISSIONS.value) as chat:
        chat.message_content = True
        bot = Bot(bench.agent, _RULES)
        credentials = discord_connection.Credentials(*chat.settings.values())
        application = await discord_connection.sign_in(credentials)
        serve = discord_connection.serve(bot, credentials, application, list)
        await _measure(table, bench, bot, chat, serve, threads_in=THREAD)


async def _measure(
    table: Table,
    bench: Bench,
    bot: Bot,
    chat: Any,
    serve: Coroutine[None, None, None],
    threads_in: str | int,
) -> None:
    name, people = chat.platform.capitalize(), itertools.count(1000)
    chat.speed, serving = 10**6, asyncio.create_task(serve)
    await chat.until(lambda: chat.sockets)

    async def answered(sending: Coroutine[None, None, object]) -> None:
        post = await chat.answer(sending)
        await bot.settle()
        assert post.file or post.text.startswith("The "), post.text

    for trial in table.row(f"{name}, a turn", REPLY_WORDS, "words of reply"):
        with bench.replying_in(trial.size), trial:
            await answered(chat.say(next(people), question(), "dm"))

    for trial in table.row(f"{name}, a turn", 40, "messages before it in its thread"):
        opening = await chat.say("alice", words(14), threads_in, mention=False)
        for _ in range(trial.size - 1):
            await chat.say("bob", words(14), threads_in, under=opening, mention=False)
        await chat.answer(chat.slash(next(people), "new"))  # All of that has been seen by now.
        with trial:
            await answered(chat.say(next(people), question(), threads_in, under=opening))

    for trial in table.row(f"{name}, a turn each", 5, "people at once"):
        expected = len(chat.posts) + trial.size
        with trial:
            for person in itertools.islice(people, trial.size):
                await chat.say(person, question())
            await chat.until(lambda expected=expected: len(chat.posts) >= expected)
            await bot.settle()

    for trial in table.row(f"{name}, a turn each", 5, "messages at once in a thread"):
        person, expected = next(people), len(chat.posts) + trial.size
        with trial:
            for _ in range(trial.size):
                await chat.say(person, question(), "dm")
            await chat.until(lambda expected=expected: len(chat.posts) >= expected)
            await bot.settle()

    for trial in table.row(f"{name}, export", 200, "turns"):
        person = next(people)
        member = Channel(chat.platform, chat.tenant, "").member(chat.user(person))
        await bench.seed(member, turns=10, conversations=trial.size // 10)
        with trial:
            await answered(chat.slash(person, "export"))
    await stop(serving)
    assert not chat.faults
