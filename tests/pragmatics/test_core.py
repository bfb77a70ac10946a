import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pragmatics import core
from tests.support.rsa import assert_close

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
weights = arrays(np.float64, (2, 3, 4), elements=st.just(0.0) | st.floats(1e-6, 1))
quick = settings(derandomize=True, max_examples=40, deadline=None)


def scaled(p, axis):
    total = p.sum(axis, keepdims=True)
    return p / np.where(total > 0, total, 1)


@quick
@given(weights, weights, st.sampled_from([0, -1, (1, 2)]))
def test_operations_equal_their_plain_definitions(p, q, axis):
    log_p, log_q = core.log(p), core.log(q)
    assert_close(np.exp(core.normalise(log_p, axis)), scaled(p, axis))
    assert_close(np.exp(core.marginal(log_p, axis)), p.sum(axis))
    assert_close(core.expectation(log_p, q, axis), (p * q).sum(axis))
    assert_close(np.exp(core.literal_listener(log_p, log_q, axis)), scaled(p * q, axis))
    assert_close(np.exp(core.pragmatic_listener(log_p, log_q, axis)), scaled(p * q, axis))
    assert_close(np.exp(core.speaker(log_p, 2.5, axis=1)), scaled(p**2.5, 1))
    assert_close(np.exp(core.project(log_p, q[0].T)), p @ q[0].T)


def test_scalar_implicature_in_a_batch():
    some_all = core.log([[1, 1], [0, 1]])
    l0 = core.literal_listener(np.stack([some_all, some_all[::-1]]))
    l1 = core.pragmatic_listener(core.speaker(l0, alpha=1, axis=-2))
    assert_close(np.exp(l1), [[[0.75, 0.25], [0, 1]], [[0, 1], [0.75, 0.25]]])


@pytest.mark.parametrize(
    ("alpha", "expected"), [(0, [1 / 3, 1 / 3, 1 / 3, 0]), (1e308, [0.5, 0.5, 0, 0])]
)
def test_a_speaker_at_the_ends_of_alpha(alpha, expected):
    assert_close(np.exp(core.speaker(np.array([5, 5, -3, -np.inf]), alpha, axis=0)), expected)


def test_no_weight_means_no_veto():
    assert core.weigh([0, 2], -np.inf).tolist() == [0, -np.inf]
    assert core.weigh(0.0, [-np.inf, 3]).tolist() == [0, 0]


def test_a_sharp_speaker_does_not_round_away_the_prior():
    posterior = core.pragmatic_listener(np.array([-1e30, -1e30, 0]), core.log([0.2, 0.8, 0]))
    assert_close(np.exp(posterior), [0.2, 0.8, 0])
