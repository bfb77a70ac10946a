import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pragmatics import banter
from pragmatics.banter import FOND, HOSTILE, Wording
from pragmatics.chat import PHIS

PLAYFUL, DEADPAN, PLAIN, HARSH = KINDS = [Wording(*row) for row in np.eye(4)]
quick = settings(derandomize=True, max_examples=150, deadline=None)
chances = st.floats(0, 1)
states = st.builds(banter.state_prior, chances, chances)
speakers = st.tuples(st.floats(-9, 9), st.floats(-9, 9), st.floats(0, 6))
wordings = st.tuples(*[st.floats(0.001, 1)] * 4).map(lambda w: Wording(*np.divide(w, sum(w))))


def take(wording, slip=0.0, blunder=0.0, speaker=(0.0, -1.0, 0.3)):
    return banter.take(wording, banter.state_prior(slip, blunder), banter.speaker_prior(*speaker))


@quick
@given(wordings, states, speakers)
def test_the_posterior_is_a_distribution(wording, state, speaker):
    joint = banter.take(wording, state, banter.speaker_prior(*speaker)).joint
    assert joint.min() >= 0
    assert joint.sum() == pytest.approx(1)


@quick
@given(wordings, states, speakers, st.tuples(*[st.floats(0, 4)] * 3))
def test_a_friendlier_prior_never_lowers_banter(wording, state, speaker, by):
    friendlier = np.add(speaker, np.multiply(by, [1, -1, -1]))
    before, after = (
        banter.take(wording, state, banter.speaker_prior(*each)).warmth[FOND]
        for each in (speaker, friendlier)
    )
    assert after >= before - 1e-12


@quick
@given(states, speakers)
def test_each_harsher_kind_of_remark_is_less_likely_banter(state, speaker):
    prior = banter.speaker_prior(*speaker)
    fond = [banter.take(kind, state, prior).warmth[FOND] for kind in KINDS]
    assert fond == sorted(fond, reverse=True)


def test_warmth_undoes_the_published_models_paradox():
    friend, foe = (2.0, -3.0, 0.0), (-3.0, 1.0, 2.0)
    assert take(DEADPAN, speaker=friend).warmth[FOND] > 0.9
    assert take(DEADPAN, speaker=foe).warmth[HOSTILE] > 0.8
    assert take(HARSH, speaker=friend).warmth[HOSTILE] > 0.9


def test_a_small_slip_invites_banter_and_a_blunder_does_not():
    slip, nothing, blunder = (
        take(DEADPAN, *each).warmth[FOND] for each in ((1, 0), (0, 0), (0, 1))
    )
    assert slip > nothing > blunder


def test_a_jab_that_nothing_earned_is_meaner_than_one_that_a_blunder_did():
    assert take(HARSH).phi < take(HARSH, blunder=1).phi
    assert take(HARSH).state > take(HARSH, blunder=1).state


def test_it_agrees_with_the_equations_written_out():
    on_state = banter._TRUE_OF_STATE / banter._TRUE_OF_STATE.sum(1, keepdims=True)
    on_warmth = banter._TRUE_OF_WARMTH / banter._TRUE_OF_WARMTH.sum(1, keepdims=True)
    s, w, f = 1, FOND, 2

    def s1(informs):
        mean = (1 - PHIS[f]) * banter.LAMBDA * (on_state @ np.arange(4))
        utility = PHIS[f] * np.log(informs) + mean + banter.BETA * np.log(on_warmth[:, w])
        weights = np.exp(banter.ALPHA * utility)
        return weights / weights.sum()

    said = s1(on_state[:, s])
    for p in (banter._GOOD_GIVEN_STATE, banter._AROUSED_GIVEN_STATE):
        said += p[s] * s1(on_state @ p) + (1 - p[s]) * s1(on_state @ (1 - p))
    np.testing.assert_allclose(np.exp(banter._SAID[:, s, w, f]), said[:4] / 3)
