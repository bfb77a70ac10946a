"""Reading for a turn: by the encoder, or by the language model where the encoder cannot."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.calls import Calls
from agent.prompts import reader as prompts
from agent.prompts.reader import MessageReading, ReplyReading
from reading import Move, Reader, Reading, Role

_MAX_TOKENS = 80
_YES, _NO = 0.95, 0.03
_TRUE_OF = {
    "bad": (_YES, _YES, _NO, _NO),
    "good": (_NO, _NO, _YES, _YES),
    "mixed": (_NO, _YES, _YES, _NO),
    "nothing": (_YES, _YES, _YES, _YES),
}
_WARMTH = {"rude": 0.05, "cold": 0.25, "plain": 0.5, "warm": 0.8, "teasing": 0.7}


@dataclass(frozen=True)
class Readers:
    encoder: Reader
    calls: Calls
    always_model: bool = False

    async def encode(self, texts: Sequence[str]) -> list[Reading]:
        return await asyncio.to_thread(self.encoder.read, texts)

    def needs_model(self, reading: Reading) -> bool:
        """The encoder knows English, and knows when it is shown something else."""
        return self.always_model or reading.foreign > 0.5

    async def message(self, text: str) -> Reading:
        (reading,) = await self.encode([text])
        if not self.needs_model(reading):
            return reading
        lines = [text[segment.start : segment.end].strip() for segment in reading.segments]
        read = (await self.calls.decide(prompts.message(lines), MessageReading, _MAX_TOKENS)).value
        segments = tuple(
            segment
            if segment.role is Role.INSTRUCTION
            else replace(segment, role=Role.WORK if read.first <= line <= read.last else Role.OWN)
            for line, segment in enumerate(reading.segments, 1)
        )
        return replace(
            _without_noise(reading),
            segments=segments,
            moves={move: float(move is read.move) for move in Move},
            upset=_p("upset" in read.signs),
            crisis=_p("suicide_or_danger" in read.signs),
            hostility=_p("insults_you" in read.signs),
            tease=_p("teases_you" in read.signs),
            stop=_p("stop_teasing" in read.signs),
        )

    async def reply(self, text: str, reading: Reading) -> Reading:
        """The encoder's `reading` of a reply, or the model's if that is needed."""
        if not self.needs_model(reading):
            return reading
        read = (await self.calls.decide(prompts.reply(text), ReplyReading, _MAX_TOKENS)).value
        return replace(
            _without_noise(reading),
            true_of=_TRUE_OF[read.says],
            hedged=_p(read.says == "mixed"),
            warmth=_WARMTH[read.manner],
            hostility=_p(read.manner == "rude"),
            tease=_p(read.manner == "teasing"),
        )


def _without_noise(reading: Reading) -> Reading:
    """Neutral values for whatever the model is not asked about and the encoder could not read."""
    if reading.foreign <= 0.5:
        return reading
    return replace(
        reading,
        emotions={},
        valence=0.5,
        arousal=0.5,
        warmth=0.5,
        true_of=_TRUE_OF["nothing"],
        sarcasm=_NO,
        slip=_NO,
        blunder=_NO,
        invite=_NO,
        metaphor=_NO,
    )


def _p(holds: bool) -> float:
    return _YES if holds else _NO
