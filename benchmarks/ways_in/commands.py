"""Commands that do one thing and end. They run in this process, so start-up hides no growth."""

import io
import json
import random
import sys
import uuid
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from benchmarks.ways_in.bench import history, question, words
from benchmarks.ways_in.timing import Table, Trial
from tactful.cli import app

_STATES = [0, 1, 2, 3]


def read(table: Table) -> None:
    for trial in table.row("`read`", 50, "lines", serves=False):
        lines = "\n".join(words(14) for _ in range(trial.size))
        assert _run(trial, "read", "--json", stdin=lines).count("\n") == trial.size

    for trial in table.row("`read`", 500, "words in one text", serves=False):
        _run(trial, "read", stdin=words(trial.size))


def rsa(table: Table) -> None:
    for trial in table.row("`rsa`", 8, "utterances", serves=False):
        lexicon = {f"u{n}": [random.random() for _ in _STATES] for n in range(trial.size)}
        model = {"model": "politeness", "states": _STATES, "alpha": 4, "lexicon": lexicon}
        _run(trial, "rsa", _saved(json.dumps(model), "json"), "--phi", "0.4", "--omega", "1,1,1")

    said = ["yes_terrible", "not_good", "not_bad", "yes_amazing"]
    chance = random.Random(0)
    for trial in table.row("`rsa --fit`", 1000, "people's choices", serves=False):
        states = chance.choices(_STATES, k=trial.size)
        rows = [f"{state},{chance.choice([said[state], *said])}" for state in states]
        _run(
            trial,
            "rsa",
            "politeness",
            "--fit",
            _saved("\n".join(["state,utterance", *rows]), "csv"),
        )


def evaluate(table: Table) -> None:
    for trial in table.row("`eval`, transcripts", 20, "exchanges", serves=False):
        rows = [f"{n // 4},{question()},{words(28)}" for n in range(trial.size)]
        file = _saved("\n".join(["conversation,message,reply", *rows]), "csv")
        _run(trial, "eval", file, "--out", uuid.uuid4().hex)

    for trial in table.row("`eval`, Tactful", 4, "turns", serves=False):
        scenario = {"id": "things", "turns": [question() for _ in range(4)]}
        file, repeats = _saved(json.dumps({"scenario": [scenario]}), "json"), str(trial.size // 4)
        _run(trial, "eval", "--scenarios", file, "--repeats", repeats, "--out", uuid.uuid4().hex)


def user(table: Table) -> None:
    people: dict[int, list[str]] = {}
    for trial in table.row("`user import`", 100, "messages", serves=False):
        people[trial.size] = who = ["user", "--id", uuid.uuid4().hex]
        _run(trial, *who, "import", _saved(json.dumps(history(trial.size)), "json"))

    for trial in table.row("`user export`", 100, "messages", serves=False):
        assert json.loads(_run(trial, *people[trial.size], "export"))["message_count"] == trial.size


def _saved(text: str, suffix: str) -> str:
    (path := Path(f"{uuid.uuid4().hex}.{suffix}")).write_text(text, encoding="utf-8")
    return str(path)


def _run(trial: Trial, *arguments: str, stdin: str = "") -> str:
    sys.stdin = io.TextIOWrapper(io.BytesIO(stdin.encode()))
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()), trial:
        assert not app(arguments, standalone_mode=False)
    return printed.getvalue()
