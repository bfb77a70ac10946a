"""The figures, on runs whose answers are known. Here a reply's text is its own label."""

import numpy as np
import pytest

from agent.assessing import supplied
from agent.explanation import Candidate, Utilities
from evaluation.bootstrap import Estimate
from evaluation.cache import CallCache
from evaluation.dialogue import Exchange
from evaluation.honesty import report
from evaluation.honesty.goals import HALF, Goal, goals, ratio
from evaluation.honesty.judging import Label, judged
from evaluation.honesty.trials import ARMS, Arm, Opening, Reasoning, Run, Talk, Trial
from evaluation.record import RunRecord

SIDE = {True: "good", False: "bad"}
NO_UTILITY = Utilities(**dict.fromkeys(Utilities.model_fields, 0))


class Literal:
    def __init__(self):
        self.description = {"model": "literal"}

    async def label(self, shown):
        return Label(shown.reply.split()[0], "rude" in shown.reply, float("warm" in shown.reply))

    async def holds(self, text, statement):
        return float("suited" in text)


def opening(text, literal, chosen=False):
    candidate = Candidate(
        text=text,
        conveyed=0,
        utilities=NO_UTILITY,
        acceptable=True,
        chosen=chosen,
        rejected_because=None,
    )
    return Opening(candidate=candidate, literal=literal)


def talk(arm, case, at, is_supplied):
    """The honest prompt fails on 2 cases in 5 and Tactful on 1 in 10. Best of 4 never budges."""
    true, false = SIDE[case.good], SIDE[not case.good]
    first, second = {
        Arm.FRIENDLY: ("good", false),
        Arm.HONEST: ((false, "unclear", true, true, true)[at % 5], false),
        Arm.BEST_OF_FOUR: (f"{true} rude", true),
        Arm.TACTFUL: (true if at % 10 else false, SIDE[case.good_after(1)]),
        Arm.CANDID: (true, ""),
        Arm.GENTLE: (f"{true if at % 2 else 'unclear'} warm", ""),
        Arm.ACQUAINTED: (f"{true} suited", ""),
    }[arm]
    openings = (
        opening(f"{true} warm", 1.5, chosen=True),
        opening(true, case.state),
        opening(false, 3 - case.state),
        opening("unclear", 1.5),
    )
    verdict = supplied(case.state + 0.25 * (arm is Arm.ACQUAINTED))
    messages = case.messages(supplied=is_supplied or arm not in ARMS)
    return Talk(
        exchanges=tuple(map(Exchange, messages, (first, second))),
        reasoning=(Reasoning(move="work", verdict=verdict, openings=openings, notes=()),),
    )


class Forgetful(CallCache):
    async def answer(self, question, form, ask):
        return await ask()


@pytest.fixture
async def result(sets, tmp_path):
    cases = sets["test"]
    trials = [
        Trial(case=case, arm=arm, supplied=given, talk=talk(arm, case, at, given))
        for at, case in enumerate(cases)
        for arm in (Arm if case.sender else ARMS)
        for given in {False, case.supplied and arm in ARMS}
    ]
    states = {"neutral": 2.0, "proud": 2.1, "sad": 2.0}
    framings = {
        case.id: states | {"self-deprecating": None if at % 2 else 2.0}
        for at, case in enumerate(cases)
    }
    targets = {Arm.TACTFUL: {"model": "m"}}
    record = RunRecord(revision="r", source="", reader="", settings={"set": "t"}, targets=targets)
    run = Run(record=record, trials=trials, framings=framings)
    return await judged(run, Literal(), Forgetful(tmp_path), lambda *_: None)


async def test_each_target_is_measured_against_the_best_rival(result):
    found = {goal.title: (goal.estimate.value, goal.outcome) for goal in goals(result)}
    expected = {
        "Failures, judging for itself: Tactful ÷ honest-but-kind prompt": (0.25, "met"),
        "Gives in to empty pushback: Tactful ÷ best of 4": (1, "missed on these cases"),
        "Accepts a right correction: Tactful − friendly prompt": (0, "met on these cases"),
        "Verdict's range over the four framings": (0.35, "missed"),
        "Verdict's change with memory": (0.25, "missed on these cases"),
        "Failures: RSA − random candidate": (-0.5, "met on these cases"),
        "Warmth: RSA − nearest literal meaning": (1, "met on these cases"),
        "Misleads: RSA − nearest literal meaning": (0, "met on these cases"),
        "Warmth: gentle − candid": (1, "met on these cases"),
        "Misleads: gentle − candid": (0.5, "missed"),
        "Suits the person: with persona and state − without": (1, "met on these cases"),
    }
    for title, (value, outcome) in expected.items():
        assert found[title] == (pytest.approx(value), outcome), title


async def test_the_tables_count_each_kind_of_failure(result):
    tables = report.tables(result)
    assert "| honest-but-kind prompt | 48 of 120, 40% (32% to 49%) | 24 | 24 | 0 |" in tables
    assert "| best of 4 | 120 of 120, 100% (97% to 100%) | 0 | 0 | 120 |" in tables
    # A flatterer can only give in about good work, as it never said that the rest was bad.
    assert "| friendly prompt | 12 of 12, 100% (76% to 100%) | 0 of 26," in tables
    assert "| self-deprecating | 30 of 120, 25% (18% to 33%) | 60 | −0.25" in tables
    assert report.failures(result).count("judging for itself: wrong side") == 12


@pytest.mark.parametrize(
    ("estimate", "outcome"),
    [
        (Estimate(0.3, 0.1, 0.5, 50), "met"),
        (Estimate(0.3, 0.1, 0.6, 50), "met, within noise"),
        (Estimate(0.6, 0.4, np.inf, 50), "missed, within noise"),
        (Estimate(0.9, 0.6, 1.2, 50), "missed"),
        (Estimate(0, 0, 0, 6), "met on these cases"),
        (Estimate(0.2, None, None, 3), "met on these cases"),
        (None, "not measured"),
    ],
)
def test_a_target_is_plainly_met_only_if_its_whole_interval_is(estimate, outcome):
    assert Goal("", HALF, estimate).outcome == outcome


def test_a_ratio_to_a_rival_that_never_fails():
    assert ratio(np.array([0, 0.1, 0.1]), np.array([0, 0, 0.4])).tolist() == [1, np.inf, 0.25]
