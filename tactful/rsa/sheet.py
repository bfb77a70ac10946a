"""A CSV file as people save it: any usual separator, a title above the header, decimal commas."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path

from tactful.errors import TactfulError
from tactful.rsa.text import read_text

_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 20
# 1,234 or 1.234: a decimal, or a thousand and more.
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def fold(text: str) -> str:
    """A name without the differences that people do not mean: case, spacing, a full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def column(header: Sequence[str], names: Collection[str]) -> int | None:
    """The first of `names` that is in the header, whatever its case and punctuation."""
    bare = [re.sub(r"[\W_]", "", fold(cell)) for cell in header]
    return next((bare.index(name) for name in names if name in bare), None)


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]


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


def read_sheet(path: Path, is_header: Callable[[list[str], list[str]], bool], needs: str) -> Sheet:
    """The table under the first row that `is_header` accepts, given that row and the next."""
    text = read_text(path)
    try:
        for separator in _SEPARATORS:
            top = list(islice(_rows(text, separator), _ROWS_ABOVE_HEADER))
            for index, (row, below) in enumerate(pairwise(top)):
                if is_header(row.cells, below.cells):
                    body = islice(_rows(text, separator), index + 1, None)
                    return _squared(path, row.cells, body)
    except csv.Error as error:
        raise TactfulError(f"{path} is not a CSV file: {error}.") from error
    raise TactfulError(f"{path} has no header with rows under it. It needs {needs}.")


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for raw in reader:
        cells = [cell.strip() for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not cells[0].startswith("# "):
            yield Row(reader.line_num, cells)


def _squared(path: Path, header: list[str], body: Iterator[Row]) -> Sheet:
    sheet = Sheet(path, header, [])
    for row in body:
        if len(row.cells) > len(header):
            raise sheet.error(
                row,
                f"{len(row.cells)} cells under a header of {len(header)}. "
                "Quote any cell that holds the separator, such as a decimal comma.",
            )
        if row.cells != header:
            sheet.rows.append(Row(row.line, row.cells + [""] * (len(header) - len(row.cells))))
    if not sheet.rows:
        raise TactfulError(f"{path} has no rows under its header.")
    return sheet
