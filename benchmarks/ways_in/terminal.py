"""The terminal chat, on a screen of 80 by 24."""

import io
import os
import uuid

from rich.console import Console

from benchmarks.ways_in.bench import REPLY_WORDS, Bench, code, question
from benchmarks.ways_in.timing import Table
from tactful.account import at_this_terminal
from tactful.terminal.chat import Chat
from tactful.terminal.reply import LiveReply
from tactful.terminal.screen import Screen


async def terminal(table: Table, bench: Bench) -> None:
    for trial in table.row("Terminal, a turn", REPLY_WORDS, "words of reply"):
        chat, screen = _newcomer(bench)
        with bench.replying_in(trial.size), trial:
            await chat.hear(question())
        assert not screen.complained

    for trial in table.row("Terminal, drawing", 30, "lines of code, a frame each", serves=False):
        reply = LiveReply(console := _console())
        with trial:
            for piece in code(trial.size):
                reply.add(piece)
                console.print(reply)

    for trial in table.row("Terminal, resume and `/history`", 20, "turns", serves=False):
        chat, screen = _newcomer(bench)
        await bench.seed(at_this_terminal(), turns=trial.size)
        with trial:
            await chat.open(resume=True, character=None)
            await chat.hear("/history")
        assert f"{trial.size} turns" in screen.console.export_text()


def _newcomer(bench: Bench) -> tuple[Chat, Screen]:
    os.environ["LOGNAME"] = uuid.uuid4().hex
    screen = Screen()
    screen.console = _console(record=True)
    return Chat(bench.agent, screen, None), screen


def _console(*, record: bool = False) -> Console:
    return Console(file=io.StringIO(), force_terminal=True, width=80, height=24, record=record)
