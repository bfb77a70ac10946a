"""`tactful slack` and `tactful discord`, as an operator runs them."""

import asyncio
import json
import os
import signal
from asyncio.subprocess import PIPE

import pytest

from tactful import bots
from tactful.errors import TactfulError
from tests.support.program import COMMAND, environment
from tests.support.scripted_turn import CHAT


async def test_the_command_answers_logs_no_words_and_stops_cleanly(
    chat, scripted, script, redis_url, tmp_path
):
    (rules := tmp_path / "bots.toml").write_text(f"[{chat.platform}]\ncharacter = 'tutor'")
    model = {"model": "openai:scripted", "base_url": scripted.url, "redis_url": redis_url}
    env = environment(**chat.settings, **model, bots_file=rules, log_level="debug")
    process = await asyncio.create_subprocess_exec(
        *COMMAND, chat.platform, env=env, cwd=tmp_path, stdout=PIPE, stderr=PIPE
    )
    try:
        await chat.until(lambda: chat.sockets or process.returncode is not None, 120)
        assert process.returncode is None, await process.stderr.read()
        assert (await chat.answer(chat.say("alice", "Good morning to you."))).text.startswith(CHAT)
        assert "as tutor" in (await chat.answer(chat.slash("alice", "why"))).text
    finally:
        if process.returncode is None:
            process.send_signal(signal.SIGTERM)
        printed, log = (stream.decode() for stream in await process.communicate())
    assert process.returncode == 0
    assert "Connected" in printed
    assert ("oauth2/authorize" in printed) == (chat.platform == "discord")
    records = [json.loads(line) for line in log.splitlines() if line.startswith("{")]
    assert [(record["message"], record["outcome"]) for record in records] == [("turn", "answered")]
    assert not any(secret in log for secret in ("morning", "stand-in"))


async def test_a_missing_or_wrong_token_is_reported_before_anything_is_started(
    chat, monkeypatch, tmp_path
):
    monkeypatch.chdir(tmp_path)
    for name in [
        name for name in os.environ if name.startswith(("TACTFUL_", "SLACK_", "DISCORD_"))
    ]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(bots, "configure_logging", lambda _: None)
    monkeypatch.setattr(bots, "running_services", None)
    tokens = [name.upper() for name in chat.settings if name.endswith("token")]
    for name, url in chat.settings.items():
        if name.endswith("url"):
            monkeypatch.setenv(f"TACTFUL_{name.upper()}", url)

    async def complaint():
        with pytest.raises(TactfulError, match="Open your app") as raised:
            if chat.platform == "slack":
                await asyncio.to_thread(bots.run_slack)
            else:
                await asyncio.to_thread(bots.run_discord, only_invite=False)
        return str(raised.value)

    assert f"TACTFUL_{tokens[0]} is not set" in await complaint()
    (tmp_path / ".env").write_text("".join(f"{name}=wrong\n" for name in tokens))
    assert "refused the bot token" in await complaint()
    monkeypatch.setenv(f"TACTFUL_{tokens[0]}", "Bot “wrong”")
    assert "odd characters" in await complaint()
