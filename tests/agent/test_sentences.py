import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent import sentences
from agent.subject import Genre, Subject

seeded = settings(derandomize=True, max_examples=150, deadline=None)
prose = st.text(alphabet='ab 1.!?"“”\n。`', max_size=60) | st.text(max_size=30)


@pytest.mark.parametrize(
    "pieces",
    [
        ["It is 3.14 or so.", " Really!"],
        ['You wrote "It rains. I cry." and stopped.', " Why?"],
        ["Steps:", "\n1. Boil water.", "\n2. Wait"],
        ["写得不好。", "再试一次。"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(pieces):
    assert sentences.split("".join(pieces)) == pieces


@seeded
@given(prose, st.integers(1, 30))
def test_the_pieces_are_bounded_and_join_to_give_the_text(text, copies):
    pieces = sentences.split(text * copies)
    assert "".join(pieces) == text * copies
    assert all(0 < len(piece) <= sentences.LONGEST + 1 for piece in pieces)


@seeded
@given(prose, prose)
def test_a_quote_is_always_the_works_own_words(work, claimed):
    assert Subject(Genre.WORK, work).verbatim(claimed) in work
