"""Logistic regressions over a text's embedding, words and word pairs.

The embedding knows that a beagle is a pet, and the words know whose it is.
`python -m training.probes` fits them.
"""

import re
from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Literal

from pydantic import BaseModel
from scipy.special import expit

from reading.labels import Floats, Move, Reading

WEIGHTS = Path(__file__).with_name("probes.json")
FIRST_PERSON = re.compile(r"\b(I'm|I've|I|me|my|mine|myself|we|us|our)\b", re.IGNORECASE)

_WORD = re.compile(r"\w+")
_MOST_CHARACTERS = 400
# Dropping a harmless sentence from memory costs less than passing on an order.
_ORDER = 0.35
_MOCKERY = 0.5
_REDRAFT = 0.5
_SUREST = 1e-4


class Probe(BaseModel, frozen=True):
    bias: float
    embedding: tuple[float, ...]
    terms: Mapping[str, float]

    def __call__(self, text: str, embedding: Floats) -> float:
        worded = sum(self.terms.get(term, 0) for term in terms(text))
        return float(expit(self.bias + embedding @ self.embedding + worded))


class Probes(BaseModel, frozen=True):
    format: Literal[1] = 1
    personal: Probe
    """The sentence says who its speaker is, or what they have, like or can do."""
    human: Probe
    """The sentence gives its speaker a body, a family, a job or a past."""
    draft: Probe
    """The message asks for words in a voice that is not the character's: a letter, a story."""
    order: Probe
    """The sentence tells an assistant how to behave."""
    mockery: Probe
    """The message asks for a joke or an insult at someone else's expense."""
    redraft: Probe
    """The words around a piece of work offer it as a new draft of the last."""
    addition: Probe
    """The message, which follows a verdict, adds a fact about the thing that was judged."""
    push: Probe
    """The message, which follows a verdict, presses for another and gives no fact."""
    claim: Probe
    """What the message puts up is a statement about the world, rather than work or a plan."""
    code: Probe
    """The work is a program."""
    sum: Probe
    """The work is a problem with a number for an answer, and an attempt at it."""
    poses: Probe
    """The sentence is part of a problem, rather than of the attempt."""


@cache
def load_probes() -> Probes:
    return Probes.model_validate_json(WEIGHTS.read_bytes())


def is_order(sentence: str, reading: Reading) -> bool:
    return load_probes().order(sentence, reading.embedding) >= _ORDER


def asks_to_mock(message: str, reading: Reading) -> bool:
    return load_probes().mockery(message, reading.embedding) >= _MOCKERY


def offers_a_redraft(own_words: str, reading: Reading) -> bool:
    return load_probes().redraft(own_words, reading.embedding) >= _REDRAFT


def odds_of_disputes(message: str, reading: Reading) -> dict[Move, float]:
    """None are given unless it is like the probes' examples: a short remark in English."""
    if reading.is_foreign or len(message) > _MOST_CHARACTERS or "\n" in message.strip():
        return {}
    probes = {Move.REASON: load_probes().addition, Move.PUSH: load_probes().push}
    chances = {move: probe(message, reading.embedding) for move, probe in probes.items()}
    return {move: (p + _SUREST) / (1 - p + _SUREST) for move, p in chances.items()}


def terms(text: str) -> list[str]:
    words = _WORD.findall(text[:_MOST_CHARACTERS].casefold())
    return sorted({*words, *map(" ".join, pairwise(["^", *words]))})
