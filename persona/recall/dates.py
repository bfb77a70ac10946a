"""The dates that a query names."""

import re
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray

from persona.recall.index import Mask

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
_WRITTEN = re.compile(
    r"\b(?:(?P<before>\d\d?)(?:st|nd|rd|th)? (?:of )?|(?P<lead>in|of|since|last|during) )?"
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
    rf"(?: (?P<after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? ?{_YEAR})?",
    re.IGNORECASE | re.ASCII,
)
_ISO = re.compile(rf"\b{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)\b")
_DAY = 86400
# People tell of a thing in the week after it. The day before allows for time zones.
_EARLY, _LATE = _DAY, 7 * _DAY
_MOST_DATES = 4

Date = tuple[int | None, int, int | None]
"""A year if it is given, a month, and a day if it is given."""


def dates(text: str) -> list[Date]:
    found: list[Date] = [(int(y), int(m), int(d)) for y, m, d in _ISO.findall(text)]
    for match in _WRITTEN.finditer(text):
        year, day = match["year"], match["before"] or match["after"]
        # On their own, May, June and march are as likely to be something else.
        if year or day or match["lead"]:
            month = _MONTHS.index(match["month"][:3].lower()) + 1
            found.append((int(year) if year else None, month, int(day) if day else None))
    return found[:_MOST_DATES]


def around(date: Date, times: NDArray[np.float64]) -> Mask:
    """Which times could be those of messages about the date. With no year, any will do."""
    year, month, day = date
    if year is None:
        # Moved back to early in the year, a time near the date falls in the date's own year.
        shifted = np.clip(times - (month - 2) * 30 * _DAY, 0, 2**32).astype("datetime64[s]")
        years = (np.unique(shifted.astype("datetime64[Y]")).astype(int) + 1970).tolist()
    near = np.zeros(len(times), dtype=bool)
    for each in years if year is None else [year]:
        try:
            start = datetime(each, month, 1 if day is None else day, tzinfo=UTC).timestamp()
        except ValueError:
            continue
        end = start + (31 if day is None else 1) * _DAY
        near |= (times >= start - _EARLY) & (times < end + _LATE)
    return near
