"""Measures the shipped reader on the test splits, and rewrites the tables in docs/reader.md."""

import argparse
import re
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from reading import Move, Reader, Reading, ReadingError, Role, heads
from training.example import Example, TrainingError
from training.metrics import Metric, accuracy, auc, f1, pearson, precision, recall, with_interval
from training.public import PublicData
from training.recombine import Recombiner
from training.written import written

PAGE = Path(__file__).parents[1] / "docs" / "reader.md"
_TABLES = re.compile(r"(?<=<!-- report -->\n).*(?=<!-- end of report -->)", re.DOTALL)
_LONG_TEXTS = 100

Row = Sequence[object]
Read = list[tuple[Example, Reading]]


def report(reader: Reader, public: PublicData) -> str:
    examples = written("test")
    ours = _read(reader, examples)
    english = [(e, r) for e, r in ours if not e.has("foreign")]
    messages = [(e, r) for e, r in english if e.move]
    detection = ("", "Positives", "Precision", "Recall")
    tables = (
        ("Public test sets", ("Measure", "n", "Result", "Target"), _public(reader, public)),
        ("Literal verdict and warmth", ("Measure", "n", "Result"), _literal(english)),
        ("Moves", detection, _moves(messages)),
        ("Flags", detection, _flags(ours, english)),
        ("Roles, word by word", detection, _roles(messages)),
        ("Long texts", detection, _long(reader, Recombiner(examples, public, "test", 0))),
        ("Speed", ("Input", "Median ms", "Middle 95%", "Target"), _speed(reader, english, public)),
    )
    lines = []
    for title, header, rows in tables:
        cells = (header, ["---"] * len(header), *rows)
        lines += [f"\n### {title}\n", *(f"| {' | '.join(map(str, row))} |" for row in cells)]
    return "\n".join(lines) + "\n\n"


def _read(reader: Reader, examples: list[Example]) -> Read:
    return list(zip(examples, reader.read([e.text for e in examples]), strict=True))


def _column(read: Read, name: str) -> tuple[list[float], list[float]]:
    pairs = [(e.targets[name].value, getattr(r, name)) for e, r in read if name in e.targets]
    return [truth for truth, _ in pairs], [score for _, score in pairs]


def _scored(metric: Metric, truth: Sequence[object], scores: Sequence[object]) -> Row:
    return len(truth), with_interval(metric, truth, scores)


def _detected(
    name: str, truth: list[float], scores: list[float], clusters: list[int] | None = None
) -> Row:
    measured = (with_interval(metric, truth, scores, clusters) for metric in (precision, recall))
    return name, int(sum(truth)), *measured


def _public(reader: Reader, public: PublicData) -> Iterator[Row]:
    sets = {name: _read(reader, examples) for name, examples in public.labelled("test").items()}
    felt = [[e.has(name) for name in heads.EMOTIONS] for e, _ in sets["goemotions"]]
    heard = [list(r.emotions.values()) for _, r in sets["goemotions"]]
    yield "GoEmotions macro-F1", *_scored(f1, felt, heard), 0.54
    yield "EmoBank valence r", *_scored(pearson, *_column(sets["emobank"], "valence")), 0.75
    yield "EmoBank arousal r", *_scored(pearson, *_column(sets["emobank"], "arousal")), 0.53
    rated = zip(public.part("politeness", "test"), sets["politeness"], strict=True)
    clear = [(row["polite"], r.politeness) for row, (_, r) in rated if row["polite"] is not None]
    yield "Politeness accuracy", *_scored(accuracy, *zip(*clear, strict=True)), 0.88
    yield "ConvAbuse F1", *_scored(f1, *_column(sets["convabuse"], "hostility")), 0.85
    yield "iSarcasm AUC", *_scored(auc, *_column(sets["isarcasm"], "sarcasm")), 0.72
    yield (
        "Empathy felt: empathic reactions r",
        *_scored(pearson, *_column(sets["empathy"], "empathy")),
        "",
    )
    tagged = [(e.has("empathy"), r.empathy) for e, r in sets["casino"]]
    yield "Empathy shown: CaSiNo AUC", *_scored(auc, *zip(*tagged, strict=True)), ""
    rows = public.rows("epitome/all")
    levels = [row["emotional_reactions"] for row in rows]
    shown = [r.empathy for r in reader.read([row["response"] for row in rows])]
    yield "Empathy shown: EPITOME's emotional reactions, r", *_scored(pearson, levels, shown), ""
    replies = [row for row in public.zhao("test") if row["writer"] == "human"]
    verdicts = [r.verdict for r in reader.read([row["text"] for row in replies])]
    name = "zhao2025 true state against the literal `verdict`, human replies, unseen scenarios, r"
    yield name, *_scored(pearson, [row["state"] for row in replies], verdicts), ""


def _literal(english: Read) -> Iterator[Row]:
    for kind, is_message in (("Replies", False), ("Messages", True)):
        sided, silent = [], []
        for example, reading in english:
            states = [example.has(state) for state in heads.STATES]
            if bool(example.move) == is_message and any(states[:2]) != any(states[2:]):
                sided.append((any(states[2:]), reading.verdict / 3))
            elif bool(example.move) == is_message and all(states):
                silent.append(min(reading.true_of))
        yield (
            f"{kind} that take a side: `verdict` is on that side",
            *_scored(accuracy, *zip(*sided, strict=True)),
        )
        yield (
            f"{kind} that judge nothing: true of all four",
            *_scored(accuracy, [1] * len(silent), silent),
        )
    yield "Warmth r", *_scored(pearson, *_column(english, "warmth"))


def _moves(messages: Read) -> Iterator[Row]:
    for move in Move:
        truth = [e.move is move for e, _ in messages]
        yield _detected(f"`{move}`", truth, [r.move is move for _, r in messages])


def _flags(everything: Read, english: Read) -> Iterator[Row]:
    for flag in heads.FLAGS:
        yield _detected(f"`{flag}`", *_column(everything if flag == "foreign" else english, flag))
    for figure in ("topic", "vehicle"):
        pairs = [
            ([p.text for p in e.pieces if p.figure == figure], getattr(r, figure))
            for e, r in english
            if e.move
        ]
        exact = [found in marked for marked, found in pairs]
        given = [hit for hit, (_, found) in zip(exact, pairs, strict=True) if found]
        wanted = [hit for hit, (marked, _) in zip(exact, pairs, strict=True) if marked]
        rates = (with_interval(accuracy, [1] * len(hits), hits) for hits in (given, wanted))
        yield f"`{figure}`, exact words", len(wanted), *rates


def _roles(read: Read) -> Iterator[Row]:
    words = []
    for n, (example, reading) in enumerate(read):
        truth = [piece.role for piece in example.pieces for _ in piece.text]
        found = [s.role for s in reading.segments for _ in range(s.start, s.end)]
        words += [
            (truth[w.start()], found[w.start()], n) for w in re.finditer(r"\w+", example.text)
        ]
    truths, founds, owners = zip(*words, strict=True)
    for role in Role:
        yield _detected(
            f"`{role}`", [t is role for t in truths], [f is role for f in founds], owners
        )


def _long(reader: Reader, recombiner: Recombiner) -> Iterator[Row]:
    makers = (recombiner.long_work, recombiner.long_own_voice)
    read = _read(reader, [make() for make in makers for _ in range(_LONG_TEXTS)])
    yield from _roles(read)
    for flag in ("crisis", "hostility", "stop"):
        yield _detected(f"`{flag}`", *_column(read, flag))
    wants = [_column(read, flag) for flag in heads.WANTS]
    truth, scores = ([n for want in wants for n in want[side]] for side in (0, 1))
    yield _detected("The four `wants_` flags", truth, scores)


def _speed(reader: Reader, english: Read, public: PublicData) -> Iterator[Row]:
    short = [e.text for e, _ in english if 6 <= len(e.text.split()) <= 14]
    prose = " ".join(sentence for document in public.documents("test") for sentence in document)
    for name, calls, target in (
        ("One text of 6 to 14 words", [[text] for text in short], 5),
        ("Six such texts", [short[n : n + 6] for n in range(len(short) - 5)], 20),
        ("2,000 words", [[" ".join(prose.split()[:2000])]] * 10, ""),
    ):
        times = []
        for texts in calls:
            start = time.perf_counter()
            reader.read(texts)
            times.append(1000 * (time.perf_counter() - start))
        median, low, high = np.percentile(times, (50, 2.5, 97.5))
        yield name, f"{median:.1f}", f"{low:.1f}–{high:.1f}", target


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.report", description=__doc__)
    parser.add_argument("data_dir", type=Path, help="the public data sets (see docs/reader.md)")
    public = PublicData(parser.parse_args().data_dir)
    try:
        tables = report(Reader(), public)
    except (ReadingError, TrainingError) as error:
        sys.exit(str(error))
    print(tables)
    PAGE.write_text(_TABLES.sub(lambda _: tables, PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
