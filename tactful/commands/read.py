"""`tactful read`."""

import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from tactful.errors import TactfulError

if TYPE_CHECKING:
    from rich.console import RenderableType

    from agent.reading_report import ReadingReport

_SCALES = ("valence", "arousal", "warmth", "empathy", "politeness", "sarcasm", "hostility")
_SHOWN_CHARACTERS = 300
_SHOWN_EMOTIONS = 3


def read(
    texts: Annotated[
        list[str] | None, typer.Argument(help="Default: each line of standard input.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
) -> None:
    """Read the feelings and the verdict in English texts. Needs no language model."""
    from rich.console import Console

    from tactful.terminal.text import piped_lines

    console = Console()
    if not texts and sys.stdin.isatty():
        Console(stderr=True).print("Type one text a line. Ctrl-D ends.", style="dim")
    for text, report in _reports(texts or piped_lines()):
        if as_json:
            print(report.model_dump_json(), flush=True)
        else:
            console.print(_table(text, report), "")


def _reports(texts: Iterable[str]) -> Iterator[tuple[str, "ReadingReport"]]:
    from agent.reading_report import reports
    from reading import Reader, ReadingError

    try:
        reader = Reader()
    except ReadingError as error:
        raise TactfulError(str(error)) from error
    for text in texts:
        yield text, reports(reader.read([text]))[0]


def _table(text: str, report: "ReadingReport") -> "RenderableType":
    from rich.console import Group
    from rich.table import Table

    from agent.explanation import STATE_NAMES
    from tactful.terminal.text import plain

    def state(value: float) -> str:
        return f"{value:.1f} ({STATE_NAMES[round(value)]})"

    strongest = sorted(report.emotions.items(), key=lambda emotion: -emotion[1])[:_SHOWN_EMOTIONS]
    scales = Table(*_SCALES, box=None, pad_edge=False, header_style="dim")
    scales.add_row(*(f"{getattr(report, name):.2f}" for name in _SCALES))
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_row("verdict", f"says {state(report.verdict)}, implies {state(report.implied)}")
    table.add_row("emotions", ", ".join(f"{name} {p:.0%}" for name, p in strongest))
    shown = text[:_SHOWN_CHARACTERS] + "…" * (len(text) > _SHOWN_CHARACTERS)
    return Group(plain(f"“{shown}”", "bold"), table, scales)
