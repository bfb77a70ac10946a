"""The chat loop and its commands."""

import asyncio
import getpass
import os
import re
import sys
import uuid
from collections.abc import Sequence
from contextlib import aclosing

from rich.console import Console
from rich.table import Table

from agent import Agent
from agent.errors import AgentError
from agent.exchange import Done, PastTurn, Progress, Request, Text
from agent.explanation import Explanation, Tone
from persona import Conversation, Person, StoreError
from tactful.settings import load_settings
from tactful.terminal.keyboard import Keyboard, Pipe, unechoed
from tactful.terminal.reply import LiveReply, PlainReply
from tactful.terminal.text import Prose, plain
from tactful.terminal.why import why
from tactful.wiring import Wiring, running_services

COMMANDS = {
    "/why": "What was behind the last reply, and what was turned down",
    "/tone": f"Show the tone, or set it: {', '.join(Tone)}",
    "/new": "Start a new conversation",
    "/history": "Show this conversation",
    "/resume": "List your conversations; with a number, go back to one",
    "/help": "Show this list",
    "/quit": "Leave (or Ctrl-D)",
}
_KEYS = {"Alt-Enter": "A new line. Pasted lines stay one message", "Ctrl-C": "Stop a reply"}
# A path or a code comment also starts with a slash, and is a message.
_COMMAND = re.compile(r"\s*(/[a-zA-Z]+)(?: +(\S+))?\s*")
_TURNS_ON_RESUMING = 2
_LINES_ON_RESUMING = 4
_CONVERSATIONS_LISTED = 20


def run(*, resume: bool) -> bool:
    """False if the input was piped and some of it failed."""
    with running_services(load_settings()) as services, asyncio.Runner() as runner:
        wiring = Wiring(services)
        source = Keyboard(list(COMMANDS), runner) if sys.stdin.isatty() else Pipe()
        chat = Chat(wiring.agent, source, services.tone)
        try:
            runner.run(chat.open(resume=resume))
            while not chat.over and (line := source.read()) is not None:
                try:
                    with unechoed():
                        runner.run(chat.hear(line))
                except KeyboardInterrupt:
                    if not chat.interactive:
                        raise
                    chat.note("Stopped. That turn was not kept.\n")
        finally:
            runner.run(wiring.aclose())
    return chat.interactive or not chat.failed


class Chat:
    def __init__(self, agent: Agent, source: Keyboard | Pipe, tone: Tone) -> None:
        self.interactive = isinstance(source, Keyboard)
        self.failed = False
        self.over = False
        self._agent = agent
        self._source = source
        self._tone = tone
        self._person = Person("local", "terminal", _login())
        self._conversation = uuid.uuid4().hex
        self._explanation: Explanation | None = None
        self._console = Console(markup=False, emoji=False, highlight=False)
        self._errors = Console(stderr=True)

    async def open(self, *, resume: bool) -> None:
        if self.interactive:
            self.note("Tactful. /why explains a reply, /help lists the rest, Ctrl-D leaves.\n")
        if resume and (conversations := await self._agent.conversations(self._person)):
            await self._enter(conversations[0].id)

    async def hear(self, line: str) -> None:
        if not line.strip():
            return
        try:
            if command := _COMMAND.fullmatch(line):
                await self._obey(command[1].lower(), command[2])
            else:
                await self._answer(line.strip("\n"))
        except (AgentError, StoreError) as error:
            self._complain(str(error))
        if self.interactive and not self.over:
            self._console.print()

    def note(self, text: str) -> None:
        self._console.print(plain(text, "dim"))

    def _complain(self, problem: str) -> None:
        self.failed = True
        self._errors.print(plain(problem, "red"), soft_wrap=not self._errors.is_terminal)

    async def _answer(self, message: str) -> None:
        request = Request(message, self._person, self._conversation, tone=self._tone)
        if self.interactive:
            self._console.print()
        view = LiveReply if self._console.is_terminal else PlainReply
        with view(self._console) as reply:
            async with aclosing(self._agent.turn(request)) as events:
                async for event in events:
                    match event:
                        case Progress(step):
                            reply.step(step)
                        case Text(text):
                            reply.add(text)
                        case Done():
                            done = event
        self._explanation = done.explanation
        self._mark_if_lesser(done.explanation)
        if done.finish_reason == "length":
            self.note("The reply reached its length limit. Ask for the rest.")

    def _mark_if_lesser(self, explanation: Explanation | None) -> None:
        if explanation and explanation.degraded:
            self._console.print(plain(f"A lesser reply: {explanation.degraded}", "yellow"))

    async def _obey(self, command: str, argument: str | None) -> None:
        match command, argument:
            case "/why", None if self._explanation:
                self._console.print(why(self._explanation))
            case "/why", None:
                self.note("There is no reply to explain.")
            case "/tone", _:
                self._set_tone(argument)
            case "/new", None:
                self._conversation, self._explanation = uuid.uuid4().hex, None
                self.note("A new conversation. /resume lists the earlier ones.")
            case "/history", None:
                turns = await self._agent.turns(self._person, self._conversation)
                self._show(turns)
                self.note(f"{_turns(len(turns))} in this conversation.")
            case "/resume", _:
                await self._resume(argument)
            case "/help", None:
                self._list(COMMANDS | _KEYS)
            case "/quit" | "/exit", None:
                self.over = True
            case _ if command in COMMANDS:
                self._complain(f"{command} takes nothing after it.")
            case _:
                self._complain(f"There is no command {command}. /help lists them.")

    def _set_tone(self, name: str | None) -> None:
        try:
            self._tone = Tone(name.lower()) if name else self._tone
        except ValueError:
            self._complain(f"There is no tone {name!r}. Choose from {', '.join(Tone)}.")
        else:
            others = ", ".join(tone for tone in Tone if tone != self._tone)
            self.note(f"The tone is {self._tone}. Others: {others}.")

    async def _resume(self, number: str | None) -> None:
        recent = (await self._agent.conversations(self._person))[:_CONVERSATIONS_LISTED]
        numbered = {str(place): conversation for place, conversation in enumerate(recent, 1)}
        if not numbered:
            self.note("There are no conversations yet.")
        elif number is None:
            self._list({place: _label(conversation) for place, conversation in numbered.items()})
        elif number in numbered:
            await self._enter(numbered[number].id)
        else:
            self._complain(f"There is no conversation {number}. /resume lists them.")

    async def _enter(self, conversation: str) -> None:
        turns = await self._agent.turns(self._person, conversation)
        self._conversation = conversation
        self._explanation = turns[-1].explanation if turns else None
        for turn in turns:
            self._source.remember(turn.message)
        if self.interactive:
            self._show(turns[-_TURNS_ON_RESUMING:], lines=_LINES_ON_RESUMING)
            self.note(f"Resumed after {_turns(len(turns))}. /new starts afresh.\n")

    def _show(self, turns: Sequence[PastTurn], *, lines: int | None = None) -> None:
        for turn in turns:
            message = plain(f"> {turn.message}".replace("\n", "\n  "), "cyan")
            wrapped = list(message.wrap(self._console, self._console.width))
            for line in wrapped[:lines]:
                self._console.print(line)
            if lines and len(wrapped) > lines:
                self.note("  …")
            self._console.print("", Prose(turn.reply))
            self._mark_if_lesser(turn.explanation)
            self._console.print()

    def _list(self, rows: dict[str, str]) -> None:
        table = Table.grid(padding=(0, 2))
        for name, description in rows.items():
            table.add_row(plain(name, "bold"), plain(description))
        self._console.print(table)


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run as a user that has no name.
        return str(os.getuid())


def _turns(count: int) -> str:
    return "1 turn" if count == 1 else f"{count} turns"


def _label(conversation: Conversation) -> str:
    return f"{conversation.updated.astimezone():%d %b %H:%M}  {conversation.title}"
