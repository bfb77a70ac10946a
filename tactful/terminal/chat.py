"""The chat loop and its commands."""

import asyncio
import re
import sys
import uuid
from collections.abc import Sequence
from contextlib import aclosing

from rich.console import Console
from rich.table import Table

from agent import Agent
from agent.errors import AgentError
from agent.exchange import Done, Message, PastTurn, Progress, Request, Text
from agent.explanation import Explanation, Tone
from persona import Conversation, StoreError
from persona.characters import DEFAULT
from tactful.account import Account, at_this_terminal
from tactful.errors import TactfulError
from tactful.settings import load_settings
from tactful.terminal import memory
from tactful.terminal.keyboard import Keyboard, Pipe, unechoed
from tactful.terminal.reply import LiveReply, PlainReply
from tactful.terminal.text import Prose, plain
from tactful.terminal.why import why
from tactful.wiring import Wiring, running_services

COMMANDS = {
    "/why": "What was behind the last reply, and what was turned down",
    "/tone": f"Show the tone, or set it: {', '.join(Tone)}",
    "/character": "List the characters; with a name, talk to that one",
    "/new": "Start a new conversation",
    "/history": "Show this conversation",
    "/resume": "List your conversations; with a number, go back to one",
    **memory.COMMANDS,
    "/help": "Show this list",
    "/quit": "Leave (or Ctrl-D)",
}
_KEYS = {"Alt-Enter": "A new line. Pasted lines stay one message", "Ctrl-C": "Stop a reply"}
# A path or a code comment also starts with a slash, and is a message.
_COMMAND = re.compile(r"\s*(/[a-zA-Z]+)(?: +(\S(?:.*\S)?))?\s*")
_TURNS_ON_RESUMING = 2
_LINES_ON_RESUMING = 4
_CONVERSATIONS_LISTED = 20


def run(*, resume: bool, character: str | None) -> bool:
    """False if the input was piped and some of it failed."""
    with running_services(load_settings()) as services, asyncio.Runner() as runner:
        wiring = Wiring(services)
        source = Keyboard(list(COMMANDS), runner) if sys.stdin.isatty() else Pipe()
        chat = Chat(wiring.agent, source)
        try:
            runner.run(wiring.__aenter__())
            runner.run(chat.open(resume=resume, character=character))
            while not chat.over and (line := source.read()) is not None:
                try:
                    with unechoed():
                        runner.run(chat.hear(line))
                except KeyboardInterrupt:
                    if not chat.interactive:
                        raise
                    chat.note("Stopped. That turn was not kept.\n")
            runner.run(chat.close())
        finally:
            runner.run(wiring.__aexit__())
    return chat.interactive or not chat.failed


class Chat:
    def __init__(self, agent: Agent, source: Keyboard | Pipe) -> None:
        self.interactive = isinstance(source, Keyboard)
        self.failed = False
        self.over = False
        self._agent = agent
        self._source = source
        self._tone: Tone | None = None
        self._character = DEFAULT
        self._person = at_this_terminal()
        self._unkept: tuple[Message, ...] | None = None
        """The conversation, while memory is off."""
        self._conversation = uuid.uuid4().hex
        self._explanation: Explanation | None = None
        self._console = Console(markup=False, emoji=False, highlight=False)
        self._errors = Console(stderr=True)

    async def open(self, *, resume: bool, character: str | None) -> None:
        chosen = character and self._agent.character(character.lower())
        if self.interactive:
            self.note("Tactful. /why explains a reply, /me shows what it remembers of you,")
            self.note("/help lists the rest, and Ctrl-D leaves.\n")
        await self._follow_memory()
        if resume and self._unkept is None and (conversations := await self._recent()):
            await self._enter(conversations[0].id)
        if chosen and chosen.id != self._character:
            self._set_character(chosen.id)

    async def close(self) -> None:
        with self._errors.status("Noting what you told me"):
            await self._agent.learner.settle()

    async def hear(self, line: str) -> None:
        if not line.strip():
            return
        try:
            command = _COMMAND.fullmatch(line)
            if command and (command[1].lower() in COMMANDS or " " not in (command[2] or "")):
                await self._obey(command[1].lower(), command[2])
            else:
                await self._answer(line.strip("\n"))
        except (AgentError, StoreError, TactfulError) as error:
            self._complain(str(error))
        if self.interactive and not self.over:
            self._console.print()

    def note(self, text: str) -> None:
        self._console.print(plain(text, "dim"))

    def _complain(self, problem: str) -> None:
        self.failed = True
        self._errors.print(plain(problem, "red"), soft_wrap=not self._errors.is_terminal)

    async def _answer(self, message: str) -> None:
        request = Request(
            message,
            self._person,
            self._conversation,
            self._unkept,
            self._character,
            tone=self._tone,
        )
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
        said = (Message("user", message), Message("assistant", done.reply))
        self._unkept = None if done.explanation.turn else (*(self._unkept or ()), *said)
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
                await self._set_tone(argument)
            case "/new", None:
                self._start_afresh()
                self.note("A new conversation. /resume lists the earlier ones.")
            case "/character", None:
                self._list({c.id: c.description for c in self._agent.characters.values()})
            case "/character", str(name):
                self._set_character(name.lower())
            case _ if command in memory.COMMANDS:
                await self._agent.learner.settle()
                account = Account(self._agent.store, self._person)
                self._console.print(await memory.obey(account, command, argument or ""))
                if (command, argument) == ("/erase", "everything"):
                    self._start_afresh()
                await self._follow_memory()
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

    def _start_afresh(self) -> None:
        self._conversation, self._explanation = uuid.uuid4().hex, None
        self._unkept = None if self._unkept is None else ()

    async def _follow_memory(self) -> None:
        """What is said with memory off must not join a conversation that is kept."""
        off = (await self._agent.store.profile(self._person)).choices.memory is False
        if off != (self._unkept is not None):
            self._unkept = () if off else None
            self._start_afresh()

    def _set_character(self, name: str) -> None:
        character = self._agent.character(name)
        self._character = character.id
        self._start_afresh()
        if self.interactive:
            self.note(f"A new conversation, with {character.name}.")
            self._console.print("", Prose(character.greet()))

    async def _recent(self) -> list[Conversation]:
        return await self._agent.store.conversations.listed(
            self._person, most=_CONVERSATIONS_LISTED
        )

    async def _set_tone(self, name: str | None) -> None:
        try:
            self._tone = Tone(name.lower()) if name else self._tone
        except ValueError:
            self._complain(f"There is no tone {name!r}. Choose from {', '.join(Tone)}.")
        else:
            chosen = (await self._agent.store.profile(self._person)).choices.tone
            usual = self._agent.character(self._character).tone or self._agent.tone
            now = self._tone or chosen or usual
            others = ", ".join(tone for tone in Tone if tone != now)
            self.note(f"The tone is {now}. Others: {others}.")

    async def _resume(self, number: str | None) -> None:
        recent = await self._recent()
        numbered = {str(place): conversation for place, conversation in enumerate(recent, 1)}
        if self._unkept is not None:
            self._complain(
                "Memory is off, so no earlier conversation is used. /memory on allows it."
            )
        elif not numbered:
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
        if turns and turns[-1].character in self._agent.characters:
            self._character = turns[-1].character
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


def _turns(count: int) -> str:
    return "1 turn" if count == 1 else f"{count} turns"


def _label(conversation: Conversation) -> str:
    return f"{conversation.updated.astimezone():%d %b %H:%M}  {conversation.title}"
