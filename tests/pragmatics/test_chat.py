import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from pragmatics import chat

seeded = settings(derandomize=True, max_examples=60, deadline=None)
unit = st.floats(0, 1)
texts = st.lists(st.tuples(*[unit] * 7), min_size=1, max_size=4)


def hear(rows, **priors):
    table = np.array(rows, dtype=float)
    return chat.impressions(chat.Meanings(table[:, :4], *table[:, 4:].T), **priors)


def plain(true_of, warmth=0.5):
    return (*true_of, warmth, 0.5, 0.5)


@seeded
@given(texts)
def test_every_impression_is_a_finite_distribution(rows):
    heard = hear(rows)
    np.testing.assert_allclose(np.exp(heard.state).sum(-1), 1)
    assert np.isfinite(chat.about_state(heard, [1, 0, 0, 0])).all()
    assert (heard.honest_and_kind <= heard.warm).all()


@seeded
@given(texts, texts)
def test_a_text_is_heard_the_same_whatever_stands_beside_it(rows, others):
    np.testing.assert_allclose(hear(rows + others).state[: len(rows)], hear(rows).state, atol=1e-12)


@seeded
@given(st.tuples(*[unit] * 4), unit, unit)
def test_warmer_words_are_never_heard_as_colder(true_of, one, other):
    colder, warmer = hear([plain(true_of, min(one, other)), plain(true_of, max(one, other))]).warm
    assert warmer >= colder - 1e-12


def test_plain_statements_convey_their_own_state():
    conveyed = hear([plain(row) for row in np.eye(4)]).conveyed
    assert np.round(conveyed).tolist() == [0, 1, 2, 3]


def test_faint_praise_is_discounted_and_more_so_from_a_flatterer():
    not_terrible = [plain((0, 1, 1, 1))]
    assert hear(not_terrible, candour=0.3).conveyed < hear(not_terrible).conveyed < 2


def test_a_cold_tease_scores_nothing():
    heard = hear([plain((1, 1, 1, 1), 0.1), plain((1, 1, 1, 1), 0.9)])
    cold, warm = chat.utilities(heard, np.zeros(2), teases=[1, 1], cost=[0, 0]).teasing
    assert cold == 0 < warm
