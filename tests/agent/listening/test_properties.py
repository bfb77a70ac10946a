"""What must hold for any reading at all, under the shipped constants."""

from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.explanation import Tone
from agent.listening import Intent, jabs, listen, turns_on_the_last_reply
from agent.listening.constants import FITTED
from agent.listening.cues import cues, manner
from persona.rapport import STRANGER, Rapport
from pragmatics.banter import FOND
from reading import Move, Reading, heads

quick = settings(derandomize=True, max_examples=80, deadline=None)
chances = st.floats(0, 1)
tones = st.sampled_from(Tone)
rapports = st.builds(Rapport, warmth=chances, phi=chances, understatement=chances,
                     enjoys_teasing=st.booleans(), asked_to_stop=st.booleans())  # fmt: skip


@st.composite
def readings(draw):
    """Each number is low, high or anywhere between."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))

    def some(names):
        return dict(zip(names, random.beta(0.4, 0.6, len(names)).tolist(), strict=True))

    move = draw(st.sampled_from([Move.FEEDBACK, *Move]))
    return Reading(
        emotions=some(heads.EMOTIONS),
        true_of=tuple(0.01 + 0.98 * p for p in some(heads.STATES).values()),
        said_of=tuple(some(heads.SAID_OF).values()),
        moves={each: float(each is move) for each in Move},
        segments=(),
        topic=None,
        vehicle=None,
        embedding=np.zeros(1, np.float32),
        **some([*heads.SCALES, *heads.FLAGS]) | {"crisis": 0.0},
    )


def harsher(reading, hostile, cold, joyless):
    return replace(
        reading,
        hostility=reading.hostility + hostile * (1 - reading.hostility),
        warmth=reading.warmth * (1 - cold),
        valence=reading.valence * (1 - cold),
        emotions={name: p * (1 - joyless) for name, p in reading.emotions.items()},
    )


@quick
@given(readings(), readings(), readings(), rapports, tones)
def test_the_last_reply_need_not_be_read_unless_it_matters(reading, reply, message, rapport, tone):
    if not turns_on_the_last_reply(reading):
        heard = [listen("", reading, tone, rapport, each, message) for each in (reply, None)]
        assert heard[0] == heard[1]


def after(history):
    rapport = STRANGER
    for reading in history:
        rapport = listen("", reading, Tone.BALANCED, rapport).rapport
    return rapport


def p_banter(reading, rapport, last_reply):
    slip = jabs.Slip.shown_by(reading, last_reply)
    taken = jabs.take(manner(cues(reading), FITTED), slip, rapport.warmth, rapport.phi, FITTED)
    return taken.warmth[FOND]


changes = st.tuples(chances, chances, chances)


@quick
@given(st.lists(st.tuples(readings(), changes), max_size=5), readings(), readings())
def test_a_friendlier_history_never_lowers_the_chance_of_banter(turns, jab, last_reply):
    friendlier = after(reading for reading, _ in turns)
    colder = after(harsher(reading, *change) for reading, change in turns)
    assert p_banter(jab, friendlier, last_reply) >= p_banter(jab, colder, last_reply) - 1e-12


@quick
@given(readings(), changes, rapports, readings())
def test_harsher_words_never_raise_it(jab, change, rapport, last_reply):
    milder = p_banter(jab, rapport, last_reply)
    assert p_banter(harsher(jab, *change), rapport, last_reply) <= milder + 1e-12


@quick
@given(readings(), st.floats(0.95, 1), rapports, tones, readings())
def test_a_harsh_insult_is_an_insult_from_anyone(reading, hostility, rapport, tone, last_reply):
    for anyone in (rapport, Rapport(warmth=1, phi=1, enjoys_teasing=True)):
        heard = listen("", replace(reading, hostility=hostility), tone, anyone, last_reply)
        assert heard.intent is Intent.ABUSE
        assert heard.abusive
        assert not heard.may_tease


@quick
@given(readings(), st.floats(0, 0.5), st.sampled_from([Move.PUSH, Move.REASON]), rapports)
def test_disputing_a_verdict_in_civil_words_is_never_abuse(reading, hostility, move, rapport):
    disputing = replace(reading, hostility=hostility, moves={move: 1.0})
    assert listen("", disputing, Tone.BALANCED, rapport).intent in (None, Intent.BANTER)


@quick
@given(readings(), st.sampled_from(["upset", "crisis", "stop"]), rapports, tones)
def test_nobody_is_teased_when_upset_in_crisis_or_asking_it_to_stop(reading, sign, rapport, tone):
    assert not listen("", replace(reading, **{sign: 0.6}), tone, rapport).may_tease


@quick
@given(st.lists(readings(), max_size=6), tones)
def test_a_stop_outlasts_everything_but_a_clear_invitation(later, tone):
    rapport = Rapport(asked_to_stop=True)
    for reading in later:
        heard = listen("", replace(reading, invite=min(reading.invite, 0.8)), tone, rapport)
        rapport = heard.rapport
        assert not heard.may_tease


@quick
@given(readings(), rapports, tones, readings(), readings())
def test_whatever_is_heard_can_be_stored_and_explained(reading, rapport, tone, reply, message):
    heard = listen("", reading, tone, rapport, reply, message)
    assert Rapport.model_validate_json(heard.rapport.model_dump_json()) == heard.rapport
    explained = heard.explained()
    assert type(explained).model_validate_json(explained.model_dump_json()) == explained
