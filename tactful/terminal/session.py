"""A run of `tactful chat`: starting the agent, handing it each line, and leaving."""

import asyncio
import sys

from tactful.settings import load_settings
from tactful.terminal.chat import COMMANDS, Chat
from tactful.terminal.keyboard import Keyboard, Pipe, unechoed
from tactful.terminal.screen import Screen
from tactful.wiring import Wiring, running_services


def run(*, resume: bool, character: str | None) -> bool:
    """False if the input was piped and some of it failed."""
    with running_services(load_settings()) as services, asyncio.Runner() as runner:
        wiring, screen = Wiring(services), Screen()
        keyboard = Keyboard(list(COMMANDS), runner) if sys.stdin.isatty() else None
        source, chat = keyboard or Pipe(), Chat(wiring.agent, screen, keyboard)
        try:
            runner.run(wiring.__aenter__())
            runner.run(chat.open(resume=resume, character=character))
            while not chat.over and (line := source.read()) is not None:
                try:
                    with unechoed():
                        runner.run(chat.hear(line))
                except KeyboardInterrupt:
                    if not keyboard:
                        raise
                    screen.note("Stopped. That turn was not kept.\n")
            with screen.errors.status("Noting what you told me"):
                runner.run(wiring.agent.learner.settle())
        finally:
            runner.run(wiring.__aexit__())
    return bool(keyboard) or not screen.complained
