import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.prompts.addressee import Manner, addressing, manner_for
from agent.prompts.memory import suiting
from agent.recollection import Recollection
from persona.state import BIG_FIVE, STYLE

TRAITS = (*STYLE, *BIG_FIVE)


def test_an_ordinary_or_unknown_person_gets_no_guidance():
    assert addressing({}) == addressing(dict.fromkeys(TRAITS, 0.6)) == ""


@pytest.mark.parametrize("name", TRAITS)
def test_each_end_of_each_trait_has_its_own_guidance(name):
    assert len({"", addressing({name: 0.3}), addressing({name: 0.7})}) == 3


@pytest.mark.parametrize(
    ("known", "manner"),
    [
        (Recollection(), None),
        (Recollection(traits={"directness": 0.8, "formality": 0.2}), Manner.BLUNT),
        (Recollection(traits={"directness": 0.8}, length="long"), None),
        (Recollection(traits={"formality": 0.9}), Manner.FORMAL),
        (Recollection(traits={"formality": 0.2}), Manner.CASUAL),
        (Recollection(traits={"directness": 0.8}, mood="low"), Manner.TENDER),
    ],
)
def test_news_is_broken_in_their_manner_unless_they_are_upset(known, manner):
    assert manner_for(known, upset=False) is manner
    assert manner_for(known, upset=True) is Manner.TENDER


def test_what_stands_out_most_is_kept():
    assert addressing({"neuroticism": 1}) in addressing(
        dict.fromkeys(TRAITS, 0.75) | {"neuroticism": 1}
    )


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(TRAITS), st.floats(0, 1)))
def test_guidance_is_short_and_names_no_trait(traits):
    guidance = addressing(traits).lower()
    assert len(guidance.split()) <= 25
    assert not any(name in guidance for name in TRAITS)


def test_someone_who_is_upset_keeps_only_their_way_of_talking():
    known = Recollection(traits={"formality": 0.9, "neuroticism": 0.1})
    assert suiting(known, upset=True) == addressing({"formality": 0.9})
    assert suiting(known, upset=False) == addressing(known.traits)
