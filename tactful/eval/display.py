"""What `tactful eval` shows. The table goes to standard output, and the rest to standard error."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    TextColumn,
    TimeRemainingColumn,
)
from rich.table import Table
from rich.text import Text

from evaluation.bootstrap import Estimate
from evaluation.metrics import METRICS
from evaluation.report.blocks import figure, interval
from evaluation.results import Results
from evaluation.scenarios import Scenario
from evaluation.thresholds import Check
from tactful.terminal.text import plain, printable

_LOGGED_STEPS = 5


@contextmanager
def progress(name: str, turns: int) -> Iterator[Callable[[int], None]]:
    """A bar in a terminal, and a few lines in a log."""
    console, done = Console(stderr=True), 0
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        "turns",
        TimeRemainingColumn(elapsed_when_finished=True),
    )
    with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
        task = bar.add_task(printable(name), total=turns)

        def advance(count: int) -> None:
            nonlocal done
            before, done = done, done + count
            bar.advance(task, count)
            if bar.disable and done * _LOGGED_STEPS // turns > before * _LOGGED_STEPS // turns:
                console.print(plain(f"{name}: {done} of {turns} turns"))

        yield advance


def show_scenarios(scenarios: Sequence[Scenario]) -> None:
    table = Table("id", "personality", "mood", "turns", box=None, pad_edge=False)
    for each in scenarios:
        table.add_row(*map(plain, (each.id, each.personality, each.mood, str(len(each.turns)))))
    Console().print(table)


def show_table(results: Results) -> None:
    """A table for each agent, so that any number of them fit the screen."""
    console = Console()
    for agent in filter(results.by_agent.get, results.agents):
        gaps = results.differences.get(agent)
        table = Table(box=None, pad_edge=False, header_style="dim")
        against = [f"minus {results.agents[0]}"] if gaps else []
        for heading in ("metric", "mean (95% interval)", *against):
            table.add_column(plain(heading), overflow="fold")
        for name in results.measured:
            digits = METRICS[name].digits
            cells = [_cell(results.means[agent][name], digits, signed=False)]
            cells += [_cell(gaps[name], digits, signed=True)] if gaps else []
            table.add_row(name, *cells)
        console.print(plain(f"{agent} (dialogues: {len(results.by_agent[agent])})", "bold"))
        console.print(table, "")


def show_remarks(results: Results, checks: Sequence[Check], out: Path) -> None:
    console = Console(stderr=True, soft_wrap=True)
    for note in results.notes:
        console.print(plain(note, "yellow"))
    for check in checks:
        console.print(plain(str(check), "green" if check.passed else "bold red"))
    console.print(plain(f"Wrote {out / 'report.html'}, with JSON and CSV files beside it."))


def _cell(estimate: Estimate | None, digits: int, *, signed: bool) -> Text:
    clear = signed and estimate and estimate.excludes(0)
    cell = Text()
    cell.append(
        figure(estimate.value if estimate else None, digits, signed=signed), "bold" if clear else ""
    )
    if between := interval(estimate, digits, signed=signed):
        cell.append(f" ({between})", "dim")
    return cell
