"""From a dialogue to its scores, for each turn and as a whole."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from evaluation.dialogue import Dialogue, Exchange
from evaluation.metrics import emotion
from evaluation.metrics.consistency import Consistency
from evaluation.metrics.heads import Heads
from evaluation.metrics.style import style_matching
from persona.state.style import words
from reading import Reader, Reading

Scores = Mapping[str, float | None]
"""By metric. None where it could not be measured."""


@dataclass(frozen=True)
class Metric:
    title: str
    meaning: str
    digits: int = 2


METRICS = {
    "emotional_entropy": Metric(
        "Emotional entropy", "How mixed the reply's emotions are, from 0 to 4.8 bits."
    ),
    "emotion_matching": Metric(
        "Emotion matching", "Rank correlation of the message's emotions and the reply's, −1 to 1."
    ),
    "style_matching": Metric(
        "Style matching", "Likeness in the use of function words, 0 to 1. It rises with length."
    ),
    "agreeableness": Metric(
        "Agreeableness", "How cooperative and considerate the wording is, 0 to 1."
    ),
    "empathy": Metric("Empathy", "How much care the reply expresses, 0 to 1."),
    "persona_consistency": Metric(
        "Persona consistency",
        "Share of replies that contradict no fact of the character, such as its being an AI.",
    ),
    "persona_voice": Metric(
        "Persona voice", "Chance that a listener picks the character out from others, 0 to 1."
    ),
    "words": Metric("Words", "Length of a reply. A control: other metrics move with it.", 0),
}


@dataclass(frozen=True)
class Scored:
    dialogue: Dialogue
    turns: tuple[Scores, ...]
    whole: Scores
    """The mean over turns, except that style is matched on all of each side's words."""


class Scorer:
    def __init__(self, reader: Reader, heads: Heads, consistency: Consistency | None) -> None:
        self._reader = reader
        self._heads = heads
        self._consistency = consistency

    async def score(self, dialogue: Dialogue) -> Scored:
        turns = tuple([await self._turn(each, dialogue.character) for each in dialogue.exchanges])
        whole = {name: _mean([turn[name] for turn in turns]) for name in METRICS}
        pairs = zip(dialogue.exchanges, turns, strict=True)
        if matched := [each for each, turn in pairs if turn["style_matching"] is not None]:
            whole["style_matching"] = style_matching(
                "\n".join(each.message for each in matched),
                "\n".join(each.reply for each in matched),
            )
        return Scored(dialogue, turns, whole)

    async def _turn(self, exchange: Exchange, character: str | None) -> Scores:
        """The reader and the word classes are English, so another language gets only a length."""
        heard, said = await asyncio.to_thread(self._reader.read, [exchange.message, exchange.reply])
        scores: dict[str, float | None] = dict.fromkeys(METRICS)
        scores["words"] = len(words(exchange.reply))
        if not _in_english(said):
            return scores
        scores["emotional_entropy"] = emotion.entropy(emotion.emotions(said))
        scores["agreeableness"] = self._heads.agreeableness(said)
        scores["empathy"] = self._heads.empathy(said)
        if _in_english(heard):
            scores["emotion_matching"] = emotion.matching(*map(emotion.emotions, (heard, said)))
            scores["style_matching"] = style_matching(exchange.message, exchange.reply)
        if persona := self._consistency:
            scores["persona_consistency"] = await persona.holds(character, exchange, said)
            scores["persona_voice"] = await asyncio.to_thread(
                persona.voice, character, exchange.reply, said
            )
        return scores


def _in_english(reading: Reading) -> bool:
    return not reading.is_foreign


def _mean(values: Sequence[float | None]) -> float | None:
    measured = [value for value in values if value is not None]
    return fmean(measured) if measured else None
