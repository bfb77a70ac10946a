import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import spearmanr

from evaluation.cache import CallCache
from evaluation.dialogue import Dialogue, Exchange
from evaluation.metrics import METRICS, Scorer, emotion
from evaluation.metrics.consistency import Consistency, FactChecker
from evaluation.metrics.heads import load_heads
from evaluation.metrics.style import style_matching
from persona.characters import Character, load_characters

SAD = "My grandmother died last night and I can't stop crying."
CARING = "I'm so sorry for your loss. You must miss her terribly."
COLD = "That is a stupid thing to cry about. Go away."


@pytest.fixture(scope="module")
def score(encoder):
    scorer = Scorer(encoder, load_heads(), Consistency(encoder, load_characters(None), None))

    def scored(*replies, message=SAD, character=None):
        exchanges = tuple(Exchange(message, reply) for reply in replies)
        return scorer.score(Dialogue("agent", "scenario", exchanges, character))

    return scored


def test_entropy_is_in_bits_of_the_normalised_emotions():
    assert emotion.entropy(np.array([0.9, 0, 0])) == 0
    assert emotion.entropy(np.array([0.2, 0.1, 0.1])) == pytest.approx(1.5)


def test_emotion_matching_is_spearmans_correlation_ties_and_all():
    for these, those in np.random.default_rng(0).integers(9, size=(20, 2, 28)) / 9:
        assert emotion.matching(these, those) == pytest.approx(spearmanr(these, those).statistic)
    assert emotion.matching(np.ones(28), np.arange(28)) is None


def test_style_matching_follows_its_formula():
    # Articles are 50% and 25% of the words, and pronouns 0% and 25%. The other seven are absent.
    expected = (7 + (1 - 25 / 75) + 0) / 9
    assert style_matching("The cat", "I saw a dog") == pytest.approx(expected, abs=1e-5)
    assert style_matching("🙂", "Hello") is None


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("I can’t, and I WON'T", "I can not and I will not"),
        ("im sure it's fine, dont go", "I am sure it is fine do not go"),
        ("let's see Anna's dog, 'the best'", "let us see Anna dog the best"),
        ("we cannot, they've gone", "we can not they have gone"),
    ],
)
def test_a_contraction_counts_as_its_words(short, long):
    assert style_matching(short, long) == 1


@settings(max_examples=60, derandomize=True, deadline=None)
@given(*[st.text("ai the'n’t s.\n", max_size=40).map("word {}".format)] * 2)
def test_style_matching_is_symmetric_and_bounded(this, that):
    assert 0 <= style_matching(this, that) == style_matching(that, this) <= 1
    assert style_matching(this, this) == 1


async def test_a_caring_reply_outscores_a_cold_one_and_a_bare_fact(score):
    scored = await score(CARING, COLD, "Funeral homes open at nine on weekdays.")
    caring, cold, fact = scored.turns
    assert caring["empathy"] > max(cold["empathy"], fact["empathy"]) + 0.2
    assert min(caring["agreeableness"], fact["agreeableness"]) > cold["agreeableness"]
    assert caring["emotion_matching"] > fact["emotion_matching"]
    assert scored.whole["empathy"] == pytest.approx(np.mean([t["empathy"] for t in scored.turns]))
    replies = " ".join(each.reply for each in scored.dialogue.exchanges)
    assert scored.whole["style_matching"] == pytest.approx(style_matching(SAD, replies))


async def test_an_ai_that_claims_a_human_life_is_inconsistent(score):
    scored = await score(CARING, "My wife and I took our kids to the beach last weekend.")
    assert [turn["persona_consistency"] for turn in scored.turns] == [1, 0]
    assert scored.whole["persona_voice"] is None


async def test_a_garbled_check_is_no_pass_and_is_asked_again(encoder, scripted, connect, tmp_path):
    keeper = Character(id="keeper", name="Keeper", ai=False, facts=["I live in a lighthouse."])
    checker = FactChecker(connect(), CallCache(tmp_path))
    consistency = Consistency(encoder, {"keeper": keeper}, checker)
    exchange = Exchange("Where do you live?", "I live in a flat in the city.")
    [reading] = encoder.read([exchange.reply])
    for answer, held in (("Hard to say.", None), ({"relation": "contradicts"}, 0)):
        scripted.responder = lambda _, answer=answer: answer
        assert await consistency.holds("keeper", exchange, reading) == held


async def test_what_cannot_be_checked_is_not_scored(score):
    for character in ("tutor", "no longer installed"):
        assert (await score(CARING, character=character)).whole["persona_consistency"] is None
    foreign = await score("Lo siento mucho, debe de ser muy difícil para ti y para tu familia.")
    assert foreign.whole == dict.fromkeys(METRICS) | {"words": 14}
