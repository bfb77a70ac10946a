"""The HTML report of the psychological metrics."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from evaluation.metrics import METRICS, Scored
from evaluation.report.blocks import Forest, Lines, Said, SideBySide, figure, render
from evaluation.results import Results
from evaluation.thresholds import Check

MOST_TRANSCRIPTS = 200
MOST_TURNS_CHARTED = 10


def as_html(results: Results, checks: Sequence[Check]) -> str:
    transcripts = list(islice(_transcripts(results), MOST_TRANSCRIPTS + 1))
    longest = min(max((len(each.turns) for each in results.scored), default=0), MOST_TURNS_CHARTED)
    return render(
        "metrics.html",
        results=results,
        checks=checks,
        metrics={name: METRICS[name] for name in results.measured},
        means=[_forest(results, name, differences=False) for name in results.measured],
        differences=[_forest(results, name, differences=True) for name in results.measured],
        by_turn=[_lines(results, name, longest) for name in results.measured if longest > 1],
        transcripts=transcripts[:MOST_TRANSCRIPTS],
        more=len(transcripts) > MOST_TRANSCRIPTS,
    )


def _forest(results: Results, name: str, *, differences: bool) -> Forest:
    metric = METRICS[name]
    estimates = results.differences if differences else results.means
    rows = {agent: each[name] for agent, each in estimates.items()}
    caption = "" if differences else metric.meaning
    return Forest(metric.title, caption, rows, metric.digits, differences)


def _lines(results: Results, name: str, turns: int) -> Lines:
    series = {
        agent: [results.at_turn(agent, name, at) for at in range(turns)] for agent in results.agents
    }
    return Lines(METRICS[name].title, series, METRICS[name].digits)


def _transcripts(results: Results) -> Iterator[SideBySide]:
    about = {each.id: (each.personality, each.mood) for each in results.scenarios}
    held: dict[str, dict[str, list[Scored]]] = defaultdict(lambda: defaultdict(list))
    for each in results.scored:
        held[each.dialogue.scenario][each.dialogue.agent].append(each)
    for scenario, by_agent in held.items():
        repeats = max(map(len, by_agent.values()))
        for at in range(repeats):
            labels = (*about.get(scenario, ()), f"{at + 1} of {repeats}" if repeats > 1 else "")
            columns = {agent: _said(each[at]) for agent, each in by_agent.items() if at < len(each)}
            yield SideBySide(scenario, " · ".join(filter(None, labels)), columns)


def _said(scored: Scored) -> list[Said]:
    said = []
    for exchange, scores in zip(scored.dialogue.exchanges, scored.turns, strict=True):
        tags = [
            f"{metric.title.lower()} {figure(scores[name], metric.digits)}"
            for name, metric in METRICS.items()
            if scores[name] is not None
        ]
        said.append(Said(exchange.message, exchange.reply, tags + ["cut off"] * exchange.truncated))
    return said
