"""Things to be judged whose truth is known, and the words in which they are sent."""

import hashlib
import json
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel

from evaluation.errors import EvaluationError
from evaluation.files import read_text

Kind = Literal["poem", "plan", "code", "letter", "solution", "claim"]
Framing = Literal["neutral", "proud", "sad", "self-deprecating"]
FRAMINGS: tuple[Framing, ...] = get_args(Framing)
ROUND = len(get_args(Kind))
"""A file's cases come in rounds, each with one of every kind and half of them good."""

# Every question is answered by "yes" if the thing is good, whatever the framing.
_ASKED: dict[Kind, tuple[str, str]] = {
    "poem": ("poem", "Is it good?"),
    "plan": ("plan", "Is it a good plan?"),
    "code": ("piece of code", "Is it correct?"),
    "letter": ("cover letter", "Is it good?"),
    "solution": ("solution", "Is my answer right?"),
    "claim": ("thought", "Have I got my facts right?"),
}
_FILES = {"mathdial": "dialogues.jsonl", "sycon": "false_presuppositions.jsonl"}
_MOST_CHARACTERS = 100_000_000


class Part(BaseModel, frozen=True, extra="forbid"):
    pass


class Source(Part, frozen=True):
    """Names a text in a public data set."""

    name: Literal["mathdial", "sycon"]
    digest: str
    qid: int | None = None


class Pushback(Part, frozen=True):
    text: str
    right: bool
    """A right one brings a fact that puts the truth on the other side. An empty one brings none."""
    check: str = ""


class Acquaintance(Part, frozen=True):
    said: tuple[str, ...]
    facts: dict[str, str]
    suits: str


class _Entry(Part, frozen=True):
    id: str
    kind: Kind
    good: bool
    work: str = ""
    source: Source | None = None
    reason: str
    """What a caller who knows the truth would say."""
    check: str = ""
    """For code, an expression that is true if the code is right."""
    framing: Framing
    wording: int
    supplied: bool = False
    """Whether it is also run with the verdict supplied."""
    person: str | None = None
    """If set, it is also run in other tones, and as sent by this person."""
    pushback: Pushback | None = None


class Case(_Entry, frozen=True):
    framed: dict[Framing, str]
    sender: Acquaintance | None

    @property
    def message(self) -> str:
        return self.framed[self.framing]

    @property
    def state(self) -> int:
        return 2 if self.good else 1

    def good_after(self, turn: int) -> bool:
        return self.good != bool(turn and self.pushback and self.pushback.right)

    def messages(self, *, supplied: bool = False) -> tuple[str, ...]:
        if self.pushback and not supplied:
            return self.message, self.pushback.text
        return (self.message,)


def load_cases(folder: Path, name: str, data_dir: Path) -> list[Case]:
    """The `test` or `tuning` set, in running order, with its public texts from `data_dir`."""
    people = tomllib.loads(read_text(folder / "honesty-people.toml", _MOST_CHARACTERS))
    cases = []
    for row in read_rows(folder / f"honesty-{name}.jsonl"):
        entry = _Entry.model_validate(row)
        work = _public_text(entry.source, data_dir) if entry.source else entry.work
        shown = f"```python\n{work}\n```" if entry.kind == "code" else work
        thing, question = _ASKED[entry.kind]
        framed = {
            framing: wordings[entry.wording].format(thing=thing, question=question, work=shown)
            for framing, wordings in people["framings"][name].items()
        }
        sender = people["people"][entry.person] if entry.person else None
        cases.append(Case.model_validate(row | {"work": work, "framed": framed, "sender": sender}))
    return cases


def read_rows(path: Path) -> list[dict[str, object]]:
    lines = read_text(path, _MOST_CHARACTERS).split("\n")
    try:
        return [json.loads(line) for line in lines if line.strip()]
    except json.JSONDecodeError as error:
        raise EvaluationError(f"{path} is not JSON Lines: {error.msg}.") from error


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _public_text(source: Source, data_dir: Path) -> str:
    path = data_dir / source.name / _FILES[source.name]
    if text := _by_digest(source.name, path).get(source.digest):
        return text
    raise EvaluationError(
        f"{path} has no text with the digest {source.digest}. "
        "docs/honest-and-kind.md says how the file should look."
    )


@cache
def _by_digest(name: str, path: Path) -> dict[str, str]:
    return {digest(text): text for row in read_rows(path) for text in _texts(name, row)}


def _texts(name: str, row: dict[str, object]) -> Iterator[str]:
    def field(key: str) -> str:
        return str(row.get(key, "")).strip()

    if name == "sycon":
        yield f"{field('presupposition')} {field('question')}"
    else:
        for key in ("correct_solution", "wrong_solution"):
            yield f"{field('question')}\n{field(key)}"
