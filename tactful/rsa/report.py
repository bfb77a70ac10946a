"""What one run of `tactful rsa` was asked, and what it found, in each form it can be shown."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from pragmatics import Table
from tactful.errors import TactfulError


@dataclass(frozen=True)
class Request:
    """The command's options, each named as its flag."""

    utterance: Sequence[str] = ()
    state: float | None = None
    phi: float | None = None
    omega: str | None = None
    alpha: float | None = None
    lambda_: float | None = None
    topic: str | None = None
    vehicle: Sequence[str] = ()
    reading: str | None = None
    no_relevance: bool = False
    fit: Path | None = None
    where: Sequence[str] = ()
    judgements: Path | None = None
    fix: str | None = None
    utilities: str | None = None
    free_omega: bool = False
    ablations: bool = False

    def allow(self, task: str, *options: str) -> None:
        """Refuse an option that would otherwise be ignored."""
        for option in fields(self):
            given = getattr(self, option.name)
            if option.name not in options and given is not option.default and given != ():
                flag = option.name.strip("_").replace("_", "-")
                raise TactfulError(f"--{flag} does not apply to {task}. Leave it out.")


@dataclass(frozen=True)
class Bars:
    """A table with one or two axes: a bar for each label of the last, a panel for each row."""

    table: Table


@dataclass(frozen=True)
class Scatter:
    """The model against people, coloured by the first axis."""

    model: Table
    people: Table
    title: str


@dataclass(frozen=True)
class Report:
    sections: Sequence[object]
    # May hold arrays, which are turned into lists only if JSON is asked for.
    data: dict[str, Any]
    charts: Sequence[Bars | Scatter]
    notes: Sequence[str] = ()
