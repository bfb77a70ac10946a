"""`tactful chat`, at a terminal and in a pipe."""

import re

import pexpect
import pytest

from tests.support.program import COMMAND, environment, run
from tests.support.scripted_model import Failure, Reply
from tests.support.scripted_turn import ScriptedTurn

POEM = "I wrote this poem. Is it good?\n\nThe moon is a spoon\nin June, at noon"
# The line editor switches bracketed paste on whenever it is ready for a message.
PROMPT = re.escape("\x1b[?2004h")


@pytest.fixture
def settings(scripted, redis_url, tmp_path, monkeypatch):
    scripted.responder = ScriptedTurn()
    monkeypatch.setenv("LOGNAME", tmp_path.name)
    return {"model": "openai:scripted", "base_url": scripted.url, "redis_url": redis_url}


def enter(terminal, keys):
    """Type at the prompt, and give what is printed before the next one."""
    terminal.send(keys)
    terminal.expect(PROMPT)
    return re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", terminal.before)


def test_a_conversation_in_a_pipe_is_resumed_at_a_terminal(scripted, settings, tmp_path):
    lines = ["/why", "/tone rude", "/tone candid", '"""', POEM, '"""', "/why", "/quit", "Unread"]
    piped = run("chat", cwd=tmp_path, stdin="\n".join(lines), **settings)
    assert (piped.returncode, piped.stderr.count("\n")) == (1, 1)
    assert "no tone 'rude'" in piped.stderr
    assert "\x1b" not in piped.stdout
    explanation = piped.stdout[piped.stdout.index("Heard") :]
    for words in ("Verdict", "Chose", "comes across as", "informativity", "candid"):
        assert words in explanation
    assert max(map(len, explanation.splitlines())) <= 80
    assert not any("Unread" in request.prompt for request in scripted.requests)

    env = environment(**settings) | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    program, *arguments = [*COMMAND, "chat"]
    with pexpect.spawn(
        program, arguments, cwd=tmp_path, env=env, encoding="utf-8", timeout=60
    ) as terminal:
        assert "The moon is a spoon" in enter(terminal, "")
        assert "Verdict" in enter(terminal, "/why\r")

        enter(terminal, "/new\r")
        enter(terminal, "\x1b[200~Pasted [/one]\rpasted two\x1b[201~\x1b\rtyped three\r")
        assert "Pasted [/one]\npasted two\ntyped three" in scripted.requests[-1].prompt
        assert "spoon" not in scripted.requests[-1].prompt

        scripted.requests.clear()
        scripted.responder = lambda _: Reply(delay=60)
        terminal.send("Take your time.\r")
        while not scripted.requests:
            terminal.expect([pexpect.TIMEOUT], timeout=0.05)
        assert "Stopped" in enter(terminal, "\x03")
        assert scripted.requests[0].hung_up.wait(10)

        scripted.responder = lambda _: Failure(401)
        assert "TACTFUL_MODEL_API_KEY" in enter(terminal, "\x1b[A\r")
        assert "Take your time." in scripted.requests[-1].prompt

        history = enter(terminal, "/history\r")
        assert "Pasted [/one]" in history
        assert "1 turn in" in history
        assert "I wrote this poem" in enter(terminal, "/resume\r")
        assert "in June, at noon" in enter(terminal, "/resume 2\r")

        terminal.sendeof()
        terminal.expect(pexpect.EOF)
        assert terminal.wait() == 0
