from collections import Counter
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from persona.archive import Entry
from persona.recall.dates import around, dates
from persona.recall.index import Index, Stored
from persona.recall.keywords import content_keywords, keywords

quick = settings(max_examples=60, derandomize=True, deadline=None)


def test_keywords_ignore_case_accents_width_and_endings():
    assert keywords("Painted CAFÉS, ｄｏｇ_walks") == keywords("painting cafe dog walk")
    assert keywords("a小雪b") == ["a", "小", "雪", "小雪", "b"]
    assert keywords("मेरी बहन।") == ["मेरी", "बहन"]
    assert content_keywords("What was my dog's dog called?") == ["dog", "call"]


@quick
@given(st.text(), st.text())
def test_a_text_has_the_keywords_of_its_parts(one, two):
    assert keywords(f"{one} {two}") == keywords(one) + keywords(two)


@quick
@given(st.lists(st.lists(st.sampled_from("abcd"), max_size=5), max_size=8), st.data())
def test_an_index_counts_right_however_it_was_put_together(texts, data):
    stored = [
        Stored(Entry(id=f"{n}", role="user", content=" ".join(words), time=0), n, None)
        for n, words in enumerate(texts)
    ]
    cut = data.draw(st.integers(0, len(texts)))
    gone = data.draw(st.sets(st.sampled_from("01234567")))
    index = Index.joined([Index.of(stored[:cut], 4).without(gone), Index.of(stored[cut:], 4)])
    for word in "abcd":
        rows, counts = index.occurrences(word)
        kept = [(f"{n}", words) for n, words in enumerate(texts) if n >= cut or f"{n}" not in gone]
        expected = Counter(id for id, words in kept for each in words if each == word)
        assert dict(zip(index.columns.id[rows], counts, strict=True)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("on 8 May, 2023", [(2023, 5, 8)]),
        ("the 3rd of sept", [(None, 9, 3)]),
        ("October 13, 2023 or in june", [(2023, 10, 13), (None, 6, None)]),
        ("July 2022", [(2022, 7, None)]),
        ("May I march with June to 2 markets?", []),
    ],
)
def test_dates_are_read_as_people_write_them(text, expected):
    assert dates(text) == expected


@quick
@given(st.dates(datetime(1990, 1, 1).date(), datetime(2090, 1, 1).date()))
def test_a_date_covers_the_days_after_it_with_or_without_its_year(day):
    noon = datetime(day.year, day.month, day.day, 12, tzinfo=UTC).timestamp()
    times = noon + 86400 * np.array([-60.0, 0, 6, 60])
    for form in ("%Y-%m-%d", "%d %B %Y", "%b %d", "in %B"):
        [date] = dates(day.strftime(form))
        assert around(date, times).tolist() == [False, True, True, False]
        assert around(date, times[2:3]).all()
