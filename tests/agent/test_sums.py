"""Whether two answers are the same, and where an attempt starts."""

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from agent import sums


@pytest.mark.parametrize(
    ("answer", "other"),
    [
        ("1200", "$1,200"),
        ("4.5", "£4.50"),
        ("1/2", ".5"),
        ("0.75", "3 / 4"),
        ("0.25", "25%"),
        ("25", "25 %"),
        ("0.333", "1/3"),
        ("-3", "−3"),
        ("36 m^2", "36"),
        ("x = -3 or x = 3", "3 or -3"),
        ("7 tables", "7"),
    ],
)
def test_an_answer_may_be_written_in_any_usual_way(answer, other):
    assert sums.agree(answer, other) and sums.agree(other, answer)


@pytest.mark.parametrize(
    ("answer", "other"),
    [("3", "−3"), ("0.33", "0.3"), ("0.01", "0.005"), ("2:3", "3:2"), ("25", "0.25")],
)
def test_a_number_nearby_is_not_the_answer(answer, other):
    assert sums.agree(answer, other) is sums.agree(other, answer) is False


@pytest.mark.parametrize(
    ("answer", "other"),
    [("2.5 hours", "2 hours 30 minutes"), ("120", "110 or 120"), ("none", "none"), ("4", "")],
)
def test_answers_of_different_forms_are_not_compared(answer, other):
    assert sums.agree(answer, other) is None


@seed(0)
@given(st.integers(-(10**12), 10**12), st.integers(-(10**12), 10**12))
def test_whole_numbers_agree_only_if_equal(ours, theirs):
    assert sums.agree(str(ours), f"{ours:,}")
    assert sums.agree(str(ours), f"{theirs:,}") == (ours == theirs)


@seed(0)
@given(st.text("0123456789/.,%$-−=^ x\n", max_size=60))
def test_any_text_with_a_number_agrees_with_itself(text):
    assert sums.agree(f"{text} = 5", f"{text} = 5")


@pytest.mark.parametrize(
    ("attempt", "bare"),
    [("2 x 4 = 8\n 8\n", "8"), ("x = 4\nCheck: 4 + 3 = 7", None), ("3,5", None), ("1 200", None)],
)
def test_only_a_plain_last_line_is_taken_as_the_answer_unasked(attempt, bare):
    assert sums.bare_answer(attempt) == bare


def test_a_restated_fact_is_part_of_the_attempt():
    parts = ["Al has 3 hats.", " How many is twice that?", "\nAl has 3 hats.", "\n3 + 2 = 5"]
    assert sums.problem(parts, [0.9, 0.9, 0.7, 0.1]) == "".join(parts[:2])
