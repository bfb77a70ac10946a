"""What only Slack has."""

import re

import pytest

from persona.audience import PRIVATE, PUBLIC
from server.bots.incoming import SetupError
from server.bots.rules import Rules
from server.bots.slack.workspace import Credentials, sign_in
from tests.support.scripted_turn import CHAT
from tests.support.slack_stand_in import APP_TOKEN, BOT_TOKEN

HELLO = "Good morning to you."


@pytest.fixture
def platform():
    return "slack"


async def test_it_reads_the_thread_that_it_is_called_into(bot, chat):
    chat.page_size = 2
    opening = await chat.say("alice", "Is 1 &lt; 2? <https://example.org|A proof>", mention=False)
    await chat.say("carol", "Beep.", under=opening, mention=False, bot=True)
    await chat.say("bob", "I doubt it.", under=opening, mention=False)
    reply = await bot.ask("carol", HELLO, under=opening)
    assert reply.under == opening.id
    await bot.ask("bob", "Good evening.", under=opening)
    others = f"Bob: I doubt it.\n\nCarol: {HELLO}"
    assert bot.history == [
        ("user", f"Alice: Is 1 < 2? A proof (https://example.org)\n\n{others}"),
        ("assistant", CHAT),
    ]


async def test_of_a_long_thread_it_reads_the_opening_and_the_end(bot, chat):
    opening = await chat.say("alice", "Item 0.", mention=False)
    for number in range(1, 50):
        await chat.say("bob", f"Item {number}.", under=opening, mention=False)
    await bot.ask("carol", HELLO, under=opening)
    assert re.findall(r"Item (\d+)", bot.draft.prompt) == [str(n) for n in (0, *range(11, 50))]


async def test_only_an_open_channel_of_this_workspace_is_public(bot, chat, store):
    chat.shared_outside.add(chat.channel("random"))
    await bot.command("alice", "remember me")
    places = {"general": PUBLIC, "dm": PRIVATE, "secret": "C203", 204: "C204", "random": "C202"}
    for where in places:
        await bot.ask("alice", f"Hello from {where}.", where)
    kept = {e.content: e.audience for e in await store.archive.entries(bot.person("alice"))}
    assert {where: kept[f"Hello from {where}."] for where in places} == places


@pytest.mark.parametrize("events", [{"app_mention", "message.channels"}, {"app_mention"}])
async def test_a_mention_is_answered_once_however_it_arrives(bot, chat, events):
    chat.events = events
    await bot.ask("alice", HELLO)
    await bot.flush()
    assert len(chat.posts) == 1
    await chat.until(lambda: not chat.unacknowledged)


async def test_events_that_arrive_in_the_wrong_order_are_answered_in_the_right_one(community, chat):
    await community.start(hold=1)
    events, chat.events = chat.events, set()
    first, second = [await chat.say("alice", text, "dm") for text in (HELLO, "Good evening.")]
    chat.events = events
    for said in (second, first):
        await chat.repeat(said)
    await chat.until(lambda: len(chat.posts) == 2)
    assert community.history[0] == ("user", HELLO)


async def test_a_command_typed_in_a_thread_is_answered_there_in_private(bot, chat):
    reply = await bot.ask("alice", HELLO)
    why = await bot.ask("alice", "why", under=reply)
    assert (why.only_for, why.under) == (chat.user("alice"), reply.under)
    assert why.text.startswith("*What I heard*")


async def test_markdown_that_slack_refuses_is_sent_as_text(bot, chat):
    chat.refuses_blocks = True
    assert (await bot.ask("alice", HELLO)).text.startswith(CHAT)


async def test_every_scope_in_the_manifest_is_used(bot, chat):
    for where in ("general", "secret", 204, "dm"):
        await bot.ask("alice", HELLO, where, under=await chat.say("bob", "Hi.", 400, mention=False))
    await bot.command("alice", "export")
    await chat.until(lambda: chat.working)
    assert chat.scopes_used == chat.scopes


@pytest.mark.parametrize(
    ("tokens", "advice"),
    [
        (("xoxb-wrong", APP_TOKEN), r"bot token \(invalid_auth\).*OAuth & Permissions"),
        ((APP_TOKEN, BOT_TOKEN), r"bot token \(not_allowed_token_type\).*xoxb-"),
        ((BOT_TOKEN, "xapp-wrong"), r"app token \(invalid_auth\).*App-Level Tokens"),
    ],
)
async def test_a_wrong_token_is_named_with_where_to_get_the_right_one(chat, tokens, advice):
    with pytest.raises(SetupError, match=advice):
        await sign_in(Credentials(*tokens, f"{chat.url}/api"), Rules())


async def test_missing_scopes_are_named(chat):
    chat.scopes.remove("users:read")
    with pytest.raises(SetupError, match=r"scopes: usergroups:read, users:read\. Add"):
        await sign_in(Credentials(*chat.settings.values()), Rules(moderators={chat.role}))
