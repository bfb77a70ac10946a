"""The results for other programs: one JSON document, and a CSV table for each level."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from pydantic_core import to_json

from evaluation.bootstrap import Estimate
from evaluation.files import write_text
from evaluation.metrics import METRICS, Scored
from evaluation.report.page import as_html
from evaluation.results import Results
from evaluation.thresholds import Check

_Row = dict[str, object]
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


def save(results: Results, checks: Sequence[Check], folder: Path) -> None:
    write_text(folder / "results.json", as_json(results, checks))
    write_text(folder / "agents.csv", _as_csv(_agents(results)))
    write_text(folder / "dialogues.csv", _as_csv(_dialogues(results)))
    write_text(folder / "turns.csv", _as_csv(_turns(results)))
    write_text(folder / "report.html", as_html(results, checks))


def as_json(results: Results, checks: Sequence[Check]) -> str:
    document = {
        "format": 1,
        "run": results.record,
        "baseline": results.agents[0],
        "agents": results.means,
        "differences": results.differences,
        "checks": checks,
        "failures": results.failures,
        "notes": results.notes,
        "scenarios": results.scenarios,
        "dialogues": [
            labels | {"scores": scored.whole, "turns": _turns_of(scored)}
            for labels, scored in _labelled(results)
        ],
    }
    return to_json(document, indent=1).decode()


def _labelled(results: Results) -> Iterator[tuple[_Row, Scored]]:
    scripts = {each.id: each for each in results.scenarios}
    seen: Counter[tuple[str, str]] = Counter()
    for scored in results.scored:
        agent, scenario = scored.dialogue.agent, scored.dialogue.scenario
        seen[agent, scenario] += 1
        script = scripts.get(scenario)
        labels: _Row = {"agent": agent, "scenario": scenario, "repeat": seen[agent, scenario]}
        labels |= {name: getattr(script, name, "") for name in ("personality", "mood")}
        yield labels, scored


def _turns_of(scored: Scored) -> list[_Row]:
    pairs = zip(scored.dialogue.exchanges, scored.turns, strict=True)
    return [{"turn": n, **asdict(each), **scores} for n, (each, scores) in enumerate(pairs, 1)]


def _turns(results: Results) -> Iterator[_Row]:
    return (labels | turn for labels, scored in _labelled(results) for turn in _turns_of(scored))


def _dialogues(results: Results) -> Iterator[_Row]:
    for labels, scored in _labelled(results):
        yield {**labels, "turns": len(scored.turns), **scored.whole}


def _agents(results: Results) -> Iterator[_Row]:
    for agent in results.agents:
        for name in METRICS:
            mean, gap = results.means[agent][name], results.differences.get(agent, {}).get(name)
            yield {
                "agent": agent,
                "metric": name,
                "scenarios": mean.clusters if mean else 0,
                **_cells("mean", mean),
                **_cells("difference", gap),
                "paired": gap and gap.paired,
            }


def _as_csv(rows: Iterable[_Row]) -> str:
    """Text that a spreadsheet would run gets an apostrophe. The BOM tells Excel it is UTF-8."""
    text = io.StringIO()
    # Quoted, a cell is not split at its semicolons where those are the usual separator.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for index, row in enumerate(rows):
        if index == 0:
            writer.writerow(row)
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
            for cell in row.values()
        )
    return f"\N{BYTE ORDER MARK}{text.getvalue()}"


def _cells(name: str, estimate: Estimate | None) -> _Row:
    return {
        name: estimate and estimate.value,
        f"{name}_low": estimate and estimate.low,
        f"{name}_high": estimate and estimate.high,
    }
