"""Chooses among candidate openings: floors first, then the utilities under a tone's weights."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import zip_longest

import numpy as np

from agent.explanation import Candidate, Tone, Utilities, Verdict
from agent.floors import Floors
from agent.portrayal import Portrayal
from agent.subject import words
from pragmatics import chat
from pragmatics.chat import Weights
from pragmatics.core import Array
from reading import Reader, Reading

TONES = {
    Tone.CANDID: Weights(informativity=1.0, social=0.3, presentational=0.2),
    Tone.BALANCED: Weights(informativity=1.0, social=2.0, presentational=0.5),
    Tone.GENTLE: Weights(informativity=0.3, social=4.0, presentational=0.5),
    Tone.PLAYFUL: Weights(informativity=1.0, social=2.0, presentational=0.5, teasing=1.5),
}

# Messages that a generic reply would answer as well as the real one.
_DISTRACTORS = (
    "Hi, how are you?",
    "Thanks, that helps.",
    "Can you help me with something?",
    "I have a question.",
    "I had a bad day.",
    "I have some good news!",
    "What do you think?",
    "Tell me something interesting.",
)
_FIT_SHARPNESS = 5.0
_COST_PER_CHARACTER = 0.001
_REPETITION_COST = 1.5
_MOOD_COST = 2.0
_STYLE_COST = 0.5
_CHARACTER_WEIGHT = 0.3
_FIT_WEIGHT = 0.3
_LOSSES = {
    "informativity": "is clearer",
    "social": "is warmer, or fits them better",
    "presentational": "comes across as more honest, kind and in character",
    "teasing": "is more playful",
    "cost": "is shorter, fresher or closer to their mood and style",
}


class Speaker:
    def __init__(self, encoder: Reader) -> None:
        self._distractors = [reading.embedding for reading in encoder.read(_DISTRACTORS)]

    def choose(
        self,
        texts: Sequence[str],
        readings: Sequence[Reading],
        floors: Floors,
        portrayal: Portrayal,
        said_before: Sequence[str] = (),
        out_of_character: Sequence[str | None] = (),
    ) -> tuple[Candidate, ...]:
        """The candidates in the order given. If none passes the floors, none is chosen."""
        heard = chat.impressions(meanings(readings))
        terms = chat.utilities(
            heard,
            self._informativity(heard, readings, floors),
            teases=[reading.tease for reading in readings],
            cost=_costs(texts, readings, floors, said_before),
        )
        character = _CHARACTER_WEIGHT * portrayal.in_character(texts, readings)
        fit = _FIT_WEIGHT * portrayal.for_them(readings)
        terms = replace(
            terms,
            social=terms.social + fit,
            presentational=terms.presentational + character,
            cost=terms.cost + _STYLE_COST * portrayal.style_distance(texts, readings),
        )
        weights = TONES[floors.heard.tone]
        columns = {
            **asdict(terms),
            "total": terms.total(weights),
            "character": character,
            "fit": fit,
        }
        rows = [
            Utilities(**{name: column[i] for name, column in columns.items()})
            for i in range(len(texts))
        ]
        p_good = np.exp(heard.state[:, 2:]).sum(-1)
        faults = [floors.opening(*each) for each in zip(texts, readings, p_good, strict=True)]
        faults = [floor or other for floor, other in zip_longest(faults, out_of_character)]
        passed = [i for i, fault in enumerate(faults) if not fault]
        best = max(passed, key=lambda i: rows[i].total, default=None)
        return tuple(
            Candidate(
                text=text,
                conveyed=heard.conveyed[i],
                utilities=rows[i],
                acceptable=not faults[i],
                chosen=i == best,
                rejected_because=faults[i]
                or (None if best in (i, None) else _outscored(rows[i], rows[best or 0], weights)),
            )
            for i, text in enumerate(texts)
        )

    def _informativity(
        self, heard: chat.Impressions, readings: Sequence[Reading], floors: Floors
    ) -> Array:
        if floors.verdict:
            return chat.about_state(heard, _to_convey(floors.verdict))
        message = floors.heard.reading
        messages = np.array([message.embedding, *self._distractors], dtype=np.float64)
        replies = np.array([reading.embedding for reading in readings], dtype=np.float64)
        return chat.about_message(_FIT_SHARPNESS * replies @ messages.T)


def _to_convey(verdict: Verdict) -> Array:
    """A confident speaker means one side. Their leftover doubt would reward a vague reply."""
    belief = np.array(verdict.distribution)
    if verdict.confident:
        belief *= (chat.STATES >= 2) == verdict.good
    return np.asarray(belief / belief.sum())


def meanings(readings: Sequence[Reading]) -> chat.Meanings:
    return chat.Meanings(
        true_of=np.array([reading.true_of for reading in readings]),
        warmth=np.array([reading.warmth for reading in readings]),
        valence=np.array([reading.valence for reading in readings]),
        arousal=np.array([reading.arousal for reading in readings]),
    )


def _costs(
    texts: Sequence[str], readings: Sequence[Reading], floors: Floors, said_before: Sequence[str]
) -> list[float]:
    """Length, repetition, and distance from the person's mood."""
    message = floors.heard.reading
    # Quoting work is welcome. Parroting a message is not, though it would single that message out.
    stale = _trigrams(" ".join([*said_before, "" if floors.verdict else floors.heard.message]))
    costs = []
    for text, reading in zip(texts, readings, strict=True):
        trigrams = _trigrams(text)
        repeated = len(trigrams & stale) / max(len(trigrams), 1)
        too_cheerful = max(reading.valence - 0.5, 0) * message.upset if not floors.verdict else 0
        too_excited = max(reading.arousal - message.arousal, 0)
        costs.append(
            _COST_PER_CHARACTER * len(text)
            + _REPETITION_COST * repeated
            + _MOOD_COST * (too_cheerful + too_excited**2)
        )
    return costs


def _trigrams(text: str) -> set[tuple[str, str, str]]:
    each = words(text)
    return set(zip(each, each[1:], each[2:], strict=False))


def _outscored(loser: Utilities, winner: Utilities, weights: Weights) -> str:
    gaps = {
        name: weight * (getattr(winner, name) - getattr(loser, name))
        for name, weight in {**asdict(weights), "cost": -1}.items()
    }
    widest = max(gaps, key=gaps.__getitem__)
    if gaps[widest] <= 0:
        return "It ties with the chosen reply, which came first."
    return f"The chosen reply {_LOSSES[widest]}."
