"""A labelled text, and the split that it belongs to."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from reading import Move, Role, heads

Split = Literal["train", "dev", "test"]
Goal = Literal["informative", "both", "social", "none"]
HELD_OUT = 0.08
_SPARING = {"informative": 0.0, "both": 0.5, "social": 1.0}


class TrainingError(Exception):
    """The data or the run folder is not what training needs."""


class Target(NamedTuple):
    value: float
    trust: float = 1.0
    """Below 1 for a label that is presumed rather than given. Those never calibrate or measure."""


@dataclass(frozen=True)
class Piece:
    text: str
    role: Role | None = None
    """None where the role is not known."""
    figure: str | None = None
    """One of `heads.FIGURES`, or None where that is not known."""
    key: bool = False
    """The labels rest on this piece, so the window that is trained on must hold it."""


@dataclass(frozen=True)
class Example:
    pieces: tuple[Piece, ...]
    targets: Mapping[str, Target] = field(default_factory=dict)
    move: Move | None = None

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    def has(self, *names: str) -> bool:
        """Whether any of these labels is true."""
        return any(self.targets[name].value > 0.5 for name in names if name in self.targets)

    def has_role(self, role: Role) -> bool:
        return any(piece.role is role for piece in self.pieces)


def split_of(key: str) -> Split:
    """By hash, so that adding examples moves none from one split to another."""
    letters = "".join(filter(str.isalnum, key.casefold())) or key
    place = int.from_bytes(hashlib.sha256(letters.encode()).digest()[:4]) / 2**32
    return "test" if place < HELD_OUT else "dev" if place < 2 * HELD_OUT else "train"


def presumed_false(*names: str, trust: float = 0.3) -> dict[str, Target]:
    return dict.fromkeys(names, Target(0, trust))


def said_of(states: Sequence[float], trust: float = 1) -> dict[str, Target]:
    """`states` weighs the states that the writer may have had in mind."""
    shares = (Target(weight / sum(states), trust) for weight in states)
    return dict(zip(heads.SAID_OF, shares, strict=True))


def said_knowing(state: int, goal: Goal) -> dict[str, Target]:
    """Feedback whose writer knew the true state. A neighbouring state is a near miss."""
    targets = said_of([0.15 ** abs(n - state) for n in range(len(heads.SAID_OF))])
    return targets | ({"sparing": Target(_SPARING[goal])} if goal in _SPARING else {})
