"""What only Discord has."""

import pytest

from persona.audience import PRIVATE, PUBLIC
from server.bots.discord.connection import Credentials, sign_in
from server.bots.incoming import SetupError
from tests.support.discord_gateway import CATEGORY, PRIVATE_THREAD, SECRET_THREAD, THREAD
from tests.support.scripted_turn import CHAT

HELLO = "Good morning to you."


@pytest.fixture
def platform():
    return "discord"


async def test_a_reply_to_the_bot_needs_no_mention(bot):
    reply = await bot.ask("alice", HELLO)
    await bot.ask("bob", "Good evening.", under=reply, mention=False)
    assert bot.history == [("user", f"Alice: {HELLO}"), ("assistant", CHAT)]


async def test_without_the_intent_it_says_what_it_could_not_read(bot, chat):
    other = await chat.say("bob", "Lovely weather in Oslo.", mention=False)
    reply = await bot.ask("alice", HELLO, under=other)
    assert "could not read the message that you replied to" in reply.text
    by_role = await bot.ask("alice", f"<@&{chat.own_role}> {HELLO}", mention=False)
    assert "Mention me" in by_role.text


async def test_with_the_intent_it_reads_reply_chains_and_threads(community, chat):
    chat.message_content = True
    await community.start()
    for where in ("general", THREAD):
        first = await chat.say("bob", "Lovely weather in Oslo.", where, mention=False)
        under = first if where == "general" else None
        second = await chat.say("carol", "It is raining here.", where, under=under, mention=False)
        await community.ask("alice", HELLO, where, under=under and second)
        assert (
            "Bob: Lovely weather in Oslo.\nCarol: It is raining here."
            in community.draft.prompt.replace("\n\n", "\n")
        )


async def test_only_what_everyone_can_see_is_public(bot, store):
    await bot.command("alice", "remember")
    await bot.command("alice", "remember", "dm")
    places = {"general": PUBLIC, THREAD: PUBLIC, "dm": PRIVATE, "secret": "203"}
    places |= {SECRET_THREAD: "203", PRIVATE_THREAD: str(PRIVATE_THREAD), 299: "299"}
    kept = {}
    for where in places:
        await bot.ask("alice", f"Hello from {where}.", where)
        (entry, _) = (await store.archive.entries(bot.person("alice", where)))[-2:]
        kept[where] = entry.audience
    assert kept == places


async def test_rules_and_pauses_reach_from_a_category_down_to_threads(community):
    await community.start(
        allow={"channels": [CATEGORY]}, channels={str(CATEGORY): {"character": "tutor"}}
    )
    await community.ask("alice", HELLO, THREAD)
    assert "as tutor" in await community.command("alice", "why", THREAD)
    await community.command("mod", "pause")
    assert "paused" in (await community.ask("alice", HELLO, THREAD)).text
    assert "Resume me there" in await community.command("mod", "resume", THREAD)


async def test_forgetting_in_a_direct_message_reaches_every_server(bot, store):
    await bot.command("alice", "remember")
    await bot.ask("alice", HELLO)
    assert "None is kept" in await bot.command("alice", "know", "dm")
    assert "every server" in await bot.command("alice", "forget", "dm")
    assert await store.database.run("KEYS", f"{bot.person('alice').prefix}*") == []


async def test_a_command_typed_in_a_server_is_not_answered_in_public(bot):
    await bot.ask("alice", HELLO)
    assert "Use `/tactful why`" in (await bot.ask("alice", "why")).text


async def test_a_long_paste_arrives_as_a_file_and_is_read(bot):
    await bot.ask("alice", "", "dm", file="\ufeffGood morning from Tromsø.")
    assert bot.draft.messages[-1]["content"].startswith("Good morning from Tromsø.")
    assert "cannot read" in (await bot.ask("alice", "", "dm", file="a" * 100_001)).text


async def test_the_invite_asks_for_the_permissions_that_are_used_and_no_more(bot, chat):
    for where in ("general", THREAD):
        await bot.ask("alice", HELLO, where)
    invite = (await sign_in(Credentials(*chat.settings.values()))).invite
    assert invite.endswith(f"scope=bot+applications.commands&permissions={chat.permissions_used}")


async def test_a_lost_session_is_resumed_and_a_revoked_token_is_reported(bot, chat):
    await chat.drop_connections()
    await chat.until(lambda: chat.sockets)
    assert chat.resumes == 1
    await chat.drop_connections(code=4004)
    with pytest.raises(SetupError, match="Reset Token"):
        await bot.serving[0]


async def test_a_wrong_token_is_named_with_where_to_get_the_right_one(chat):
    _, *addresses = chat.settings.values()
    with pytest.raises(SetupError, match=r"refused the bot token.*developers/applications"):
        await sign_in(Credentials("wrong", *addresses))
