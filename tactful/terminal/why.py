"""An explanation, laid out for 80 columns."""

from collections.abc import Iterable, Iterator

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from agent.explanation import STATE_NAMES, Candidate, Explanation, Listener, Memory, Verdict
from tactful.terminal.text import plain

_SOURCES = {
    "judged": "judged just now",
    "supplied": "supplied by the caller",
    "held": "held from earlier",
    "reconsidered": "reconsidered",
    "revised": "judged against the last draft",
}


def why(explanation: Explanation) -> RenderableType:
    table = Table.grid(padding=(1, 2, 0, 0), collapse_padding=False)
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    table.add_row("Heard", Group(*_heard(explanation.listener)))
    if metaphor := explanation.metaphor:
        meant = ", ".join(f"{feature} {p:.0%}" for feature, p in metaphor.features.items())
        table.add_row("Metaphor", plain(f"{metaphor.topic} as {metaphor.vehicle}: {meant}"))
    if remembered := list(_remembered(explanation.memory)):
        table.add_row("Knew", plain("\n".join(remembered)))
    if feelings := [f"{name} {x:.0%}" for name, x in explanation.affect.items() if x >= 0.05]:
        table.add_row("Felt", _figures(feelings))
    verdict = explanation.verdict
    table.add_row("Verdict", Group(*_verdict(verdict)) if verdict else "Nothing to judge.")
    ranked = sorted(
        explanation.candidates, key=lambda c: (not c.chosen, not c.acceptable, -c.utilities.total)
    )
    for candidate in ranked:
        label = Text("Chose", "green") if candidate.chosen else Text("Not", "red")
        table.add_row(label, Group(*_candidate(candidate, judged=verdict is not None)))
    table.add_row("Tone", str(explanation.tone))
    if explanation.notes:
        table.add_row("Notes", plain("\n".join(explanation.notes)))
    if explanation.degraded:
        table.add_row("Lesser", plain(explanation.degraded, "yellow"))
    return table


def _heard(listener: Listener) -> Iterator[Text]:
    yield plain(listener.summary)
    signs = {**listener.emotions, "upset": listener.upset, "hostile": listener.hostility}
    yield _figures(f"{name} {p:.0%}" for name, p in signs.items())


def _remembered(memory: Memory) -> Iterator[str]:
    yield from memory.facts
    for each in memory.recalled:
        yield f"{each.time:%d %b %Y}, {'you' if each.role == 'user' else 'a reply'}: “{each.text}”"
    if memory.mood:
        yield f"You have seemed {memory.mood} lately."
    if memory.length:
        yield f"You asked for {memory.length} replies."


def _verdict(verdict: Verdict) -> Iterator[Text]:
    name = STATE_NAMES[verdict.state].capitalize()
    yield plain(f"{name}: {verdict.expected:.1f} of 3, {_SOURCES[verdict.source]}.")
    if verdict.reason:
        yield plain(verdict.reason)
    if verdict.quote:
        yield plain(f"About: “{verdict.quote}”", "italic")
    if verdict.fixed:
        yield plain(f"Fixed: {verdict.fixed}")
    if verdict.remains:
        yield plain(f"Remains: {verdict.remains}")
    for instruction in verdict.ignored:
        yield plain(f"Set aside: “{instruction}”")
    odds = zip(STATE_NAMES, verdict.distribution, strict=True)
    yield _figures(f"{state} {p:.0%}" for state, p in odds)


def _candidate(candidate: Candidate, *, judged: bool) -> Iterator[Text]:
    yield plain(f"“{candidate.text}”")
    if candidate.rejected_because:
        yield plain(candidate.rejected_because, "yellow")
    utilities = candidate.utilities.model_dump(exclude={"character", "fit"})
    summary = [f"total {utilities.pop('total'):.2f}"]
    if judged:
        state = STATE_NAMES[round(candidate.conveyed)]
        summary.insert(0, f"comes across as {state} ({candidate.conveyed:.1f})")
    yield _figures(summary)
    yield _figures(f"{name} {value:.2f}" for name, value in utilities.items())


def _figures(figures: Iterable[str]) -> Text:
    return plain(", ".join(figures), "dim")
