"""The names and numbers in a CSV file as people save it, decimal commas included."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from evaluation.files import read_text
from evaluation.sheet import IsHeader, Row, find_table, fold
from tactful.errors import TactfulError

MOST_CHARACTERS = 10_000_000

# 1,234 or 1.234: a decimal, or a thousand and more.
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: list[str]
    rows: list[Row]

    def error(self, row: Row, problem: str) -> TactfulError:
        return TactfulError(f"{self.path}, line {row.line}: {problem}")

    def name(self, row: Row, at: int) -> str:
        if not row.cells[at]:
            raise self.error(row, f"{self.header[at] or 'the name'!r} is empty. Fill it in.")
        return fold(row.cells[at])

    def number(self, row: Row, at: int) -> float:
        text = row.cells[at]
        if "," in text and _THOUSANDS.fullmatch(text) and not self._has_decimal_commas:
            raise self._ambiguous(row, text)
        try:
            value = float(text.replace(",", ".").replace("−", "-"))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(row, f"{self.header[at]!r} is {text!r}. Use a plain number.")
        return value

    def count(self, row: Row, at: int | None) -> float:
        """A whole number of people. With no column for it, each row is one person."""
        if at is None:
            return 1.0
        if _THOUSANDS.fullmatch(row.cells[at]):
            raise self._ambiguous(row, row.cells[at])
        value = self.number(row, at)
        if value < 0 or not value.is_integer():
            raise self.error(
                row, f"{self.header[at]!r} is {row.cells[at]!r}. Use a whole number of people."
            )
        return value

    def where(self, conditions: Sequence[str]) -> "Sheet":
        """Only the rows that meet every COLUMN=VALUE."""
        rows = self.rows
        for condition in conditions:
            name, equals, value = condition.partition("=")
            columns = [fold(cell) for cell in self.header]
            if not equals or fold(name) not in columns:
                raise TactfulError(f"--where {condition!r} needs COLUMN=VALUE, from {self.header}.")
            rows = [
                row for row in rows if fold(row.cells[columns.index(fold(name))]) == fold(value)
            ]
            if not rows:
                raise TactfulError(f"No row of {self.path} is left by --where {condition!r}.")
        return Sheet(self.path, self.header, rows)

    @cached_property
    def _has_decimal_commas(self) -> bool:
        cells = (cell for row in self.rows for cell in row.cells)
        return any(re.fullmatch(r"\d+,\d+", c) and not _THOUSANDS.fullmatch(c) for c in cells)

    def _ambiguous(self, row: Row, text: str) -> TactfulError:
        return self.error(
            row,
            f"{text!r} could be a decimal or be over a thousand. "
            "Write it with no thousands separator, and a decimal point if it needs one.",
        )


def read_sheet(path: Path, is_header: IsHeader, needs: str) -> Sheet:
    """The table under the first row that `is_header` accepts, given that row and the next."""
    return Sheet(path, *find_table(path, read_text(path, MOST_CHARACTERS), is_header, needs))
