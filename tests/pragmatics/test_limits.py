"""Any lexicon, priors and alpha, against the equations in decimal arithmetic.

Decimals reach far below float64, so a zero can be replaced by a vanishing number there, and the
result is the limit that the models must give.
"""

from decimal import MIN_EMIN, Decimal, localcontext

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pragmatics import Politeness, Teasing, fused
from tests.support.rsa import POLITENESS, TEASING, arguments, assert_close

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
quick = settings(derandomize=True, max_examples=60, deadline=None)
exact = np.vectorize(lambda x: Decimal(float(x)), otypes=[object])
ln = np.vectorize(Decimal.ln, otypes=[object])
probability = st.sampled_from([0.0, 1.0]) | st.floats(0.01, 0.99)
omegas = st.tuples(*[st.sampled_from([0.0, 0.4, 1.0])] * 3)


@pytest.fixture(autouse=True, scope="module")
def no_underflow():
    with localcontext(Emin=MIN_EMIN):
        yield


def positive(p):
    return np.where(np.asarray(p) == 0, Decimal("1e-20000"), exact(p))


def scaled(p, axis):
    return p / p.sum(axis, keepdims=True)


def softmax(utility, axis):
    return scaled(np.exp(utility - utility.max(axis, keepdims=True)), axis)


@st.composite
def settings_of_a_model(draw):
    utterances, states = draw(st.integers(1, 4)), draw(st.integers(1, 3))

    def values(shape, elements=probability):
        return draw(arrays(np.float64, shape, elements=elements, fill=st.nothing()))

    lexicon, state_prior, phi_prior = values((utterances, states)), values(states), values(2)
    assume(state_prior.any() and phi_prior.any())
    # With an utterance true of impossible states alone, the limit depends on which zero is smaller.
    assume(((lexicon @ state_prior > 0) == lexicon.any(axis=1)).all())
    return {
        "utterances": list("abcd")[:utterances],
        "states": [-1, 0.5, 3][:states],
        "lexicon": lexicon,
        "costs": values(utterances),
        "state_prior": state_prior,
        "phis": draw(st.sampled_from([[0, 0.6], [0.3, 1]])),
        "phi_prior": phi_prior,
        "alpha": draw(st.sampled_from([0.5, 4, 300])),
        "alpha2": 2,
        "lambda_": draw(st.sampled_from([1, -1.25])),
    }


def reference(given, answers):
    """L0, and S1 as [utterance, answer, phi] for the question P(answer | state)."""
    l0 = scaled(positive(given["lexicon"]) * positive(given["state_prior"]), 1)
    social = exact(given["lambda_"]) * l0 @ exact(given["states"])
    phi, costs = exact(given["phis"]), exact(given["costs"])
    utility = (
        phi * ln(l0 @ answers)[..., None] + ((1 - phi) * social[:, None] - costs[:, None])[:, None]
    )
    return l0, softmax(exact(given["alpha"]) * utility, 0)


def reference_s2(given, l1, omega):
    state, phi = l1.sum(2).T, l1.sum(1).T
    inf, soc, pres = exact(omega)
    utility = inf * ln(state) + soc * exact(given["states"]) @ state + pres * ln(phi[1])
    return softmax(2 * (utility - exact(given["costs"])), 1).astype(float)


@quick
@given(settings_of_a_model(), omegas)
def test_politeness_is_the_limit_of_the_equations(given, omega):
    model = Politeness(**given)
    l0, s1 = reference(given, exact(np.eye(len(model.states))))
    l1 = scaled(s1 * positive(given["state_prior"])[:, None] * positive(given["phi_prior"]), (1, 2))
    assert_close(model.L0(), l0.astype(float))
    assert_close(model.S1(), np.moveaxis(s1, 0, -1).astype(float))
    assert_close(model.L1(), l1.astype(float))
    assert_close(model.S2(omega, model.phis[1]), reference_s2(given, l1, omega))


@quick
@given(settings_of_a_model(), omegas, st.lists(st.floats(0.01, 0.99), min_size=6, max_size=6))
def test_teasing_is_the_limit_of_the_equations(given, omega, feelings):
    count = len(given["states"])
    good, high = np.reshape(feelings, (2, 3))[:, :count]
    model = Teasing(**given, p_good_given_state=good, p_high_given_state=high, goal_prior=[3, 2, 1])
    valence, arousal = exact(np.c_[good, 1 - good]), exact(np.c_[1 - high, high])
    s, v, a = (reference(given, answers)[1] for answers in (exact(np.eye(count)), valence, arousal))
    by_goal = 3 * s[:, :, None, None], 2 * v[:, None, :, None], a[:, None, None, :]
    world = positive(given["state_prior"])[:, None, None] * valence[..., None] * arousal[:, None]
    joint = np.stack(np.broadcast_arrays(*by_goal), axis=-2) * world[..., None, None]
    l1 = scaled(joint * positive(given["phi_prior"]), (1, 2, 3, 4, 5))
    assert_close(model.L1(), l1.astype(float))
    assert_close(model.S2(omega, model.phis[1]), reference_s2(given, l1.sum((2, 3, 4)), omega))


@pytest.mark.parametrize("alpha", [0, 1e6, 1e18, 1e308, np.inf])
def test_extreme_alphas_give_distributions(alpha):
    for kind, golden in ((Politeness, POLITENESS), (Teasing, TEASING)):
        lexicon = np.round(golden["parameters"]["lexicon"])
        changes = {"lexicon": lexicon, "state_prior": [0, 1, 2, 3], "alpha": alpha, "alpha2": alpha}
        model = kind(**arguments(golden, **changes))
        assert_close(model.L1().marginal().values, np.ones(len(lexicon)))
        for omega in ([1, 1, 1], [0, 1, 0]):
            assert_close(model.S2(omega, 0.5).marginal().values, np.ones(4))


def test_an_infinitely_sharp_speaker_says_the_best_thing():
    model = Politeness(**arguments(POLITENESS, alpha=np.inf))
    assert_close(model.S1(phi=1), np.eye(8)[model.L0().values.argmax(axis=0)])


def test_certain_feelings():
    certain = {"p_good_given_state": [0, 0, 1, 1], "p_high_given_state": [1, 1, 1, 1]}
    nearly = {key: np.abs(np.array(p) - 1e-13) for key, p in certain.items()}
    assert_close(*(Teasing(**arguments(TEASING, **p)).L1() for p in (certain, nearly)))


@pytest.mark.parametrize(("alpha", "is_quick"), [(0.1, True), (4, True), (2000, False)])
def test_the_fast_path_agrees_with_log_space_or_stands_aside(alpha, is_quick, monkeypatch):
    random = np.random.default_rng(0)
    lexicon = random.random((60, 21)) * (random.random((60, 21)) > 0.3)
    model = Politeness([*map(str, range(60))], range(21), lexicon, alpha=alpha, alpha2=4)
    assert (fused.l1_bayes_factors(model, 10) is not None) == is_quick
    quick_result = model.S2([0.3, 0.3, 0.4], 0.5)
    monkeypatch.setattr(fused, "l1_bayes_factors", lambda *_: None)
    assert_close(quick_result, model.S2([0.3, 0.3, 0.4], 0.5), atol=1e-12)
