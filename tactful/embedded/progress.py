"""Progress on standard error, so that standard output stays the program's own."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn
from rich.text import Text

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Task:
    name: str
    share: float | None = None


_tasks: list[_Task] = []
_watchers: list[Callable[[], None]] = []


def activity() -> str | None:
    """What this process is waiting for, in words. Any thread may ask."""
    for task in _tasks[-1:]:
        return task.name if task.share is None else f"{task.name}: {int(100 * task.share)}%"
    return None


@contextmanager
def watched(on_task: Callable[[], None]) -> Iterator[None]:
    """For a program that keeps a log: tasks are logged, and `on_task` is called as each begins."""
    _watchers.append(on_task)
    try:
        yield
    finally:
        _watchers.remove(on_task)


@contextmanager
def byte_bar(name: str, total: int) -> Iterator[Callable[[float], None]]:
    """Show a bar, and give the function that sets how much is done."""
    task = _Task(name, 0)
    label = TextColumn("{task.description}", markup=False)
    columns = (label, BarColumn(), DownloadColumn(), TimeRemainingColumn())
    with (
        _begun(task) as console,
        Progress(*columns, console=console, redirect_stdout=False) as progress,
    ):
        bar = progress.add_task(name, total=total)

        def show(done: float) -> None:
            task.share = done / total if done < total else 1
            progress.update(bar, completed=done)

        yield show


@contextmanager
def waiting(name: str) -> Iterator[None]:
    with _begun(_Task(name)) as console, console.status(Text(name)):
        yield


@contextmanager
def _begun(task: _Task) -> Iterator[Console]:
    _tasks.append(task)
    try:
        for on_task in _watchers:
            on_task()
        console = Console(stderr=True)
        # A file shows nothing that moves, so it is told what the silence is for.
        if not console.is_terminal and _watchers:
            _log.info("%s", task.name)
            console.quiet = True
        elif not console.is_terminal:
            console.print(Text(f"{task.name}..."), soft_wrap=True)
        yield console
    finally:
        _tasks.remove(task)
