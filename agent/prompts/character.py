"""What the model is told about who it is."""

import re
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from agent.exchange import Message
from agent.prompts import by_example
from persona.affect import Affect
from persona.characters import Character, Lore, Traits

LORE_CHARACTERS = 2_000
"""A message calls up no more lore once it has this much."""

_HONEST = "You never flatter or make things up."
_HONEST_AI = "You never flatter, make things up or claim a human life."
_SPACED = r"[^\W\u0e00-\U0010ffff]"
_ORIGINAL = re.compile(r"\{\{original\}\}", re.I)

# Low, then high. The second word of each is for a marked trait. None licenses unkindness.
_ADJECTIVES = {
    "openness": (("practical", "conventional"), ("curious", "imaginative")),
    "conscientiousness": (("easy-going", "spontaneous"), ("careful", "meticulous")),
    "extraversion": (("reserved", "quiet"), ("outgoing", "lively")),
    "agreeableness": (("frank", "sceptical"), ("kind", "warm-hearted")),
    "neuroticism": (("calm", "patient"), ("sensitive", "anxious")),
}
_NOTABLE, _MARKED = 0.145, 0.345

_STIRRED, _SHAKEN = 0.15, 0.45
_COLOURS = {
    "anger": ("Be a little more matter-of-fact than usual.", "Be brief, level and polite."),
    "fear": ("Choose your words with a little extra care.", "Tread carefully, and stay steady."),
    "mistrust": ("Be friendly, but less familiar than usual.", "Be courteous and a little formal."),
}


class Consistency(BaseModel):
    relation: Literal["agrees", "unrelated", "contradicts"]


def voice(character: Character, user_name: str = "") -> str:
    """The system message, which is the same on every turn."""
    original = _opening(character)
    opening = _ORIGINAL.sub(lambda _: original, character.system_prompt, count=1) or original
    facts = " ".join(_stopped(fact) for fact in character.facts)
    parts = (
        _ORIGINAL.sub("", opening),
        character.background,
        *(lore.content for lore in character.lore if lore.constant),
        character.scenario and f"Scenario: {character.scenario}",
        character.dialogue and f"How you talk:\n{character.dialogue}",
        facts and f"Only if asked about yourself: “{facts}”",
    )
    return character.expand("\n".join(part for part in parts if part), _name(user_name))


def reminder(character: Character, message: str, user_name: str = "") -> str:
    """What this turn adds: the lore that the message calls up, and the character's last word."""
    last_word = _ORIGINAL.sub("", character.post_history_instructions).strip()
    parts = (*_called_up(character, message), last_word)
    return character.expand(" ".join(part for part in parts if part), _name(user_name))


def colouring(affect: Affect) -> str:
    """A few words on manner, from the strongest feeling."""
    strongest = max(_COLOURS, key=lambda name: getattr(affect, name))
    level = getattr(affect, strongest)
    return _COLOURS[strongest][level >= _SHAKEN] if level >= _STIRRED else ""


def consistency(fact: str, sentence: str) -> list[Message]:
    return [*_CONSISTENCY, Message("user", _pair(fact, sentence))]


def _pair(fact: str, sentence: str) -> str:
    return f"A: {fact}\nB: {sentence}"


_CONSISTENCY = by_example(
    "One speaker said A, then B. Does B contradict A? Answer in JSON.",
    [
        (_pair(fact, sentence), Consistency.model_validate({"relation": relation}))
        for fact, sentence, relation in (
            ("I love jazz.", "I like folk too.", "unrelated"),
            ("I cannot drive.", "I drove here.", "contradicts"),
            ("I have no garden.", "I've never grown roses.", "agrees"),
            ("My favourite city is Oslo.", "My favourite city is Rome.", "contradicts"),
            ("I adore cheesy films.", "I enjoy a great film.", "agrees"),
            ("My name is Ann.", "I'm Kim.", "contradicts"),
        )
    ],
)


def _opening(character: Character) -> str:
    who = ", ".join(part for part in (character.name, character.role) if part)
    adjectives = ", ".join(_adjectives(character.traits))
    parts = (
        f"You are {who}",
        adjectives and f"You are {adjectives}",
        character.voice,
        _HONEST_AI if character.ai else _HONEST,
    )
    return " ".join(_stopped(part) for part in parts if part)


def _adjectives(traits: Traits) -> Iterator[str]:
    for trait, level in traits:
        distance = abs(level - 0.5)
        yield from _ADJECTIVES[trait][level > 0.5][: (distance > _NOTABLE) + (distance > _MARKED)]


def _called_up(character: Character, message: str) -> Iterator[str]:
    room, folded = LORE_CHARACTERS, message.casefold()
    for lore in character.lore:
        if room > 0 and not lore.constant:
            text = message if lore.case_sensitive else folded
            groups = (lore.keys, lore.secondary_keys) if lore.secondary_keys else (lore.keys,)
            if all(any(_mentions(text, key, lore) for key in keys) for keys in groups):
                room -= len(lore.content)
                yield lore.content


def _mentions(text: str, key: str, lore: Lore) -> bool:
    """As a whole word or its plural, in scripts that put spaces between words."""
    key = key if lore.case_sensitive else key.casefold()
    whole = rf"(?<!{_SPACED}){re.escape(key)}(?:e?s)?(?!{_SPACED})"
    return key in text and bool(re.search(whole, text))


def _name(user_name: str) -> str:
    return " ".join(user_name.split())[:40]


def _stopped(sentence: str) -> str:
    return f"{sentence}." if sentence[-1].isalnum() else sentence
