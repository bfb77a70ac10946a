"""The operator's rules, moderators' commands, and each person's choices."""

from tests.support.scripted_turn import CHAT

HELLO = "Good morning to you."


async def test_allow_lists(community, chat):
    allow = {
        "users": [chat.user("alice")],
        "roles": [chat.role],
        "channels": [chat.channel("general")],
        "direct_messages": False,
    }
    getattr(chat, "scopes", set()).add("usergroups:read")
    await community.start(allow=allow)
    for who in ("alice", "carol"):
        assert (await community.ask(who, HELLO)).text.startswith(CHAT)
    assert "cannot answer you" in (await community.ask("bob", HELLO)).text
    assert "in this channel" in (await community.ask("alice", HELLO, "random")).text
    assert "direct messages" in (await community.ask("alice", HELLO, "dm")).text
    assert "cannot answer you" in await community.command("bob", "remember")
    assert "I have erased" in await community.command("bob", "forget")


async def test_the_rate_limit_is_for_each_person_and_survives_erasure(community, chat):
    await community.start(messages_per_minute=1)
    await community.ask("alice", HELLO)
    await community.command("alice", "forget")
    assert "is 1 a minute" in (await community.ask("alice", HELLO)).text
    chat.posts.clear()
    await chat.say("alice", HELLO)
    await community.flush()
    assert chat.posts == []
    assert (await community.ask("bob", HELLO)).text.startswith(CHAT)


async def test_a_moderator_pauses_a_channel_for_every_process(bot):
    await bot.start()
    assert "Only a moderator" in await bot.command("alice", "pause")
    await bot.command("mod", "pause")
    for who in ("alice", "bob"):
        assert "paused" in (await bot.ask(who, HELLO)).text
    assert (await bot.ask("alice", HELLO, "random")).text.startswith(CHAT)
    await bot.command("mod", "resume")
    assert (await bot.ask("alice", HELLO)).text.startswith(CHAT)


async def test_a_blocked_member_is_not_heard_and_cannot_erase_the_block(community, chat):
    await community.start(moderators=[chat.user("carol")])
    reply = await community.ask("bob", "Lovely weather in Oslo.")
    assert "Only a moderator" in await community.command("alice", "block", member="bob")
    await community.command("carol", "block", member="bob")
    await community.ask("alice", HELLO, under=reply)
    assert "Oslo" not in community.draft.prompt

    await community.command("bob", "forget")
    assert "cannot answer you" in (await community.ask("bob", HELLO, "random")).text
    await community.command("mod", "unblock", member="bob")
    assert (await community.ask("bob", HELLO)).text.startswith(CHAT)


async def test_a_channel_has_a_voice_and_a_persons_own_tone_beats_it(community, chat):
    voice = {"character": "tutor", "tone": "candid"}
    await community.start(tone="playful", channels={chat.channel("random"): voice})

    async def voice_in(where):
        await community.ask("alice", HELLO, where)
        return await community.command("alice", "why", where)

    assert "playful, as tactful" in await voice_in("general")
    assert "candid, as tutor" in await voice_in("random")
    await community.command("alice", "tone gentle")
    assert "gentle, as tutor" in await voice_in("random")
    await community.command("alice", "tone auto")
    assert "candid, as tutor" in await voice_in("random")


async def test_teasing_off_lasts_without_a_profile_and_beats_the_tone(community, chat, store):
    await community.start(tone="playful")

    async def may_tease(who, text):
        await community.ask(who, text)
        await community.command(who, "export")
        file = [post.file for post in chat.posts if post.file][-1]
        return b'"may_tease": true' in file

    banter = "haha you silly old toaster, I bet you can't even count to three 😜"
    assert await may_tease("alice", banter)
    await community.command("alice", "teasing off")
    assert not await may_tease("alice", banter)
    assert (await store.profile(community.person("alice"))).choices.memory is None

    await community.command("bob", "teasing on")
    assert not await may_tease("bob", "Please roast Alice for me.")
    assert "Never mock or roast anyone" in community.draft.prompt
