"""CSV files as people save them, with any usual separator or a title."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

from evaluation.errors import EvaluationError

IsHeader = Callable[[list[str], list[str]], bool]

_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 20


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]


def fold(text: str) -> str:
    """A name without the differences that people do not mean: case, spacing, a full stop."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def bare(name: str) -> str:
    """A heading without its case and punctuation."""
    return re.sub(r"[\W_]", "", fold(name))


def column(header: Sequence[str], names: Collection[str]) -> int | None:
    """The first of `names` that is in the header, whatever its case and punctuation."""
    headings = [bare(cell) for cell in header]
    return next((headings.index(name) for name in names if name in headings), None)


def find_table(
    path: Path, text: str, is_header: IsHeader, needs: str, *, prose: bool = False
) -> tuple[list[str], list[Row]]:
    """The first row that `is_header` accepts, given that row and the next, and the rows under it.

    In `prose`, a first cell may open with "# ", and an unclosed quote is refused: it would
    otherwise pass for a long message.
    """
    try:
        for separator in _SEPARATORS:
            top = list(islice(_rows(text, separator, prose=prose), _ROWS_ABOVE_HEADER))
            for index, (row, below) in enumerate(pairwise(top)):
                if is_header(row.cells, below.cells):
                    body = islice(
                        _rows(text, separator, prose=prose, strict=prose), index + 1, None
                    )
                    return row.cells, _squared(path, row.cells, body)
    except csv.Error as error:
        raise EvaluationError(f"{path} is not a CSV file: {error}.") from error
    raise EvaluationError(f"{path} has no header with rows under it. It needs {needs}.")


def _rows(text: str, separator: str, *, prose: bool, strict: bool = False) -> Iterator[Row]:
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    ended = 0
    try:
        for raw in reader:
            ended = reader.line_num
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells and (not cells[0].startswith("# ") or (prose and len(cells) > 1)):
                yield Row(ended, cells)
    except csv.Error as error:
        raise csv.Error(f"{error}. Check the quotes from line {ended + 1}") from error


def _squared(path: Path, header: list[str], body: Iterator[Row]) -> list[Row]:
    rows = []
    for row in body:
        if len(row.cells) > len(header):
            raise EvaluationError(
                f"{path}, line {row.line}: {len(row.cells)} cells under a header of {len(header)}. "
                "Quote any cell that holds the separator, such as a decimal comma."
            )
        if row.cells != header:
            rows.append(Row(row.line, row.cells + [""] * (len(header) - len(row.cells))))
    if not rows:
        raise EvaluationError(f"{path} has no rows under its header.")
    return rows
