import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from persona.affect import Affect, Temperament, felt

FEELINGS = ("anger", "fear", "mistrust")
shares = st.floats(0, 1)
affects = st.builds(Affect, anger=shares, fear=shares, mistrust=shares, time=st.just(0))
temperaments = st.builds(Temperament, temper=shares, nerves=shares, forgiveness=shares)
seconds = st.floats(0, 1e6)
seeded = settings(derandomize=True, max_examples=60, deadline=None)


def after(affect, temperament=None, provocation=0, kindness=0, time=0):
    temperament = temperament or Temperament()
    return felt(affect, temperament, provocation=provocation, kindness=kindness, time=time)


def levels(affect):
    return [getattr(affect, name) for name in FEELINGS]


def no_higher(low, high):
    return all(a <= b + 1e-12 for a, b in zip(levels(low), levels(high), strict=True))


@seeded
@given(affects, temperaments, shares, shares, shares, seconds, seconds)
def test_provocation_raises_and_kindness_and_time_lower(affect, temperament, a, b, other, t, more):
    less, much = sorted((a, b))

    def at(provocation, kindness, time=t):
        return after(affect, temperament, provocation, kindness, time)

    assert no_higher(at(less, other), at(much, other))
    assert no_higher(at(other, much), at(other, less))
    assert no_higher(at(a, b, t + more), at(a, b))


@seeded
@given(affects, temperaments, seconds, seconds)
def test_fading_depends_on_time_and_not_on_the_number_of_turns(affect, temperament, first, more):
    twice = after(after(affect, temperament, time=first), temperament, time=first + more)
    once = after(affect, temperament, time=first + more)
    assert levels(twice) == pytest.approx(levels(once), abs=0.001)


@seeded
@given(affects, temperaments)
def test_a_week_brings_anyone_to_rest(affect, temperament):
    assert levels(after(affect, temperament, time=7 * 86_400)) == [0, 0, 0]


@seeded
@given(affects, temperaments, st.floats(-9, 9), st.floats(-9, 9), st.floats(-1e9, 1e10))
def test_any_input_gives_a_record_that_can_be_stored(affect, temperament, provocation, kind, time):
    result = after(affect, temperament, provocation, kind, time)
    assert Affect.model_validate_json(result.model_dump_json()) == result
    assert result.time >= affect.time


def test_a_provocation_adds_its_share_of_what_is_left_and_half_that_to_mistrust():
    before = Affect(anger=0.5, fear=0.5, mistrust=0.5)
    result = after(before, Temperament(temper=0.4, nerves=0.2), provocation=1)
    assert levels(result) == pytest.approx([0.7, 0.6, 0.6])


def test_anger_goes_first_and_mistrust_last():
    before = Affect(anger=0.8, fear=0.8, mistrust=0.8)
    later = after(before, time=600)
    assert later.anger == pytest.approx(0.4)
    assert later.anger < later.fear < later.mistrust < 0.8
    assert after(before, kindness=1).anger == pytest.approx(0.4)
