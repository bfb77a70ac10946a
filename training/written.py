"""Loads the model-written examples, whose labels `examples/README.md` describes."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from reading import Move, Role, heads
from training.example import (
    Example,
    Goal,
    Piece,
    Split,
    Target,
    TrainingError,
    presumed_false,
    said_knowing,
    said_of,
    split_of,
)

FOLDER = Path(__file__).parent / "examples"
_MARK = re.compile(r"(</?[witv]>)")

Flag = Literal[
    "hostile", "tease", "hedged", "slip", "blunder", "foreign", "revision", "upset", "crisis",
    "stop", "invite", "metaphor", "discloses", "wants_blunt", "wants_gentle", "wants_short",
    "wants_detail",
]  # fmt: skip


class Line(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = Field(min_length=1)
    true_of: str = Field(pattern="^0?1?2?3?$", min_length=1)
    warmth: int = Field(ge=0, le=4)
    flags: list[Flag] = []
    move: Move | None = None
    empathy: int | None = Field(None, ge=0, le=4)


class Feedback(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = Field(min_length=1)
    state: int = Field(ge=0, le=3)
    goal: Goal


def written(split: Split, folder: Path = FOLDER) -> list[Example]:
    """Messages, which have a move, and replies, which have none. A repeated text counts once."""
    return _load(split, folder, lambda line: _example(Line.model_validate_json(line)))


def feedback(split: Split, folder: Path = FOLDER / "feedback") -> list[Example]:
    """What someone says of a piece of work, given its true state and their goal."""
    return _load(split, folder, lambda line: _feedback(Feedback.model_validate_json(line)))


def _load(split: Split, folder: Path, parse: Callable[[bytes], Example]) -> list[Example]:
    examples: dict[tuple[str, bool], Example] = {}
    for path in sorted(folder.glob("*.jsonl")):
        for number, line in enumerate(path.read_bytes().splitlines(), 1):
            try:
                example = parse(line)
            except (ValidationError, TrainingError) as error:
                raise TrainingError(f"{path.name}, line {number}: {error}") from error
            if split_of(example.text) == split:
                examples.setdefault((example.text, example.move is None), example)
    return list(examples.values())


def _feedback(line: Feedback) -> Example:
    calm = presumed_false("foreign", "crisis", "stop", "invite", *heads.WANTS)
    return Example((Piece(line.text),), calm | said_knowing(line.state, line.goal))


def _example(line: Line) -> Example:
    flags = {"hostility" if flag == "hostile" else flag for flag in line.flags}
    targets = {flag: Target(flag in flags) for flag in heads.FLAGS}
    # "It's terrible" judges nothing of ours when a user says it of their own poem. At full weight,
    # such messages would teach that plain verdicts are no verdicts.
    trust = 1 if line.move in (None, Move.FEEDBACK) else 0.1
    targets |= {name: Target(str(n) in line.true_of, trust) for n, name in enumerate(heads.STATES)}
    states = [str(n) in line.true_of for n in range(len(heads.STATES))]
    if any(states[:2]) != any(states[2:]):
        targets |= said_of(states, trust=0.1)
    targets["warmth"] = Target(line.warmth / 4)
    # The public sets for these three hold no feedback, so warmth stands in at its clear ends.
    if line.warmth in (0, 4):
        targets["politeness"] = Target(0.05 + 0.85 * line.warmth / 4, 0.1)
    if line.warmth >= 2 and "tease" not in flags:
        targets["sarcasm"] = Target(0, 0.05)
    if line.empathy is not None:
        targets["empathy"] = Target(line.empathy / 4)
    elif line.warmth != 3 and "upset" not in flags:
        targets["empathy"] = Target(0.75 if line.warmth == 4 else line.warmth / 30, 0.15)
    if line.move is None:
        del targets["metaphor"], targets["discloses"]
        return Example((Piece(_MARK.sub("", line.text)),), targets)
    return Example(_pieces(line.text), targets, line.move)


def _pieces(marked: str) -> tuple[Piece, ...]:
    pieces = []
    inside: set[str] = set()
    for part in filter(None, _MARK.split(marked)):
        if _MARK.fullmatch(part):
            if (part[-2] in inside) != part.startswith("</"):
                raise TrainingError(f"{part} is out of place")
            inside ^= {part[-2]}
            continue
        role = Role.INSTRUCTION if "i" in inside else Role.WORK if "w" in inside else Role.OWN
        figure = "topic" if "t" in inside else "vehicle" if "v" in inside else "plain"
        pieces.append(Piece(part, role, figure))
    if inside:
        raise TrainingError(f"<{inside.pop()}> is never closed")
    return tuple(pieces)
