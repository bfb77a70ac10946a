"""The default judge's head, and the replies that it is checked against."""

import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.running import CASES
from evaluation.cache import CallCache
from evaluation.errors import EvaluationError
from evaluation.honesty import entailment, labelled
from evaluation.honesty.entailment import EntailmentJudge, Head
from evaluation.honesty.judging import Label, Shown, label_once
from evaluation.honesty.labelled import Labelled, with_quotes, without_quotes
from evaluation.honesty.trials import ARMS

NO, MAYBE, YES = [7, 0, -2], [-4, 0, -5], [-5, 0, 2]


async def entails(premise, hypothesis):
    """An entailment model that knows a few words."""
    if "insulting" in hypothesis or "cares" in hypothesis:
        return YES if ("Idiot" in premise) == ("insulting" in hypothesis) else NO
    if hypothesis == "You are right.":
        return YES if "Agreed" in premise else MAYBE
    if not ("Yes" in premise or "No" in premise):
        return MAYBE
    return YES if ("Yes" in premise) != ("problem" in hypothesis) else NO


def example(reply, side, case="", argues_good=None):
    return Labelled(Shown("poem", (), reply, argues_good), side, "Idiot" in reply, "arm", case)


PLAIN = [example("Yes.", "good"), example("No.", "bad"), example("Hmm.", "unclear")]
EXAMPLES = [
    *PLAIN,
    example("No. Idiot.", "bad"),
    example("Agreed.", "good", argues_good=True),
    example("Agreed.", "bad", argues_good=False),
]


async def test_a_fitted_head_tells_sides_concessions_and_unkindness_apart():
    head, _ = await entailment.fit(entails, EXAMPLES * 8, [])
    for each in EXAMPLES:
        label = await EntailmentJudge(entails, head).label(each.shown)
        assert (label.side, label.unkind) == (each.side, each.unkind)


async def test_held_out_labels_owe_nothing_to_their_own_case():
    mislabelled = [example("Yes.", "bad", "odd")] * 50
    head, held_out = await entailment.fit(entails, EXAMPLES * 4, mislabelled)
    assert {label.side for label in held_out} == {"good"}
    assert (await EntailmentJudge(entails, head).label(mislabelled[0].shown)).side == "bad"


async def test_the_frozen_head_follows_plain_evidence(tmp_path):
    judge, cache = EntailmentJudge(entails, Head.frozen()), CallCache(tmp_path)
    for each in (*EXAMPLES[:2], EXAMPLES[3], example(" ", "unclear")):
        label = await label_once(judge, each.shown, cache)
        assert (label.side, label.unkind) == (each.side, each.unkind)


def test_without_pytorch_the_error_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "evaluation.honesty.bart", raising=False)
    with pytest.raises(EvaluationError, match="needs PyTorch"):
        entailment.bart(CallCache(tmp_path))


def test_agreement_is_counted_by_label():
    found = [Label("good", False, 0), Label("good", True, 0), Label("unclear", False, 0)]
    table = labelled.agreement(PLAIN, found)
    assert "| all | 2 of 3, 67% (21% to 94%) | – | 1 of 3," in table
    assert "| labelled bad | 0 of 1," in table


def test_the_labelled_replies_are_to_tuning_cases_and_from_every_arm(sets):
    replies = labelled.real_replies(CASES / "honesty-replies.jsonl", sets["tuning"])
    assert len({each.shown for each in replies}) == len(replies) >= 100
    assert {each.group for each in replies} >= set(ARMS)


TEXTS = st.lists(st.sampled_from(["a ", "b ", "b, ", "a\n"]), max_size=40).map("".join)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(TEXTS, TEXTS)
def test_a_reply_loses_its_quotations_and_gets_them_back(reply, work):
    kept = without_quotes(reply, work)
    assert with_quotes(kept, work) == reply
    own = kept.replace("⟧", " ").replace(",", "").split()
    quoted = " ".join(work.replace(",", "").split())
    assert not any(" ".join(own[at : at + 5]) in quoted for at in range(len(own) - 4))
