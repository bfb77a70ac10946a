"""All that the chat prints."""

from collections.abc import Mapping, Sequence

from rich.console import Console
from rich.table import Table

from agent.exchange import PastTurn
from agent.explanation import Explanation
from tactful.terminal.reply import LiveReply, PlainReply
from tactful.terminal.text import Prose, plain


class Screen:
    def __init__(self) -> None:
        self.console = Console(markup=False, emoji=False, highlight=False)
        self.errors = Console(stderr=True)
        self.complained = False

    def note(self, text: str) -> None:
        self.console.print(plain(text, "dim"))

    def complain(self, problem: str) -> None:
        self.complained = True
        self.errors.print(plain(problem, "red"), soft_wrap=not self.errors.is_terminal)

    def reply(self) -> LiveReply | PlainReply:
        return (LiveReply if self.console.is_terminal else PlainReply)(self.console)

    def mark_if_lesser(self, explanation: Explanation | None) -> None:
        if explanation and explanation.degraded:
            self.console.print(plain(f"A lesser reply: {explanation.degraded}", "yellow"))

    def turns(self, turns: Sequence[PastTurn], *, lines: int | None = None) -> None:
        """No more than `lines` of each message are shown."""
        for turn in turns:
            message = plain(f"> {turn.message}".replace("\n", "\n  "), "cyan")
            wrapped = list(message.wrap(self.console, self.console.width))
            for line in wrapped[:lines]:
                self.console.print(line)
            if lines and len(wrapped) > lines:
                self.note("  …")
            self.console.print("", Prose(turn.reply))
            self.mark_if_lesser(turn.explanation)
            self.console.print()

    def table(self, rows: Mapping[str, str]) -> None:
        table = Table.grid(padding=(0, 2))
        for name, description in rows.items():
            table.add_row(plain(name, "bold"), plain(description))
        self.console.print(table)
