"""Whether two answers are the same, and where an attempt starts."""

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from agent import sums


@pytest.mark.parametrize(
    ("answer", "attempt"),
    [
        ("1200", "So he pays $2,000 - $800 = $1,200."),
        ("$24", "They have 40 - 16 = 24 left.\n 24"),
        ("4.5", "That comes to $4.50."),
        ("1/2", "The chance is 0.5"),
        ("0.25", "So 25% are left."),
        ("0.333", "I got 1/3."),
        ("x = -3 or x = 3", "x^2 = 9, so x = 3 or x = -3"),
        ("7 tables", "28 / 4 = 7. I hope that is all."),
    ],
)
def test_an_answer_may_be_written_in_any_usual_way(answer, attempt):
    assert sums.agree(answer, attempt)


@pytest.mark.parametrize(
    ("answer", "attempt"),
    [
        ("100", "50 x 2 = 100. So he stamps 100 x 2 = 200."),
        ("3", "x = -3"),
        ("x = -3 or x = 3", "x = 3"),
        ("0.33", "0.3"),
        ("12", "120"),
        ("none", "There are none."),
        ("4", "I give up."),
    ],
)
def test_a_number_on_the_way_or_nearby_is_not_the_answer(answer, attempt):
    assert not sums.agree(answer, attempt)


@seed(0)
@given(st.integers(-(10**12), 10**12), st.integers(-(10**12), 10**12))
def test_whole_numbers_agree_only_if_equal(ours, theirs):
    assert sums.agree(str(ours), f"So 1 + 1 = {ours:,}.")
    assert sums.agree(str(ours), f"So {ours} + 1 = {theirs:,}.") == (ours == theirs)


@seed(0)
@given(st.text("0123456789/.,%$-= x\n", max_size=60))
def test_any_text_with_a_result_agrees_with_itself(text):
    assert sums.agree(f"{text} = 5", f"{text} = 5")


def test_a_restated_fact_is_part_of_the_attempt():
    parts = ["Al has 3 hats.", " How many is twice that?", "\nAl has 3 hats.", "\n3 + 2 = 5"]
    assert sums.problem(parts, [0.9, 0.9, 0.7, 0.1]) == "".join(parts[:2])
