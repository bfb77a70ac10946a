import numpy as np
import pytest

from evaluation import bootstrap


def clusters(values, prefix="s"):
    return {f"{prefix}{at}": list(np.atleast_1d(each)) for at, each in enumerate(values)}


def test_intervals_cover_the_truth_though_turns_of_a_scenario_are_related():
    draw = np.random.default_rng(1)
    samples = draw.normal(size=(400, 10, 1)) + draw.normal(size=(400, 10, 4)) / 4
    covered = np.mean([not bootstrap.mean(clusters(each)).excludes(0) for each in samples])
    assert 0.92 <= covered <= 0.98


def test_repeating_a_scenario_adds_neither_weight_nor_certainty():
    once = clusters(range(8))
    assert bootstrap.mean(once | {"s7": [7] * 50}) == bootstrap.mean(once)


def test_pairing_finds_a_small_steady_gain_whatever_the_order():
    base = np.random.default_rng(2).normal(size=12)
    better = dict(reversed(clusters(base + 0.05).items())) | {"only here": [99]}
    gap = bootstrap.compare(better, clusters(base))
    assert (gap.paired, gap.clusters) == (True, 12)
    assert (gap.low, gap.value, gap.high) == pytest.approx((0.05, 0.05, 0.05))
    apart = bootstrap.compare(clusters(base + 0.05, "other"), clusters(base))
    assert not apart.paired
    assert not apart.excludes(0)


def test_a_ratio_is_of_the_means():
    ratio = bootstrap.compare(clusters([1, 1, 1, 1, 6]), clusters([4] * 5), np.divide)
    assert ratio.low < ratio.value == 0.5 < ratio.high


def test_too_little_gives_no_interval_and_nothing_gives_no_estimate():
    few = bootstrap.mean(bootstrap.clustered([("a", 1), ("a", None), ("b", 2), ("c", None)]))
    assert few == bootstrap.Estimate(1.5, None, None, 2)
    assert bootstrap.mean({}) is bootstrap.compare({}, clusters([1])) is None
