"""Polite hedges: what the politeness listener takes a verdict to mean, coming from this person."""

from collections.abc import Sequence

import numpy as np

from agent.listening.constants import FITTED, Constants, Weights
from pragmatics import chat, core
from pragmatics.core import Array
from reading import Move, Reading

_CORRECTED = 0.7
_CONFIRMED = 0.5
_HABIT = 0.08
_NEVER = 1e-3


def states(readings: Sequence[Reading], weights: Weights) -> Array:
    """L1(s | text), as probabilities: [text, state].

    The speaker it inverts is a product of two: one who reasons from the literal meaning, and one
    who words things as people are seen to.
    """

    def each(name: str) -> Array:
        return np.array([getattr(reading, name) for reading in readings])

    meanings = chat.Meanings(each("true_of"), each("warmth"), each("valence"), each("arousal"))
    informing, pleasing = (
        np.exp(chat.impressions(meanings, candour=weights[goal]).state)
        for goal in ("candour_informing", "candour_pleasing")
    )
    reasoned = informing + each("sparing")[:, None] * (pleasing - informing)
    speaker = weights["reasoning"] * core.log(reasoned)
    speaker += weights["usage"] * core.log(each("said_of") + _NEVER)
    return np.exp(core.pragmatic_listener(speaker))


def implied(readings: Sequence[Reading], weights: Weights = FITTED["implied"]) -> Array:
    """The state, 0 to 3, that a listener infers from each piece of feedback by a stranger."""
    return states(readings, weights) @ chat.STATES


def meant(reading: Reading, understatement: float, constants: Constants) -> Array:
    """What a hedge says of Tactful's answer, as probabilities.

    Someone who was pleased has less cause to pass comment, so the prior leans toward the bad
    states. Someone who understates means one state more than they seem to.
    """
    prior = constants["reaction"]["bad"] * (chat.STATES < 2)
    likelihood = core.log(states([reading], constants["implied"])[0])
    terrible, bad, good, amazing = heard = np.exp(core.pragmatic_listener(likelihood, prior))
    raised = np.array([0.0, terrible, bad, good + amazing])
    return np.asarray((1 - understatement) * heard + understatement * raised)


def criticises(reading: Reading) -> bool:
    """Whether the words rule out that the answer was good."""
    return max(reading.true_of[2:]) < 0.5 < max(reading.true_of[:2])


def praises(reading: Reading) -> bool:
    return max(reading.true_of[:2]) < 0.5 < max(reading.true_of[2:])


def hedges(reading: Reading) -> bool:
    """Whether it is a reaction that judges, yet is true of a bad answer and of a good one."""
    terrible, bad, good, amazing = reading.true_of
    return reading.move is Move.FEEDBACK and min(terrible, amazing) < 0.5 < min(bad, good)


def learn(understatement: float, reading: Reading, last_message: Reading | None) -> float:
    """What follows a hedge shows best what it meant. Failing that, habit counts a little.

    Praise that follows a hedge may be for Tactful's second try, so it counts only when it also
    says that Tactful misheard.
    """
    if last_message and hedges(last_message):
        if praises(reading) and reading.slip > 0.5:
            return understatement + _CORRECTED * (1 - understatement)
        if criticises(reading) or hedges(reading):
            return understatement * (1 - _CONFIRMED)
    if hedges(reading):
        return understatement + _HABIT * (1 - understatement)
    if reading.move is Move.FEEDBACK and (praises(reading) or criticises(reading)):
        return understatement * (1 - _HABIT / 2)
    return understatement
