"""A labelled text, and the split that it belongs to."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from reading import Move, Role

Split = Literal["train", "dev", "test"]
HELD_OUT = 0.08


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
