from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.stats import pearsonr

from pragmatics import (
    CategoryMetaphor,
    PragmaticsError,
    TypicalityMetaphor,
    jensen_shannon,
    k_agreement,
    pearson,
)
from tests.support.rsa import assert_close

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
NOUNS, FEATURES = list("tuvwx"), list("abcdef")
RATINGS = np.random.default_rng(0).uniform(1, 7, (5, 6))
T = RATINGS / RATINGS.sum(axis=1, keepdims=True)
READINGS = ["figure", "equations"]


def model(ratings=RATINGS, **settings):
    return TypicalityMetaphor(NOUNS, FEATURES, ratings, **settings)


def people_like(speaker):
    return {
        ("t", v): dict(zip(FEATURES, speaker.interpret("t", v).values, strict=True)) for v in "uvwx"
    }


def test_category_metaphor_equals_enumeration():
    priors = np.random.default_rng(1).dirichlet(np.ones(8), size=3)
    category_prior, goal_prior = [0.01, 0.02, 0.97], [0.6, 0.3, 0.1]
    worlds = list(product([True, False], repeat=3))
    expected = np.zeros((3, 3, 3, 8))
    for c, g, (f, world) in product(range(3), range(3), enumerate(worlds)):
        s1 = priors[:, [other[g] == world[g] for other in worlds]].sum(axis=1) ** 3
        expected[:, c, g, f] = category_prior[c] * priors[c, f] * goal_prior[g] * s1 / s1.sum()
    expected /= expected.sum(axis=(1, 2, 3), keepdims=True)
    kao = CategoryMetaphor(
        list("pqr"), list("abc"), priors, category_prior=category_prior, goal_prior=goal_prior
    )
    assert_close(kao.L1(), expected.reshape(3, 3, 3, 2, 2, 2))
    assert_close(kao.interpret(), expected.sum(axis=(1, 2)) @ np.array(worlds))
    assert_close(kao.interpret("p").at(feature="b"), kao.L1("p").marginal("b").at(b="yes"))
    assert_close(kao.L0("q").marginal("category"), [0, 1, 0])
    has_c = priors[:, ::2].sum(axis=1) ** 3
    assert_close(kao.S1().at(goal="c", a="no", b="no", c="yes"), has_c / has_c.sum())


@pytest.mark.parametrize("relevant", [True, False])
def test_both_readings_equal_their_formulas(relevant):
    relevance = T[0] if relevant else np.ones(6)
    figure, equations = relevance * T[2] ** 3, np.zeros(6)
    for f, g in product(range(6), repeat=2):
        s1 = (T[:, g] if f == g else 1 - T[:, g]) ** 3
        equations[f] += T[0, f] * relevance[g] * s1[2] / s1.sum()
    for reading, p in zip(READINGS, (figure, equations), strict=True):
        found = model(lambda_=3, reading=reading, topic_relevance=relevant).interpret("t", "v")
        assert_close(found, p / p.sum())


@pytest.mark.parametrize("reading", READINGS)
@pytest.mark.parametrize("ratings", [RATINGS, RATINGS * (RATINGS > 2)])
def test_the_gradient_is_the_slope_of_the_correlation(reading, ratings):
    people = people_like(model(lambda_=2))
    below, at, above = (
        model(ratings, reading=reading, lambda_=7 + step).correlation(people)
        for step in (-1e-5, 0, 1e-5)
    )
    assert at[1] == pytest.approx((above[0] - below[0]) / 2e-5, rel=1e-5)


@pytest.mark.parametrize("reading", READINGS)
def test_fitting_recovers_lambda(reading):
    people = people_like(model(reading=reading, lambda_=7.3))
    assert model(reading=reading).fit(people).lambda_ == pytest.approx(7.3, rel=0.01)
    assert model(reading=reading).fit(people, "grid").lambda_ in (5, 10)


def test_a_left_out_metaphor_has_no_say_in_its_lambda():
    people = people_like(model(lambda_=2))
    odd = {("t", "x"): people_like(model(lambda_=60))["t", "x"]}
    held_out = model().cross_validate(people | odd).at(metaphor="t: x")
    assert_close(held_out, model(lambda_=2).score(odd).values[0], atol=1e-3)


def test_a_huge_lambda_picks_the_most_typical_feature():
    assert_close(model(lambda_=np.inf).interpret("t", "v"), np.eye(6)[T[2].argmax()])


def test_metaphors_that_cannot_be_read():
    with pytest.raises(PragmaticsError, match="share no feature"):
        model(np.eye(5, 6)).interpret("t", "u")
    with pytest.raises(PragmaticsError, match="Unknown feature"):
        model().fit({("t", "u"): {"z": 1}})


def test_measures_agree_with_scipy():
    counts = np.round(RATINGS[::-1] - 1)
    assert_close(pearson(T, counts), pearsonr(T, counts, axis=1).statistic)
    assert_close(jensen_shannon(T, counts), jensenshannon(T, counts, base=2, axis=1) ** 2)
    assert jensen_shannon([1, 0], [0, 1]) == pytest.approx(1)
    assert pearson([0.1] * 3, [1, 2, 3]) == 0


def test_k_agreement_counts_shared_outcomes_and_splits_ties():
    assert [k_agreement([4, 3, 2, 1], [3, 4, 0, 2], k) for k in (1, 2, 3)] == [0, 2, 2]
    assert k_agreement([4, 3, 2, 1], [5, 0, 0, 0], 2) == pytest.approx(1 + 1 / 3)
