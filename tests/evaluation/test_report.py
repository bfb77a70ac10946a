import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaluation.bootstrap import Estimate
from evaluation.errors import EvaluationError
from evaluation.report.blocks import Axis
from evaluation.report.data import save
from evaluation.thresholds import Threshold

VALUES = {"old": [0.1, 0.2, 0.3, 0.4, 0.5], "new": [0.3, 0.4, 0.5, 0.6, 0.7]}
MARKUP = '</td></title><img src="picture.png"><script>document.title = "ran"</script>'


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"])
def test_text_is_never_a_formula_and_numbers_stay_numbers(results_of, tmp_path, text):
    save(results_of({text: [-0.5]}, text), [], tmp_path)
    tables = {
        path.stem: list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
        for path in tmp_path.glob("*.csv")
    }
    turn = tables["turns"][0]
    assert {turn["message"], turn["reply"], *(t[0]["agent"] for t in tables.values())} == {
        f"'{text}"
    }
    assert (
        turn["empathy"]
        == tables["dialogues"][0]["empathy"]
        == tables["agents"][0]["mean"]
        == "-0.5"
    )


def test_the_page_stands_alone_and_shows_markup_as_text(browser, results_of, tmp_path):
    save(results_of(VALUES | {MARKUP: [0.2], "failed": []}, MARKUP), [], tmp_path)
    fetched = []
    with browser.new_page() as page:
        page.on("request", lambda request: fetched.append(request.url))
        page.set_viewport_size({"width": 375, "height": 700})
        page.goto((tmp_path / "report.html").as_uri())
        assert len(fetched) == 1
        assert page.locator("img, script").count() == 0
        assert page.locator(".talk .said").first.inner_text() == MARKUP
        assert page.locator(".talk").first.locator("th").count() == 3
        assert page.locator(".row b").first.inner_text() == "+0.20"
        assert page.get_by_role("img", name="Empathy, by turn").locator("circle").count() == 6
        assert page.evaluate("document.documentElement.scrollWidth") <= 375


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.floats(-1e4, 1e4), min_size=1, max_size=3))
def test_an_axis_holds_its_values_in_a_few_ticks(values):
    ticks = Axis.around(Estimate(value, None, None, 1) for value in values).ticks
    assert 2 <= len(ticks) <= 6
    assert ticks[0] - 1e-9 <= min(values) <= max(values) <= ticks[-1] + 1e-9


@pytest.mark.parametrize(
    ("text", "passed"),
    [
        ("empathy>=0.4", {"old": False, "new": True}),
        ("old: Style-Matching < .35", {"old": True}),
        ("empathy>baseline", {"new": True}),
        ("new:empathy >= baseline + 0.3", {"new": False}),
        ("new:persona_voice<=1", {"new": False}),
    ],
)
def test_a_threshold_holds_only_on_what_was_measured(results_of, text, passed):
    checks = Threshold.parse(text).check(results_of(VALUES))
    assert {check.agent: check.passed for check in checks} == passed


@pytest.mark.parametrize("misses", range(1, 20))
def test_a_share_that_lands_on_its_bound_is_equal_to_it(results_of, misses):
    results = results_of({"old": [1] * 20, "new": [0] * misses + [1] * (20 - misses)})
    for sign in (">=", "<=", ">", "<"):
        [check] = Threshold.parse(f"empathy{sign}baseline-{misses / 20}").check(results)
        assert check.passed == ("=" in sign)


def test_a_difference_that_leaves_scenarios_out_says_so(results_of):
    assert results_of(VALUES).notes == []
    [note] = results_of(VALUES | {"old": [0.5] * 50}).notes
    assert "new: the differences use only the 5 of 50 scenarios" in note


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("empathy", "Quote it"),
        ("charm>1", "no metric 'charm'"),
        ("other:empathy>0", "can name: only"),
        ("empathy>=baseline", "after the baseline"),
    ],
)
def test_a_threshold_that_could_not_fail_is_refused(text, problem):
    with pytest.raises(EvaluationError, match=problem):
        Threshold.parse(text).applies_to(["only"])
