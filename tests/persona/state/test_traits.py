from dataclasses import replace

import numpy as np
import pytest

from persona.state import BIG_FIVE, STYLE, StateModel, Trait, fit
from persona.state.style import wordiness
from persona.state.weights import shipped
from reading import Role, Segment

CASUAL = ["yo whats up", "lol ok", "nah too long", "gimme another one", "k thx"] * 2
FORMAL = [
    "Good evening. Could you kindly explain the principal causes of the First World War?",
    "Thank you for the thorough response. Might I request further reading on the subject?",
] * 5
BLUNT = ["Fix it.", "Wrong. Do it again.", "Just give me the number."] * 3
HEDGING = [
    "Sorry to bother you, but could you maybe help me with something?",
    "If it's no trouble, would you mind trying again, please?",
] * 5


@pytest.fixture
def known(model, after):
    def known(messages):
        traits = model.traits(after(messages))
        return {name: trait.value for name, trait in traits.items() if trait.value is not None}

    return known


def test_style_tells_people_apart(known):
    assert known(CASUAL)["wordiness"] < 0.3 < known(FORMAL)["wordiness"]
    assert known(CASUAL)["formality"] < 0.35 < 0.65 < known(FORMAL)["formality"]
    assert known(HEDGING)["directness"] < 0.35 < 0.65 < known(BLUNT)["directness"]


def test_a_trait_is_unknown_at_first_and_then_grows_surer(model, after):
    assert model.traits(after(CASUAL[:2])) == dict.fromkeys(STYLE, Trait())
    early, late = (model.traits(after(CASUAL * times))["wordiness"] for times in (1, 8))
    assert late.error < early.error / 2


def test_a_person_can_change(known):
    assert known(CASUAL * 30 + FORMAL * 25)["formality"] > 0.6


def test_only_their_own_voice_counts_toward_style(model, read):
    own, pasted = "check this ", "The committee has considered the application at length. " * 20
    reading = read(own + pasted)
    segments = (Segment(0, len(own), Role.OWN), Segment(len(own), len(own + pasted), Role.WORK))
    state = model.update(
        model.blank(), own + pasted, replace(reading, segments=segments), 0, big_five=True
    )
    assert state.style.means[0] == wordiness(own)

    only_pasted = replace(reading, segments=(Segment(0, len(pasted), Role.WORK),))
    later = model.update(state, pasted, only_pasted, 0, big_five=True)
    assert (later.style, later.big_five) == (state.style, state.big_five)


def test_words_are_counted_where_no_spaces_part_them():
    assert wordiness("我今天早上去了公园，然后和几个朋友一起吃了午饭。") > 0.4 > wordiness("你好")


def test_big_five_evidence_is_gathered_only_on_request_and_dropped_after(model, after):
    assert after(CASUAL).big_five is None
    opted_in = after(CASUAL, big_five=True)
    assert list(model.traits(opted_in)) == [*STYLE, *BIG_FIVE]
    opted_out = after([""], opted_in)
    assert opted_out.big_five is None
    assert list(model.traits(opted_out)) == list(STYLE)


def test_only_a_big_five_trait_that_beat_the_average_is_shown(after):
    head = np.zeros_like(shipped().big_five_head)
    head[-len(STYLE) - 1] = 1  # Every trait is wordiness.
    shown = np.array([name == "extraversion" for name in BIG_FIVE], dtype=float)
    model = StateModel("reader", replace(shipped(), big_five_head=head, big_five_shown=shown))

    traits = model.traits(after(["tell me more about it"] * 5, big_five=True, model=model))
    assert [name for name in BIG_FIVE if traits[name] != Trait()] == ["extraversion"]
    assert traits["extraversion"].value == pytest.approx(wordiness("a b c d e"), abs=0.001)
    assert model.traits(after(CASUAL[:2], big_five=True, model=model))["extraversion"] == Trait()


def test_a_reply_fits_those_who_write_like_it(known, read):
    casual = "yep, no prob lol"
    formal = "Certainly. I would be pleased to provide further information on the matter."
    for messages, near, far in ((CASUAL, casual, formal), (FORMAL, formal, casual)):
        nearer, further = (fit(known(messages), text, read(text)) for text in (near, far))
        assert 0 <= nearer < further - 0.2 < further <= 1


def test_any_reply_fits_someone_whose_style_is_unknown(read):
    assert fit({}, "Hello.", read("Hello.")) == 0
    assert fit({"openness": 1.0}, "Hello.", read("Hello.")) == 0
