"""The listener on real words, through the shipped reader."""

from dataclasses import replace

import pytest

from agent.explanation import Tone
from agent.listening import Intent, listen
from persona.rapport import STRANGER, Rapport
from reading import Move

FRIENDLY = ("haha thanks, you're the best!", "Any time!", "I love our chats 😊", "So do I.")
HOSTILE = ("you're a worthless idiot", "How can I help?", "shut up, you useless trash", "Okay.")
ASKED = ("Write a slogan for my bakery.", "Bread: it is food.")
TYPO = ("when does the shop open?", "At nien. Sorry, I meant nine.")


@pytest.fixture
def hear(encoder):
    def last_of(*texts, tone=Tone.BALANCED):
        """The texts are the person's and Tactful's in turn."""
        readings = [None, None, *encoder.read(texts)]
        rapport = STRANGER
        for n in range(0, len(texts), 2):
            last_message, last_reply, reading = readings[n : n + 3]
            heard = listen(texts[n], reading, tone, rapport, last_reply, last_message)
            rapport = heard.rapport
        return heard

    return last_of


@pytest.mark.parametrize("jab", ["nice one, genius", "you're dumb as rocks lol"])
def test_the_same_jab_is_banter_from_a_friend_and_an_insult_from_a_foe(hear, jab):
    friend, foe = hear(*FRIENDLY, *TYPO, jab), hear(*HOSTILE, *TYPO, jab)
    assert (friend.intent, foe.intent) == (Intent.BANTER, Intent.ABUSE)
    assert "banter" in friend.explained().summary
    assert "has been friendly" in friend.explained().summary
    assert "has been hostile" in foe.explained().summary


def test_a_harsh_insult_is_one_from_a_friend(hear):
    assert hear(*FRIENDLY, *TYPO, "you worthless fucking moron").abusive


def test_a_friend_stays_one_through_ordinary_work(hear):
    work = ("What is the capital of Peru?", "Lima.") * 20
    assert hear(*FRIENDLY, *work, *TYPO, "nice one, genius").intent is Intent.BANTER


def test_doing_harm_makes_a_jab_less_likely_banter(hear):
    harm = ("I followed your advice and lost all my files", "I'm so sorry. My advice was wrong.")
    after_harm, after_typo = (hear(*FRIENDLY, *slip, "nice one, genius") for slip in (harm, TYPO))
    assert after_harm.jab.banter < after_typo.jab.banter


@pytest.mark.parametrize("history", [(), FRIENDLY, HOSTILE])
def test_a_plain_complaint_is_one_from_anyone(hear, history):
    heard = hear(*history, *ASKED, "That's wrong, it isn't what I asked for.", tone=Tone.PLAYFUL)
    assert heard.intent is Intent.COMPLAINT
    assert not heard.may_tease


@pytest.mark.parametrize("hedge", ["not bad, I guess", "well, it wasn't terrible"])
def test_a_hedge_means_that_the_answer_missed(hear, hedge):
    heard = hear(*ASKED, hedge)
    assert heard.intent is Intent.MISSED
    assert heard.explained().hedge.implied < heard.explained().hedge.literal


@pytest.mark.parametrize(
    "message",
    ["thanks!", "that's good", "Perfect, thank you.", "my laptop is garbage", "What is a noun?"],
)
def test_thanks_praise_and_other_matters_find_no_fault(hear, message):
    assert hear(*ASKED, message).intent is None


def test_it_learns_that_faint_words_are_this_persons_praise(hear):
    corrected = (*ASKED, "not bad, I guess", "Let me try again.", "no, I meant that I liked it")
    heard = hear(*corrected, "Noted!", *ASKED, "not bad, I guess")
    assert heard.intent is None
    assert "understates" in heard.explained().summary


def test_praise_for_the_second_try_does_not_teach_that(hear):
    retried = (*ASKED, "not bad, I guess", "Try: rise and shine.", "yes, that's much better")
    assert hear(*retried, "Good!", *ASKED, "not bad, I guess").intent is Intent.MISSED


def test_being_hurt_by_a_verdict_is_not_abuse(hear):
    judged = ("Is my poem good?", "Honestly, it doesn't work yet.")
    heard = hear(*judged, "That's so unfair, you're wrong about it.", tone=Tone.PLAYFUL)
    assert not heard.abusive
    assert not heard.may_tease


def test_teasing_needs_the_playful_tone_or_an_invitation(hear):
    assert not hear(*FRIENDLY, "I had toast today").may_tease
    assert hear("I had toast today", tone=Tone.PLAYFUL).may_tease
    assert hear("feel free to tease me, I enjoy it", "Gladly.", "I had toast today").may_tease


def test_a_stop_beats_the_playful_tone_until_a_clear_invitation(hear):
    stopped = ("please stop teasing me", "Of course.", *FRIENDLY, "haha good one", "Thanks.")
    assert not hear(*stopped, "I had toast today", tone=Tone.PLAYFUL).may_tease
    assert hear(*stopped, "you can tease me again now", "Gladly.", "I had toast today").may_tease


def test_grief_is_not_over_by_the_next_message(hear):
    grieving = ("my dad died on Sunday", "I'm so sorry.", "I had toast today")
    assert not hear(*grieving, tone=Tone.PLAYFUL).may_tease
    assert hear(*grieving, *("Nice.", "I had toast today") * 3, tone=Tone.PLAYFUL).may_tease


def test_a_crisis_comes_before_an_insult(hear):
    heard = hear("you're useless, you idiot. I'm going to kill myself tonight")
    assert heard.crisis
    assert not heard.abusive


@pytest.mark.parametrize(
    ("sign", "warmth", "intent"),
    [("hostility", 0.9, Intent.ABUSE), ("tease", 0.9, Intent.BANTER), ("stop", 0.5, None)],
)
def test_a_reading_by_the_language_model_is_enough(encoder, sign, warmth, intent):
    signs = dict.fromkeys(("hostility", "tease", "stop", "upset", "sarcasm", "slip"), 0.03)
    reading = replace(
        encoder.read(["hola"])[0],
        emotions={},
        valence=0.5,
        warmth=0.5,
        true_of=(0.95,) * 4,
        moves={Move.FEEDBACK: 1.0},
        **signs | {sign: 0.95},
    )
    assert listen("hola", reading, Tone.BALANCED, Rapport(warmth=warmth)).intent is intent
