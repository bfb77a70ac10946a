"""People's ratings and choices, from CSV files."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from evaluation.sheet import Row, column, fold
from pragmatics import Politeness, PragmaticsError
from pragmatics.core import Array
from pragmatics.errors import unknown
from pragmatics.fitting import check_size
from pragmatics.table import position
from tactful.errors import TactfulError
from tactful.rsa.sheet import Sheet, read_sheet

_NUMERAL = re.compile(r"[+-]?[\d.,]+(?:[eE][+-]?\d+)?")
_NOUN = ("noun", "category", "concept", "animal")
_FEATURE = ("feature", "chosenfeature", "adjective", "property")
_RATING = ("typicality", "rating", "meanrating", "mean", "value", "score")
_VEHICLE = ("vehicle", "animal")
_COUNT = ("count", "counts", "n", "numratings", "frequency", "freq")


@dataclass(frozen=True)
class Ratings:
    """Typicality of the features rated for every noun; `left_out` are the others."""

    nouns: list[str]
    features: list[str]
    typicality: list[list[float]]
    left_out: list[str]


def read_ratings(path: Path) -> Ratings:
    """One row per noun and feature, or one row per noun with a column per feature."""
    sheet = read_sheet(
        path,
        lambda row, below: _is_long(row) or _is_wide(row, below),
        "the columns noun, feature and typicality, or a noun column and one column per feature",
    )
    rated: dict[str, dict[str, float]] = defaultdict(dict)
    for row, noun, feature, at in _long(sheet) if _is_long(sheet.header) else _wide(sheet):
        value = sheet.number(row, at)
        if rated[noun].setdefault(feature, value) != value:
            raise sheet.error(row, f"{noun!r} has a second rating for {feature!r}. Keep one.")
    mentioned = {feature for ratings in rated.values() for feature in ratings}
    features = sorted(mentioned.intersection(*rated.values()))
    if len(features) < 2:
        least = min(rated, key=lambda noun: len(rated[noun]), default="")
        lacks = sorted(mentioned.difference(rated[least]))
        raise TactfulError(
            f"{path} needs at least two features that are rated for every noun."
            + (f" {least!r} has no rating for {lacks[0]!r}." if lacks else "")
        )
    nouns = sorted(rated)
    table = [[rated[noun][feature] for feature in features] for noun in nouns]
    return Ratings(nouns, features, table, sorted(mentioned.difference(features)))


def read_interpretations(
    path: Path, topic: str | None, where: Sequence[str] = ()
) -> dict[tuple[str, str], dict[str, float]]:
    """How many people took each metaphor to mean each feature."""
    sheet, (vehicle, feature) = _open(path, _VEHICLE, _FEATURE, where=where)
    topics, count = column(sheet.header, ["topic"]), _count_column(sheet, vehicle, feature)
    if topics is None and topic is None:
        raise TactfulError(f"{path} has no topic column. Add one, or give --topic.")
    people: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for row in sheet.rows:
        about = fold(topic or "") if topics is None else sheet.name(row, topics)
        people[about, sheet.name(row, vehicle)][sheet.name(row, feature)] += sheet.count(row, count)
    return {metaphor: dict(people[metaphor]) for metaphor in sorted(people)}


def read_choices(path: Path, model: Politeness, where: Sequence[str] = ()) -> dict[str, Array]:
    """How many people chose each utterance in each state, for each goal."""
    sheet, (state, utterance) = _open(path, ["state"], ["utterance"], where=where)
    goals = column(sheet.header, ["goal", "condition"])
    count = _count_column(sheet, state, utterance)
    names = ["all" if goals is None else sheet.name(row, goals) for row in sheet.rows]
    check_size(model, len(set(names)))
    counts = {goal: np.zeros(model.lexicon.T.shape) for goal in sorted(set(names))}
    for row, goal in zip(sheet.rows, names, strict=True):
        counts[goal][_cell(sheet, row, model, state, utterance)] += sheet.count(row, count)
    return counts


def read_judgements(path: Path, model: Politeness) -> tuple[Array, Array]:
    """How many said yes, and no, to each utterance being true of each state."""
    sheet, (state, utterance, agreed, asked) = _open(path, ["state"], ["utterance"], ["yes"], ["n"])
    yes, no = np.zeros((2, *model.lexicon.T.shape))
    for row in sheet.rows:
        cell = _cell(sheet, row, model, state, utterance)
        said_yes, total = sheet.count(row, agreed), sheet.count(row, asked)
        if said_yes > total:
            raise sheet.error(row, f"{said_yes:g} said yes out of {total:g}. Is n the total?")
        yes[cell] += said_yes
        no[cell] += total - said_yes
    return yes.T, no.T


def _open(
    path: Path, *required: Sequence[str], where: Sequence[str] = ()
) -> tuple[Sheet, list[int]]:
    def found(header: list[str]) -> list[int]:
        return [at for names in required if (at := column(header, names)) is not None]

    needs = "the columns " + ", ".join(names[0] for names in required)
    sheet = read_sheet(path, lambda row, _: len(found(row)) == len(required), needs)
    return sheet.where(where), found(sheet.header)


def _count_column(sheet: Sheet, *taken: int) -> int | None:
    count = column(sheet.header, _COUNT)
    if count is None:
        # Rows that never repeat are totals under some other heading, not one person each.
        keys = [*taken, column(sheet.header, ["goal", "condition", "topic"])]
        cells = {tuple(row.cells[at] for at in keys if at is not None) for row in sheet.rows}
        if len(cells) == len(sheet.rows):
            raise TactfulError(f"{sheet.path} has no count column. Head the counts with 'count'.")
    return count


def _cell(sheet: Sheet, row: Row, model: Politeness, state: int, utterance: int) -> tuple[int, int]:
    said = row.cells[utterance]
    matches = [u for u in model.utterances if u == said] or [
        u for u in model.utterances if fold(u) == fold(said)
    ]
    if len(matches) != 1:
        raise sheet.error(row, unknown("utterance", said, model.utterances))
    try:
        at = position("state", sheet.number(row, state), model.states)
    except PragmaticsError as error:
        raise sheet.error(row, str(error)) from error
    return at, model.utterances.index(matches[0])


def _is_long(header: list[str]) -> bool:
    return column(header, _FEATURE) is not None and len(header) >= 3


def _is_wide(header: list[str], below: list[str]) -> bool:
    """At least two names and no number, as wide as what follows: so neither a title nor data."""
    if any(_NUMERAL.fullmatch(cell) for cell in header) or _is_long(below):
        return False
    return sum(map(bool, header)) >= 2 and len(header) >= max(3, len(below))


def _long(sheet: Sheet) -> list[tuple[Row, str, str, int]]:
    noun, feature, rating = (column(sheet.header, names) for names in (_NOUN, _FEATURE, _RATING))
    if noun is None or feature is None or rating is None:
        missing = "noun" if noun is None else "typicality"
        raise TactfulError(f"{sheet.path} has no {missing} column among {sheet.header}.")
    return [(row, sheet.name(row, noun), sheet.name(row, feature), rating) for row in sheet.rows]


def _wide(sheet: Sheet) -> list[tuple[Row, str, str, int]]:
    noun = column(sheet.header, _NOUN)
    if noun is None:
        noun = next((at for at, cell in enumerate(sheet.rows[0].cells) if cell), 0)
    features = [
        (at, fold(name))
        for at, name in enumerate(sheet.header)
        if name and at != noun and any(_NUMERAL.fullmatch(row.cells[at]) for row in sheet.rows)
    ]
    *above, last = ([sheet.number(row, at) for at, _ in features] for row in sheet.rows)
    if features and len(above) > 1 and np.allclose(np.sum(above, axis=0), last):
        raise sheet.error(sheet.rows[-1], "this is the total of the rows above. Delete it.")
    return [(row, sheet.name(row, noun), name, at) for row in sheet.rows for at, name in features]
