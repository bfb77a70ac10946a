"""Where messages come from: a line editor, or a pipe."""

import asyncio
import sys
import termios
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from tactful.terminal.text import piped_lines, printable

_FENCE = '"""'


class Keyboard:
    """Enter sends. A paste stays one message, however many lines it has."""

    def __init__(self, commands: Sequence[str], runner: asyncio.Runner) -> None:
        self._runner = runner
        keys = KeyBindings()

        @keys.add("enter")
        def send(event: KeyPressEvent) -> None:
            event.current_buffer.validate_and_handle()

        @keys.add("escape", "enter")
        def break_line(event: KeyPressEvent) -> None:
            event.current_buffer.insert_text("\n")

        self._session: PromptSession[str] = PromptSession(
            [("bold ansicyan", "> ")],
            multiline=True,
            prompt_continuation="  ",
            key_bindings=keys,
            completer=WordCompleter(list(commands), sentence=True),
            complete_while_typing=False,
            reserve_space_for_menu=0,
        )

    def remember(self, message: str) -> None:
        """Put an earlier message within reach of the up arrow. No history file is kept."""
        self._session.history.append_string(printable(message))

    def read(self) -> str | None:
        """None at Ctrl-D. Ctrl-C clears the line."""
        return self._runner.run(self._edit())

    async def _edit(self) -> str | None:
        try:
            return await self._session.prompt_async()
        except KeyboardInterrupt:
            return ""
        except EOFError:
            return None


class Pipe:
    """A line is a message, and so is all that stands between two lines of three quotation marks."""

    def __init__(self) -> None:
        self._lines = piped_lines()

    def read(self) -> str | None:
        line = next(self._lines, None)
        if line != _FENCE:
            return line
        return "\n".join(iter(lambda: next(self._lines, _FENCE), _FENCE))


@contextmanager
def unechoed() -> Iterator[None]:
    """What is typed during a reply waits for the next prompt, instead of landing in the reply."""
    if not sys.stdin.isatty():
        yield
        return
    before = termios.tcgetattr(sys.stdin)
    quiet = [*before[:3], before[3] & ~termios.ECHO, *before[4:]]
    termios.tcsetattr(sys.stdin, termios.TCSANOW, quiet)
    try:
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, before)
