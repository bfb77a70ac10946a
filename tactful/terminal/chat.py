"""What the chat does with a line: answer it, or obey it."""

import re
import uuid
from contextlib import aclosing

from agent import Agent
from agent.errors import AgentError
from agent.exchange import Done, Message, Progress, Request, Text
from agent.explanation import Explanation, Tone
from persona import Conversation, StoreError
from persona.characters import DEFAULT
from tactful.account import Account, at_this_terminal
from tactful.errors import TactfulError
from tactful.terminal import memory
from tactful.terminal.keyboard import Keyboard
from tactful.terminal.screen import Screen
from tactful.terminal.text import Prose
from tactful.terminal.why import why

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


class Chat:
    def __init__(self, agent: Agent, screen: Screen, keyboard: Keyboard | None) -> None:
        """Without a keyboard, the lines come from a pipe."""
        self.over = False
        self._agent = agent
        self._screen = screen
        self._keyboard = keyboard
        self._tone: Tone | None = None
        self._character = DEFAULT
        self._person = at_this_terminal()
        self._unkept: tuple[Message, ...] | None = None
        """The conversation, while memory is off."""
        self._conversation = uuid.uuid4().hex
        self._explanation: Explanation | None = None

    async def open(self, *, resume: bool, character: str | None) -> None:
        chosen = character and self._agent.character(character.lower())
        if self._keyboard:
            self._screen.note("Tactful. /why explains a reply, /me shows what it remembers of you,")
            self._screen.note("/help lists the rest, and Ctrl-D leaves.\n")
        await self._follow_memory()
        if resume and self._unkept is None and (conversations := await self._recent()):
            await self._enter(conversations[0].id)
        if chosen and chosen.id != self._character:
            self._set_character(chosen.id)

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
            self._screen.complain(str(error))
        if self._keyboard and not self.over:
            self._screen.console.print()

    async def _answer(self, message: str) -> None:
        request = Request(
            message,
            self._person,
            self._conversation,
            self._unkept,
            self._character,
            tone=self._tone,
        )
        if self._keyboard:
            self._screen.console.print()
        with self._screen.reply() as reply:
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
        self._screen.mark_if_lesser(done.explanation)
        if done.finish_reason == "length":
            self._screen.note("The reply reached its length limit. Ask for the rest.")

    async def _obey(self, command: str, argument: str | None) -> None:
        match command, argument:
            case "/why", None if self._explanation:
                self._screen.console.print(why(self._explanation))
            case "/why", None:
                self._screen.note("There is no reply to explain.")
            case "/tone", _:
                await self._set_tone(argument)
            case "/new", None:
                self._start_afresh()
                self._screen.note("A new conversation. /resume lists the earlier ones.")
            case "/character", None:
                self._screen.table({c.id: c.description for c in self._agent.characters.values()})
            case "/character", str(name):
                self._set_character(name.lower())
            case _ if command in memory.COMMANDS:
                await self._agent.learner.settle()
                account = Account(self._agent.store, self._person)
                self._screen.console.print(await memory.obey(account, command, argument or ""))
                if (command, argument) == ("/erase", "everything"):
                    self._start_afresh()
                await self._follow_memory()
            case "/history", None:
                turns = await self._agent.turns(self._person, self._conversation)
                self._screen.turns(turns)
                self._screen.note(f"{_turns(len(turns))} in this conversation.")
            case "/resume", _:
                await self._resume(argument)
            case "/help", None:
                self._screen.table(COMMANDS | _KEYS)
            case "/quit" | "/exit", None:
                self.over = True
            case _ if command in COMMANDS:
                self._screen.complain(f"{command} takes nothing after it.")
            case _:
                self._screen.complain(f"There is no command {command}. /help lists them.")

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
        if self._keyboard:
            self._screen.note(f"A new conversation, with {character.name}.")
            self._screen.console.print("", Prose(character.greet()))

    async def _recent(self) -> list[Conversation]:
        return await self._agent.store.conversations.listed(
            self._person, most=_CONVERSATIONS_LISTED
        )

    async def _set_tone(self, name: str | None) -> None:
        try:
            self._tone = Tone(name.lower()) if name else self._tone
        except ValueError:
            self._screen.complain(f"There is no tone {name!r}. Choose from {', '.join(Tone)}.")
        else:
            chosen = (await self._agent.store.profile(self._person)).choices.tone
            usual = self._agent.character(self._character).tone or self._agent.tone
            now = self._tone or chosen or usual
            others = ", ".join(tone for tone in Tone if tone != now)
            self._screen.note(f"The tone is {now}. Others: {others}.")

    async def _resume(self, number: str | None) -> None:
        recent = await self._recent()
        numbered = {str(place): conversation for place, conversation in enumerate(recent, 1)}
        if self._unkept is not None:
            self._screen.complain(
                "Memory is off, so no earlier conversation is used. /memory on allows it."
            )
        elif not numbered:
            self._screen.note("There are no conversations yet.")
        elif number is None:
            self._screen.table(
                {place: _label(conversation) for place, conversation in numbered.items()}
            )
        elif number in numbered:
            await self._enter(numbered[number].id)
        else:
            self._screen.complain(f"There is no conversation {number}. /resume lists them.")

    async def _enter(self, conversation: str) -> None:
        turns = await self._agent.turns(self._person, conversation)
        self._conversation = conversation
        self._explanation = turns[-1].explanation if turns else None
        if turns and turns[-1].character in self._agent.characters:
            self._character = turns[-1].character
        if self._keyboard:
            for turn in turns:
                self._keyboard.remember(turn.message)
            self._screen.turns(turns[-_TURNS_ON_RESUMING:], lines=_LINES_ON_RESUMING)
            self._screen.note(f"Resumed after {_turns(len(turns))}. /new starts afresh.\n")


def _turns(count: int) -> str:
    return "1 turn" if count == 1 else f"{count} turns"


def _label(conversation: Conversation) -> str:
    return f"{conversation.updated.astimezone():%d %b %H:%M}  {conversation.title}"
