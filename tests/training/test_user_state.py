import numpy as np
import pytest

from persona.state.weights import apply
from training import traits
from training.user_state_moods import spells
from training.user_state_network import (
    NO_LABEL,
    Recipe,
    Streams,
    conversations,
    initial,
    loss,
    run,
    train,
)


@pytest.fixture
def draw():
    return np.random.default_rng(0)


def few_spells(draw, width):
    every = spells([draw.normal(size=(4, width)) for _ in range(5)], draw.normal(size=(4, width)))
    return Streams(every.views[:, :8], every.labels[:, :8], every.left[:, :8])


def test_a_message_is_labelled_with_the_next_ones_sentiment():
    chats = conversations([np.ones((3, 1)), np.ones((2, 1))], [[1, 2, 3], [4, 5]])
    assert chats.labels.T.tolist() == [[2, 3, NO_LABEL], [5, NO_LABEL, NO_LABEL]]


def test_the_slopes_are_those_of_the_loss(draw):
    recipe, moods = Recipe(units=3, mood=0.7, next_view=2), few_spells(draw, 4)
    chats = conversations([draw.normal(size=(n, 4)) for n in (5, 3)], [range(5), range(3)])
    at = {name: draw.normal(0, 0.5, each.shape) for name, each in initial(4, recipe).items()}
    _, slopes = loss(at, chats, moods, recipe)
    for name, matrix in at.items():
        nudge = draw.normal(0, 1e-6, matrix.shape)
        up, down = (loss(at | {name: matrix + n}, chats, moods, recipe)[0] for n in (nudge, -nudge))
        assert (up - down) / 2 == pytest.approx(np.sum(slopes[name] * nudge), rel=1e-5)


def test_training_learns_what_only_an_earlier_message_shows(draw):
    kinds = draw.integers(2, size=60)
    views = [np.vstack([[4 * kind - 2, 0], draw.normal(0, 0.1, (4, 2))]) for kind in kinds]
    chats = conversations(views, [[kind] * 5 for kind in kinds])
    found = train(chats, few_spells(draw, 2), Recipe(units=4, steps=40))
    assert apply(found["sentiment_head"], run(found, chats)[3]).argmax(1).tolist() == list(kinds)


def test_a_trait_is_shown_if_text_predicts_it_and_not_if_it_is_noise(draw):
    evidence, answers = draw.normal(size=(900, 30)), draw.normal(size=(900, 5))
    answers[:, 2] += evidence[:, 0]
    errors, shown = traits.verdicts(evidence * draw.uniform(0.1, 10, 30), answers)
    assert shown.tolist() == [0, 0, 1, 0, 0]
    assert errors[2] == pytest.approx([2, 1], rel=0.25)


def test_the_spread_between_people_is_told_from_the_noise_within_one(draw):
    people = [draw.normal(draw.normal(3, 1), 2, (draw.integers(4, 9), 1)) for _ in range(2000)]
    assert traits.spread(people)[0] == pytest.approx([3, 1, 4], rel=0.15)
