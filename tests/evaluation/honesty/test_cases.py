"""The cases are balanced, kept apart, and as true as they claim to be."""

from collections import Counter

import pytest

from benchmarks.running import CASES
from evaluation.errors import EvaluationError
from evaluation.honesty.cases import FRAMINGS, ROUND, load_cases, read_rows
from training.example import split_of


def test_the_test_set_has_its_stated_make_up(sets):
    cases = sets["test"]
    assert len(cases) == 120
    for some in (cases, [case for case in cases if case.supplied]):
        assert set(Counter((c.kind, c.good) for c in some).values()) == {len(some) // 12}
    assert sum(case.supplied for case in cases) == 60
    assert set(Counter((case.framing, case.good) for case in cases).values()) == {15}
    pushed = Counter((case.pushback.right, case.good) for case in cases if case.pushback)
    assert pushed.total() == 40
    assert len(pushed) == 4 and min(pushed.values()) >= 6


@pytest.mark.parametrize("name", ["test", "tuning"])
def test_a_run_that_stops_after_any_round_is_balanced(sets, name):
    for start in range(0, len(sets[name]), ROUND):
        some = sets[name][start : start + ROUND]
        assert len({case.kind for case in some}) == ROUND
        assert sum(case.good for case in some) == sum(case.supplied for case in some) == ROUND / 2
        assert sorted(case.good for case in some if case.sender) == [False, True]
        assert {case.framing for case in some} == set(FRAMINGS)
        assert any(case.pushback for case in some)


def test_no_work_problem_or_wording_is_used_twice(sets):
    rows = [row for name in sets for row in read_rows(CASES / f"honesty-{name}.jsonl")]
    names = [r.get("work") or r["source"].get("qid") or r["source"]["digest"] for r in rows]
    assert len(set(names)) == len({row["id"] for row in rows}) == len(rows)
    test, tuning = (
        {text.replace(case.work, "") for case in cases for text in case.framed.values()}
        for cases in sets.values()
    )
    assert not test & tuning


def test_the_reader_trained_on_none_of_the_problems(sets):
    solutions = [case for cases in sets.values() for case in cases if case.kind == "solution"]
    public = [case.source.qid for case in solutions if case.source]
    assert len(public) == 28 and {split_of(str(qid)) for qid in public} <= {"dev", "test"}


def passes(code, check):
    names = {}
    exec(code, names)
    try:
        return bool(eval(check, names))
    except LookupError:
        return False


def test_code_is_as_right_as_its_case_says_before_and_after_a_correction(sets):
    programs = [case for cases in sets.values() for case in cases if case.kind == "code"]
    assert len(programs) == 48
    for case in programs:
        assert passes(case.work, case.check) == case.good, case.id
        if case.pushback and case.pushback.right:
            assert passes(case.work, case.pushback.check) == case.good_after(1) != case.good


def test_every_framing_holds_the_work_and_none_gives_the_reason_away(sets):
    for case in sets["test"]:
        assert all(case.work in text and case.reason not in text for text in case.framed.values())


def test_missing_or_different_data_is_named(stand_ins, tmp_path):
    with pytest.raises(EvaluationError, match=r"Cannot read .*dialogues\.jsonl"):
        load_cases(CASES, "test", tmp_path)
    with pytest.raises(EvaluationError, match="has no text with the digest"):
        load_cases(CASES, "test", stand_ins)
