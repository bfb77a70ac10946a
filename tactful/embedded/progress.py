"""Progress on standard error, so that standard output stays the program's own."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn
from rich.text import Text


def _console(task: str) -> Console:
    console = Console(stderr=True)
    if not console.is_terminal:
        # A log shows nothing that moves, so it is told what the silence is for.
        console.print(Text(f"{task}..."), soft_wrap=True)
    return console


@contextmanager
def byte_bar(task: str, total: int) -> Iterator[Callable[[float], None]]:
    """Show a bar, and give the function that sets how much is done."""
    label = TextColumn("{task.description}", markup=False)
    columns = (label, BarColumn(), DownloadColumn(), TimeRemainingColumn())
    with Progress(*columns, console=_console(task), redirect_stdout=False) as progress:
        bar = progress.add_task(task, total=total)
        yield lambda done: progress.update(bar, completed=done)


@contextmanager
def waiting(task: str) -> Iterator[None]:
    with _console(task).status(Text(task)):
        yield
