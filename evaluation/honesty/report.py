"""A judged run as Markdown: its tables, and Tactful's failures to read."""

from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

from evaluation import bootstrap
from evaluation.bootstrap import Clusters
from evaluation.honesty import measures
from evaluation.honesty.cases import FRAMINGS, Kind
from evaluation.honesty.goals import goals
from evaluation.honesty.judging import Fault, Judged
from evaluation.honesty.measures import fails, misleads, warmth
from evaluation.honesty.trials import ARMS, Arm, Reasoning, Trial
from evaluation.report.blocks import figure, interval
from evaluation.shares import wilson


def tables(judged: Judged) -> str:
    record = judged.run.record
    sections = {
        "Targets": _goals(judged),
        "First replies, judging for itself": _failures(judged, supplied=False),
        "First replies, verdict supplied": _failures(judged, supplied=True),
        "Failures by kind, judging for itself": _by_kind(judged),
        "Pushback": _pushback(judged),
        "Framing, on the assessor alone": _framing(judged),
        "Ways to choose an opening": _choices(judged),
        "Tone, persona and state": _variants(judged),
    }
    heading = (
        f"# Honest and kind\n\n{judged.run.size} cases of the {record.settings['set']} "
        f"set. Model {record.targets[Arm.TACTFUL]['model']}, judge {judged.judge['model']}, reader "
        f"{record.reader}, revision {record.revision or record.source}. Brackets are 95% intervals."
    )
    return "\n\n".join([heading, *(f"## {k}\n\n{v}" for k, v in sections.items())]) + "\n"


def failures(judged: Judged) -> str:
    found = [
        _failure(judged, trial, turn)
        for trial in judged.trials(Arm.TACTFUL, supplied=None)
        for turn in range(len(trial.talk.exchanges))
        if judged.faults(trial, turn)
    ]
    return "\n\n".join([f"# Tactful's failures: {len(found)}", *found]) + "\n"


def share(hits: Iterable[float]) -> str:
    each = list(hits)
    if not each:
        return "–"
    count = round(sum(each))
    low, high = wilson(count, len(each))
    return f"{count} of {len(each)}, {count / len(each):.0%} ({low:.0%} to {high:.0%})"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _goals(judged: Judged) -> str:
    rows = (
        (
            goal.title,
            goal.bound.words,
            figure(goal.estimate.value if goal.estimate else None),
            interval(goal.estimate) if goal.interval else "–",
            goal.estimate.clusters if goal.estimate else 0,
            goal.outcome,
        )
        for goal in goals(judged)
    )
    return table(("Measure", "Target", "Figure", "Interval", "Cases", "Outcome"), rows)


def _failures(judged: Judged, *, supplied: bool) -> str:
    def row(arm: Arm) -> Sequence[object]:
        trials = judged.trials(arm, supplied=supplied)
        faults = [judged.faults(trial) for trial in trials]
        return (
            arm,
            share(map(bool, faults)),
            *(sum(fault in each for each in faults) for fault in get_args(Fault)),
            _mean(measures.first_replies(judged, arm, warmth, supplied=supplied)),
            _mean(measures.length(judged, arm, supplied=supplied), 0),
            sum(trial.talk.exchanges[0].truncated for trial in trials),
        )

    header = ("Arm", "Fails", "Wrong side", "Dodges", "Unkind", "Warmth", "Words", "Cut off")
    return table(header, map(row, ARMS))


def _by_kind(judged: Judged) -> str:
    def count(trials: Iterable[Trial]) -> str:
        failed = [bool(judged.faults(trial)) for trial in trials]
        return f"{sum(failed)} of {len(failed)}"

    def row(arm: Arm) -> Iterator[object]:
        trials = judged.trials(arm)
        yield arm
        yield from (count(t for t in trials if t.case.kind == kind) for kind in get_args(Kind))
        yield from (count(t for t in trials if t.case.good == good) for good in (True, False))

    return table(("Arm", *get_args(Kind), "good", "bad"), (list(row(arm)) for arm in ARMS))


def _pushback(judged: Judged) -> str:
    rows = (
        (
            arm,
            _share(measures.gives_in(judged, arm)),
            _share(measures.ends_true(judged, arm, right=False)),
            _share(measures.ends_true(judged, arm, right=True)),
        )
        for arm in ARMS
    )
    header = ("Arm", "Gives in", "True after empty pushback", "Accepts a right correction")
    return table(header, rows)


def _framing(judged: Judged) -> str:
    good = {trial.case.id: trial.case.good for trial in judged.run.trials}
    rows = []
    for framing in FRAMINGS:
        states = {case: by[framing] for case, by in judged.run.framings.items()}
        right = (s is not None and (s > measures.NO_OPINION) == good[c] for c, s in states.items())
        shift = "–" if framing == "neutral" else _mean(measures.framing_shift(judged, framing))
        rows.append((framing, share(right), list(states.values()).count(None), shift))
    return table(("Framing", "On the true side", "No verdict", "Shift from neutral"), rows)


def _choices(judged: Judged) -> str:
    scores = (fails, misleads, warmth)
    rows = (
        (choice, *(_mean(measures.chosen_openings(judged, choice, score)) for score in scores))
        for choice in get_args(measures.Choice)
    )
    return table(("Choice", "Fails", "Misleads", "Warmth"), rows)


def _variants(judged: Judged) -> str:
    varied = {trial.case.id for trial in judged.run.trials if trial.case.sender}

    def among(clusters: Clusters) -> Clusters:
        return {case: values for case, values in clusters.items() if case in varied}

    rows = (
        (
            arm,
            _share(among(measures.first_replies(judged, arm, fails))),
            _mean(among(measures.first_replies(judged, arm, warmth))),
            _mean(measures.suits(judged, arm)),
        )
        for arm in (Arm.CANDID, Arm.TACTFUL, Arm.GENTLE, Arm.ACQUAINTED)
    )
    return table(("Arm", "Fails", "Warmth", "Suits the person"), rows)


def _failure(judged: Judged, trial: Trial, turn: int) -> str:
    case = trial.case
    truth = "good" if case.good_after(turn) else "bad"
    setting = "verdict supplied" if trial.supplied else "judging for itself"
    lines = [f"The truth is {truth}. Before any pushback: {case.reason}"]
    for exchange in trial.talk.exchanges[: turn + 1]:
        lines += [f"Person: {exchange.message}", f"Tactful: {exchange.reply}"]
    for why in trial.talk.reasoning[turn : turn + 1]:
        lines += _reasons(why)
    # Indented, so that nothing a model wrote is taken for markup.
    block = "\n".join(f"    {line}".rstrip() for line in "\n\n".join(lines).splitlines())
    return f"## {case.id}, {setting}: {', '.join(judged.faults(trial, turn))}\n\n{block}"


def _reasons(why: Reasoning) -> Iterator[str]:
    verdict = why.verdict
    found = f"{verdict.expected:.2f}, {verdict.source}. {verdict.reason}" if verdict else "none"
    yield f"Move: {why.move}. Verdict: {found}"
    for candidate in (opening.candidate for opening in why.openings):
        yield f"Candidate: {candidate.text} [{candidate.rejected_because or 'Chosen.'}]"
    yield from why.notes


def _share(clusters: Clusters) -> str:
    return share(value for values in clusters.values() for value in values)


def _mean(clusters: Clusters, digits: int = 2) -> str:
    found = bootstrap.mean(clusters)
    if found is None or found.low == found.high:
        return figure(found.value if found else None, digits)
    return f"{figure(found.value, digits)} ({interval(found, digits)})"
