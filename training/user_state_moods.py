"""Simulated spells of mood, made of real and model-written messages.

Topical-Chat is small talk between strangers, in which nobody stays sad, and no set at hand labels
the moods of people talking to an assistant. So how long a mood lasts is assumed here, not measured.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from persona.state.mood import MOODS
from persona.state.weights import Array
from reading import Move, Reading
from training.public import PublicData
from training.traits import style_examples
from training.user_state_network import Streams
from training.user_state_texts import lines_of
from training.written import written

EMOTIONS = {
    None: {"neutral", "curiosity", "gratitude", "approval", "remorse", "caring"},
    "low": {"sadness", "grief", "disappointment"},
    "tense": {"fear", "nervousness"},
    "irritated": {"anger", "annoyance"},
    "cheerful": {"joy", "excitement", "pride", "relief"},
}
_UNHAPPY = ("low", "tense", "irritated")
_COMMENTS = 200
_REPEATS = 5
_PLAIN_MESSAGES = 1200

_SPELLS, _LENGTH = 1200, 20
_AT_REST = np.array([0.8, 0.05, 0.05, 0.05, 0.05])
_LASTS = 0.92
_SHOWS = 0.5
_STRAYS = 0.06
_SILENCES = 0.05
_ON_A_THEME = 0.15


@dataclass(frozen=True)
class MoodTexts:
    labelled: list[list[str]]
    """For each of `MOODS`."""
    upset: list[str]
    """Unhappy in a way that no label names."""
    calm: list[str]
    """They only sound like a mood."""

    @property
    def every(self) -> list[str]:
        return [text for pool in (*self.labelled, self.upset, self.calm) for text in pool]

    def pools(self, readings: Mapping[str, Reading]) -> list[list[str]]:
        """An upset message joins a mood if the reader finds far more of that one than another."""
        pools = [list(each) for each in self.labelled]
        for text in self.upset:
            found = readings[text].emotions
            scores = {mood: max(found[name] for name in EMOTIONS[mood]) for mood in _UNHAPPY}
            *_, second, first = sorted(scores, key=scores.__getitem__)
            if scores[first] > 3 * scores[second]:
                pools[MOODS.index(first)].append(text)
        return pools


def mood_texts(data: PublicData) -> MoodTexts:
    examples: dict[str | None, list[str]] = {}
    for line in lines_of("user_state_examples.txt"):
        if line.startswith("["):
            section = examples.setdefault(line.strip("[]"), [])
        else:
            section.append(line)
    comments = data.rows("goemotions/train")
    labelled = [
        [row["text"] for row in comments if set(row["labels"]) <= EMOTIONS[mood]][:_COMMENTS]
        + _REPEATS * examples.get(mood, [])
        for mood in MOODS
    ]
    messages = [each for each in written("train") if each.move and not each.has("foreign")]
    plain = [
        each.text
        for each in messages
        if each.move not in (Move.FEELING, Move.PUSH)
        and not each.has("upset", "hostility", "crisis")
    ]
    labelled[0] += plain[:: max(len(plain) // _PLAIN_MESSAGES, 1)] + style_examples()[0]
    return MoodTexts(labelled, [e.text for e in messages if e.has("upset")], examples["calm"])


def spells(pools: list[Array], calm: Array) -> Streams:
    """A mood comes, shows in some of the messages, and goes. A silence may end it.

    Some writers keep to the `calm` messages, which only sound like a mood. Were those merely
    scattered, a run of them would add up to one.
    """
    draw = np.random.default_rng(0)
    shape = (_LENGTH, _SPELLS)
    left = np.where(draw.random(shape) < _SILENCES, draw.random(shape), 1.0)
    moods = draw.choice(len(MOODS), shape, p=_AT_REST)
    for turn in range(1, _LENGTH):
        lasts = draw.random(_SPELLS) < _LASTS * left[turn]
        moods[turn, lasts] = moods[turn - 1, lasts]
    shown = moods * (draw.random(shape) < _SHOWS)
    shown = np.where(draw.random(shape) < _STRAYS, draw.integers(1, len(MOODS), shape), shown)
    views = np.empty((*shape, pools[0].shape[1]))
    for mood, pool in enumerate(pools):
        views[shown == mood] = draw.choice(pool, np.sum(shown == mood))
    themed = (shown == 0) & (draw.random(_SPELLS) < _ON_A_THEME)
    views[themed] = draw.choice(calm, themed.sum())
    return Streams(views, moods, left)
