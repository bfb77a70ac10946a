"""CSV files as people save them."""

import contextlib
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evaluation.errors import EvaluationError
from pragmatics import Politeness
from tactful.errors import TactfulError
from tactful.rsa.data import Ratings, read_choices, read_judgements, read_ratings

REFUSED = (EvaluationError, TactfulError)
MODEL = Politeness(["bad", "good"], [0, 1], [[0.9, 0.1], [0.1, 0.9]])
CHOICES = "state,goal,utterance,count\n0,kind,bad,2\n0,kind,good,1\n1,kind,good,3\n"
LONG = "noun,feature,typicality\nant,busy,6.5\nant,slow,2\nsnail,busy,1.25\nsnail,slow,7\n"
WIDE = "noun,busy,slow\nant,6.5,2\nsnail,1.25,7\n"
RATINGS = Ratings(["ant", "snail"], ["busy", "slow"], [[6.5, 2], [1.25, 7]], [])
SAVED = {
    "clean": str,
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda text: re.sub(r"(\d)\.(\d+)", r'"\1,\2"', text),
    "tabs": lambda text: text.replace(",", "\t"),
    "upper case": str.upper,
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "empty rows": lambda text: text.replace("\n", "\n\n,,\n"),
    "a title": lambda text: "Study 2, autumn\n\n" + text,
    "remarks": lambda text: text.replace("\n", ",checked\n"),
    "padding": lambda text: text.replace(",", " , ").replace("\n", ",\n"),
    "columns reversed": lambda text: "\n".join(",".join(x.split(",")[::-1]) for x in text.split()),
}


@pytest.fixture
def file(tmp_path):
    def save(text):
        (tmp_path / "data.csv").write_bytes(text.encode())
        return tmp_path / "data.csv"

    return save


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_however_it_was_saved(file, saved):
    assert read_ratings(file(saved(LONG))) == RATINGS
    assert read_ratings(file(saved(WIDE))) == RATINGS
    assert read_choices(file(saved(CHOICES)), MODEL)["kind"].tolist() == [[2, 1], [0, 3]]


def test_one_row_per_person(file):
    counts = read_choices(file("state,utterance\n0,bad\n0,bad\n1,good\n"), MODEL)
    assert counts["all"].tolist() == [[2, 0], [0, 1]]


def test_judgements(file):
    yes, no = read_judgements(file("utterance,state,yes,n\nbad,1,2,9\n"), MODEL)
    assert (yes.tolist(), no.tolist()) == ([[0, 2], [0, 0]], [[0, 7], [0, 0]])


def test_a_feature_that_some_nouns_lack_is_left_out(file):
    assert read_ratings(file(LONG + "ant,tiny,7\n")).left_out == ["tiny"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CHOICES + "1,kind,god,1", "line 5: Unknown utterance 'god'. Did you mean 'good'"),
        (CHOICES + "2,kind,good,1", "line 5: Unknown state 2"),
        (CHOICES + "1,kind,bad,1.000", "line 5: '1.000' could be a decimal or be over a thousand"),
        (CHOICES + "1,kind,bad,0.5", "line 5: .* whole number"),
        (CHOICES + "1,kind,bad,", "line 5: 'count' is ''"),
        (CHOICES + "1,,bad,1", "line 5: 'goal' is empty"),
        (CHOICES.replace("count", "people"), "no count column"),
        ("", "needs the columns state, utterance"),
    ],
)
def test_bad_choices_are_named(file, text, message):
    with pytest.raises(REFUSED, match=message):
        read_choices(file(text), MODEL)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LONG + "Ant,busy,3", "line 6: 'ant' has a second rating for 'busy'"),
        (LONG.replace("6.5", "6,5"), "line 2: 4 cells under a header of 3"),
        (LONG.replace("6.5", '"6,500"'), "line 2: '6,500' could be a decimal"),
        (LONG.replace("typicality", "x"), "no typicality column"),
        (WIDE + "Sum,7.75,9", "line 4: this is the total"),
        (WIDE.replace("6.5", "n/a"), "line 2: 'busy' is 'n/a'"),
    ],
)
def test_bad_ratings_are_named(file, text, message):
    with pytest.raises(REFUSED, match=message):
        read_ratings(file(text))


@settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(
    st.sampled_from([CHOICES, LONG, WIDE]), st.integers(0, 60), st.text(',;"\n.1a\0', max_size=9)
)
def test_damage_gives_a_message_or_a_table(file, text, at, damage):
    path = file(text[:at] + damage + text[at + 3 :])
    with contextlib.suppress(REFUSED):
        assert len(read_ratings(path).features) >= 2
    with contextlib.suppress(REFUSED):
        assert all(counts.min() >= 0 for counts in read_choices(path, MODEL).values())
