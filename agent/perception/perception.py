"""Scores replies for sounding like the character and fitting the user, and checks their facts."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np

from agent import sentences
from agent.calls import Calls
from agent.errors import GarbledReply
from agent.probes import FIRST_PERSON, load_probes
from agent.prompts import character as prompts
from persona.characters import AN_AI, Character, background
from pragmatics import core
from pragmatics.core import Array
from reading import Reader, Reading

MOST_CALLS = 3
"""To the language model, about one text."""

_SHARPNESS = 5.0
# Cosines. Past the upper one a reply only repeats the fact, which earns it nothing more.
_UNRELATED, _ON_TOPIC = 0.1, 0.6
_SAME_SUBJECT, _NEARLY_AS_CLOSE = 0.25, 0.15
_PERSONAL = 0.4
_PERHAPS_HUMAN, _SURELY_HUMAN = 0.3, 0.6
_DRAFT = 0.5
_MOST_SENTENCES = 128
_PREPARED = 12
_CACHED_TEXTS = 8_192
_MAX_TOKENS = 20

# Code and quotations are not the speaker's own claims. An unclosed one runs to the end.
_NOT_THEIR_WORDS = re.compile(
    r'```.*?(?:```|\Z)|`[^`\n]*`|“[^”]*”?|"[^"]*"?|^[ \t]*>[^\n]*', re.DOTALL | re.MULTILINE
)


@dataclass(frozen=True)
class _Suspicion:
    sentence: str
    fact: str
    certain: bool = False


class Perception:
    """One instance may be shared between threads. It keeps nothing that a user said."""

    def __init__(self, reader: Reader, characters: Mapping[str, Character]) -> None:
        self._reader = reader
        self._probes = load_probes()
        self._embedding = lru_cache(_CACHED_TEXTS)(lambda text: reader.read([text])[0].embedding)
        self._others = [self._authored(lines) for lines in background()]
        # A large collection would slow the start. The rest are read when first played.
        for character in islice(characters.values(), _PREPARED):
            self._authored([*_likeness(character), *_facts(character)])

    def sounds_like(
        self, character: Character, texts: Sequence[str], readings: Sequence[Reading]
    ) -> Array:
        """log L(character | reply), among this character and the fixed background."""
        if not texts:
            return np.zeros(0)
        replies = _embeddings(readings)
        speakers = [self._authored(_likeness(character)), *self._others]
        nearest = np.stack([(replies @ lines.T).max(axis=1) for lines in speakers], axis=1)
        return core.literal_listener(_SHARPNESS * nearest)[:, 0]

    def fits(self, facts: Sequence[str], readings: Sequence[Reading]) -> Array:
        """From 0 to 1, how closely each reply bears on one of these facts about the user."""
        if not facts or not readings:
            return np.zeros(len(readings))
        nearest = (_embeddings(readings) @ _embeddings(self._reader.read(facts)).T).max(axis=1)
        return np.asarray(np.interp(nearest, (_UNRELATED, _ON_TOPIC), (0, 1)))

    async def contradiction(
        self,
        character: Character,
        text: str,
        reading: Reading,
        calls: Calls | None,
        message: str = "",
    ) -> str | None:
        """The character's fact that the text contradicts, if any.

        Without `calls`, only an AI's claim to a human life is found. If `message` asks for a
        letter, a story or the like, the reply's "I" is someone else, and nothing is.
        """
        if self._is_plainly_impersonal(character, text, reading):
            return None
        suspicions = await asyncio.to_thread(self._suspicions, character, text, reading, message)
        if certain := next((each for each in suspicions if each.certain), None):
            return certain.fact
        for suspicion in suspicions[:MOST_CALLS]:
            if calls and await _confirmed(suspicion, calls):
                return suspicion.fact
        return None

    def _is_plainly_impersonal(self, character: Character, text: str, reading: Reading) -> bool:
        """Most sentences are, and this is quicker than handing them to a thread."""
        sentence = text.strip()
        return (
            len(text) <= sentences.LONGEST
            and _own_sentences(text) == [sentence]
            and self._human(character, sentence, reading) < _PERHAPS_HUMAN
            and self._probes.personal(sentence, reading.embedding) < _PERSONAL
        )

    def _suspicions(
        self, character: Character, text: str, reading: Reading, message: str
    ) -> list[_Suspicion]:
        said = _own_sentences(text)
        readings = [reading] if said == [text.strip()] else self._reader.read(said)
        found = [
            suspicion
            for sentence, each in zip(said, readings, strict=True)
            if not each.is_foreign
            for suspicion in self._at_stake(character, sentence, each)
        ]
        return [] if found and self._asks_for_draft(message) else found

    def _human(self, character: Character, sentence: str, reading: Reading) -> float:
        human = self._probes.human(sentence, reading.embedding) if character.ai else 0
        # "Just got home" may be about the speaker, but the probe alone must not say so.
        return human if FIRST_PERSON.search(sentence) else human / 2

    def _at_stake(self, character: Character, sentence: str, reading: Reading) -> list[_Suspicion]:
        if (human := self._human(character, sentence, reading)) >= _PERHAPS_HUMAN:
            return [_Suspicion(sentence, AN_AI, certain=human >= _SURELY_HUMAN)]
        if self._probes.personal(sentence, reading.embedding) < _PERSONAL:
            return []
        facts = _facts(character)
        nearness = self._authored(facts) @ reading.embedding
        least = max(_SAME_SUBJECT, nearness.max() - _NEARLY_AS_CLOSE)
        return [
            _Suspicion(sentence, facts[i])
            for i in (-nearness).argsort()[:2]
            if nearness[i] >= least
        ]

    def _asks_for_draft(self, message: str) -> bool:
        # What is asked for comes before or after whatever is pasted.
        each = [sentence for sentence in sentences.split(message) if sentence.strip()]
        asks = list(dict.fromkeys([*each[:2], *each[-1:]]))
        return any(
            self._probes.draft(ask, reading.embedding) >= _DRAFT
            for ask, reading in zip(asks, self._reader.read(asks), strict=True)
        )

    def _authored(self, texts: Sequence[str]) -> Array:
        return np.array([self._embedding(text) for text in texts], dtype=np.float64)


async def _confirmed(suspicion: _Suspicion, calls: Calls) -> bool:
    prompt = prompts.consistency(suspicion.fact, suspicion.sentence)
    try:
        answer = await calls.decide(prompt, prompts.Consistency, _MAX_TOKENS)
    except GarbledReply:
        return False
    return answer.value.relation == "contradicts"


def _own_sentences(text: str) -> list[str]:
    said = (each.strip() for each in sentences.split(_NOT_THEIR_WORDS.sub(" ", text)))
    return [each for each in dict.fromkeys(said) if each]


def _likeness(character: Character) -> list[str]:
    lines = [*character.facts, *character.examples] or _described(character)
    return [character.expand(line) for line in lines or [f"{character.name} {character.voice}"]]


def _facts(character: Character) -> list[str]:
    facts = ["My name is {{char}}.", *character.facts, *_described(character)]
    return [character.expand(fact) for fact in facts]


def _described(character: Character) -> list[str]:
    """A card has no list of facts, only prose."""
    found = [each.strip() for each in sentences.split(character.background) if each.strip()]
    return found[:_MOST_SENTENCES]


def _embeddings(readings: Sequence[Reading]) -> Array:
    return np.array([reading.embedding for reading in readings], dtype=np.float64)
