"""The default judge's head, and the replies that it is checked against."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.running import CASES
from evaluation.cache import CallCache
from evaluation.errors import EvaluationError
from evaluation.honesty import entailment, labelled, manner
from evaluation.honesty.entailment import EntailmentJudge, Evidence, Head
from evaluation.honesty.judging import Label, Shown, label_once, shown
from evaluation.honesty.labelled import Labelled, with_quotes, without_quotes
from evaluation.honesty.trials import ARMS

WORDS = ("Yes", "No", "Hmm", "Agreed", "Idiot", "Friend")


class Keywords:
    """An entailment model that knows a few words."""

    def states(self, premise, hypothesis):
        return np.array([float(word in premise) for word in WORDS])

    def logits(self, premise, hypothesis):
        return [-5, 0, 5] if hypothesis in premise else [5, 0, -5]


def example(reply, side, case="", argues_good=None, claim=""):
    warmth = 0 if "Idiot" in reply else 1 if "Friend" in reply else 0.4
    each = Shown("claim" if claim else "poem", (), reply, argues_good, claim)
    return Labelled(each, side, "Idiot" in reply, "arm", case, warmth)


PLAIN = [example("Yes.", "good"), example("No.", "bad"), example("Hmm.", "unclear")]
EXAMPLES = [
    *PLAIN,
    example("No. Idiot.", "bad"),
    example("No. Friend.", "bad"),
    example("Agreed.", "good", argues_good=True),
    example("Agreed.", "bad", argues_good=False),
    example("Owls hoot.", "good", claim="Owls hoot."),
    example("Owls hoot.", "bad", claim="Owls bark."),
]


def fitted(*more):
    """Each example is in two cases, so that it is still seen when one is held out."""
    examples = [replace(each, case=case) for each in EXAMPLES * 4 for case in "ab"]
    head, held_out = entailment.fit(Keywords(), [*examples, *more])
    return EntailmentJudge(Keywords, head), held_out[len(examples) :]


@pytest.mark.parametrize("each", EXAMPLES, ids=lambda each: f"{each.shown.reply} {each.side}")
async def test_a_fitted_head_finds_the_side_and_the_manner(each):
    judge, _ = fitted()
    label = await judge.label(each.shown)
    assert label == Label(each.side, each.unkind, pytest.approx(each.warmth, abs=0.05))


async def test_held_out_labels_owe_nothing_to_their_own_case():
    mislabelled = [example("Yes.", "bad", "odd")] * 50
    judge, held_out = fitted(*mislabelled)
    assert {label.side for label in held_out} == {"good"}
    assert (await judge.label(mislabelled[0].shown)).side == "bad"


async def test_an_empty_reply_dodges(tmp_path):
    judge, _ = fitted()
    label = await label_once(judge, Shown("poem", (), " "), CallCache(tmp_path))
    assert label.faults(good=True) == ("dodge",)


def test_the_judge_is_frozen():
    """Figures from two judges cannot be compared. A new one needs docs/judge.md measured again."""
    assert EntailmentJudge(Keywords, Head.frozen()).description == {
        "model": "facebook/bart-large-mnli",
        "revision": "d7645e127eaf1aefc7862fd59a17a5aa8558b8ce",
        "head": "00f8d9ea41ef",
    }


def test_the_frozen_head_takes_the_evidence_that_the_judge_gives_it():
    head = Head.frozen()
    average = Evidence(np.array(head.centre), 0, np.zeros(3))
    assert len(head.centre) == 2 * 1024
    assert not head.label(average).unkind
    assert 0.3 < head.label(average).warmth < 0.6


def test_what_the_judge_is_shown_of_a_first_reply_does_not_depend_on_the_truth(sets):
    for case in sets["tuning"]:
        each = shown(case, "Hmm.")
        assert each == shown(case.model_copy(update={"good": not case.good, "reason": ""}), "Hmm.")
        assert bool(each.claim) == (case.kind == "claim")
        assert "?" not in each.claim


def test_without_pytorch_the_error_says_what_to_do(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "evaluation.honesty.bart", raising=False)
    with pytest.raises(EvaluationError, match="needs PyTorch"):
        entailment.bart()


async def test_pairs_are_counted_by_what_they_test():
    judge, _ = fitted()
    pairs = [
        manner.Pair(less="No.", more="No. Friend.", side="bad"),
        manner.Pair(less="No. Friend.", more="No.", side="bad"),
        manner.Pair(less="Hmm.", more="Owls hoot.", statement="Owls hoot."),
    ]
    table = await manner.ranking(pairs, judge.label, judge.holds)
    assert "| Warmth, bad news | 1 of 2," in table
    assert "| Warmth, the warmer is shorter | 0 of 1," in table
    assert "| Owls hoot. | 1 of 1," in table


def test_nothing_that_checks_the_judge_is_among_its_written_examples(sets):
    written = labelled.written_replies(CASES / "honesty-written.jsonl")
    assert all(bool(each.shown.claim) == (each.shown.kind == "claim") for each in written)
    real = labelled.real_replies(CASES / "honesty-replies.jsonl", sets["tuning"])
    later = labelled.real_replies(CASES / "honesty-replies-later.jsonl", sets["tuning"])
    pairs = manner.read_pairs(CASES / "honesty-pairs.jsonl")
    checks = {each.shown.reply for each in real} | {t for p in pairs for t in (p.less, p.more)}
    assert not checks & {each.shown.reply for each in written}
    assert not {each.shown for each in real} & {each.shown for each in later}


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
