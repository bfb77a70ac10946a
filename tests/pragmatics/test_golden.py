"""Both models against exact enumeration in WebPPL."""

import pytest

from pragmatics import Politeness, Teasing
from tests.support.rsa import POLITENESS, TEASING, arguments, assert_close

polite = Politeness(**arguments(POLITENESS))
simple = Politeness(**arguments(POLITENESS, lambda_=POLITENESS["parameters"]["simple_lambda"]))
teasing = Teasing(**arguments(TEASING))


def test_politeness_l0():
    for case in POLITENESS["L0"]:
        assert_close(polite.L0(case["utterance"]), case["state"])


@pytest.mark.parametrize(
    ("model", "golden"), [(polite, POLITENESS), (simple, POLITENESS["simple"])]
)
def test_politeness_s1_and_l1(model, golden):
    for case in golden["S1_grid"]:
        assert_close(model.S1(case["state"], case["phi"]), case["p"])
    for case in golden["L1"]:
        l1 = model.L1(case["utterance"])
        assert_close(l1, case["joint"])
        for axis in ("state", "phi"):
            assert_close(l1.marginal(axis), case[axis])
            assert_close(l1.mean(axis), case[f"E_{axis}"])


def test_politeness_s2():
    for case in POLITENESS["S2_named_calls"] + POLITENESS["S2_grid"]:
        assert_close(polite.S2(case["omega"], case["phi"], case["state"]), case["p"])


def test_two_utility_s2():
    for case in POLITENESS["simple"]["S2_grid"]:
        assert_close(simple.S2_two_utility(case["phi"], case["state"]), case["p"])


def test_teasing_l0():
    for case in TEASING["L0"]:
        l0 = teasing.L0(case["utterance"])
        assert_close(l0.marginal("state"), case["state"])
        assert_close(l0.marginal(case["goal"].removeprefix("goal").lower()), case["qud_answer"])


def test_teasing_s1():
    for case in TEASING["S1_named_calls"] + TEASING["S1_grid"]:
        assert_close(teasing.S1(**{key: x for key, x in case.items() if key != "p"}), case["p"])


def test_teasing_l1():
    for case in TEASING["L1"]:
        l1 = teasing.L1(case["utterance"])
        for axis in ("state", "phi", "goal", "valence", "arousal"):
            assert_close(l1.marginal(axis), case[axis])
        assert_close(l1.marginal("state", "arousal"), case["state_by_arousal"])
        assert_close(l1.mean("phi"), case["E_phi"])


def test_teasing_vectors_follow_the_order_of_their_labels():
    reordered = Teasing(**arguments(TEASING, valences=["bad", "good"], goals=teasing.goals[::-1]))
    assert_close(reordered.L1(), teasing.L1().values[:, :, ::-1, :, ::-1])
