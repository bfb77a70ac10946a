from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from persona.database import parse
from persona.state import Mood, StateModel, UserState
from persona.state.model import SENTIMENTS
from persona.state.weights import apply, shipped

DAY = 24 * 3600
SAD = ["I feel so sad today.", "My dog died and I miss him.", "I can't stop crying."]
QUESTION = "What's the capital of Peru?"
POEM = (
    "The light has gone, and I am left alone,\nI weep for all the days that will not come.\n"
    "My heart is broken, heavy as a stone,\nand grief has left my aching body numb."
)


@pytest.mark.parametrize(
    ("word", "messages"),
    [
        ("low", SAD),
        ("tense", ["I'm so nervous about my exam.", "I'm scared I'll fail.", "I'm so anxious."]),
        ("irritated", ["This is so annoying.", "I'm furious with them.", "I hate this!"]),
        ("cheerful", ["I got the job!!", "I'm so happy right now", "I'm so excited!"]),
        (None, [QUESTION, "How do I sort a list in Python?", "Thanks!"]),
        (None, ["Sorry to bother you, but could you help?", "Sorry, I meant Tuesday."]),
        (None, [f"What do you think of my poem?\n{POEM}", f"Here's one I found:\n{POEM}"] * 2),
    ],
)
def test_a_mood_shows_and_survives_a_question(model, after, word, messages):
    state = after(messages)
    assert model.mood(state, 0).word == word
    assert model.mood(after([QUESTION], state, 60), 60).word == word


def test_valence_and_arousal_follow_the_mood(model, after):
    low, glad = (model.mood(after(each), 0) for each in (SAD, ["I'm so happy and excited!"] * 3))
    assert low.valence < 0.3 < 0.7 < glad.valence
    assert low.arousal < 0.5 < glad.arousal


def test_a_mood_fades_with_time_and_the_next_message_does_not_revive_it(model, after):
    state = after(SAD * 10)
    moods = [model.mood(state, days * DAY) for days in (0, 0.5, 3, 30)]
    assert [each.word for each in moods] == ["low", "low", None, None]
    assert np.all(np.diff([each.strength for each in moods]) < 0)
    assert moods[-1].valence == pytest.approx(0.5)
    assert model.mood(after([QUESTION], state, 3 * DAY), 3 * DAY).word is None


def test_a_mood_gives_way_to_later_messages(model, after):
    assert model.mood(after(SAD * 10 + [QUESTION] * 15), 0).word is None


def test_old_messages_that_arrive_late_do_not_set_todays_mood(model, after):
    state = after(SAD, after([QUESTION], time=30 * DAY), time=0)
    assert state.time == 30 * DAY
    assert model.mood(state, 30 * DAY).word is None


def test_no_state_can_get_stuck():
    assert np.linalg.norm(shipped().recurrent, 2) < 1


def test_the_state_remembers_more_than_the_last_message(after):
    def next_sentiment(state):
        logits = apply(shipped().sentiment_head, np.array(state.vector))
        return dict(zip(SENTIMENTS, softmax(logits), strict=True))

    sad, glad = (
        next_sentiment(after([*each, QUESTION]))
        for each in (SAD, ["Haha, I love that!", "That's so much fun!", "I'm so happy!"])
    )
    assert sad["sad"] > glad["sad"]
    assert sad["happy"] < glad["happy"]


def test_a_state_stays_small_and_holds_no_text(after):
    state = after([*SAD, QUESTION] * 100, time=1_800_000_000.123456, big_five=True)
    stored = state.model_dump_json()
    assert len(stored) < 450
    assert "Peru" not in stored
    assert parse(UserState, stored) == state


def test_another_models_state_counts_as_blank(model, after):
    retrained = replace(shipped(), incoming=2 * shipped().incoming)
    for other in (StateModel("newer reader"), StateModel("reader", retrained)):
        assert other.name != model.name
        assert other.mood(after(SAD), 0) == Mood()
        assert after([QUESTION], after(SAD), model=other) == after([QUESTION], model=other)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.text(max_size=30), st.floats(-1e12, 1e12)), max_size=5))
def test_any_messages_in_any_order_give_a_valid_state(model, after, messages):
    state = model.blank()
    for text, time in messages:
        state = after([text], state, time, big_five=True)
    assert np.all(np.abs(state.vector) <= 1)
    assert state.time == max((time for _, time in messages), default=None)
    assert 0 <= model.mood(state, 0).strength <= 1
    assert len(model.traits(state)) == (8 if messages else 3)
