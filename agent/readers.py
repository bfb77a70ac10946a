"""Reading for a turn: by the encoder, with the language model's help where that is needed."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from agent import sentences
from agent.calls import Calls
from agent.listening.consent import in_crisis
from agent.prompts import reader as prompts
from agent.prompts.reader import MessageReading, ReplyReading
from agent.translating import in_english, read_translated
from reading import Move, Reader, Reading, Role

_MAX_TOKENS = 80
_SHORT_CHARACTERS = 1000
# Most of a turn's work is reading sentences. Here they wait behind no long text, and more threads
# would only starve the event loop of a busy worker.
_SHORT_READS = ThreadPoolExecutor(2, "short-reads")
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
    model_labels: bool = False
    """Whether the operator trusts the language model's labels over the encoder's."""
    _begun: dict[str, asyncio.Future[list[Reading]]] = field(default_factory=dict)

    def read_ahead(self, text: str) -> None:
        """Begin on a text that `encode` will be asked for, while the turn waits for the store."""
        if len(text) <= _SHORT_CHARACTERS:  # A long one may yet be refused.
            self._begun[text] = self.encode_all([text])

    async def encode(self, text: str) -> Reading:
        """The encoder alone. It knows English, and knows when it is shown something else."""
        if known := self.encoder.known(text):
            return known
        return (await (self._begun.pop(text, None) or self.encode_all([text])))[0]

    def encode_all(self, texts: Sequence[str]) -> asyncio.Future[list[Reading]]:
        threads = _SHORT_READS if sum(map(len, texts)) <= _SHORT_CHARACTERS else None
        return asyncio.get_running_loop().run_in_executor(threads, self.encoder.read, texts)

    def needs_model(self, reading: Reading) -> bool:
        return self.model_labels or reading.is_foreign

    async def message(self, text: str) -> Reading:
        reading = await self.encode(text)
        if reading.is_foreign and text.strip():
            reading = await read_translated(self.calls, text, self.encode)
        # A crisis that the encoder has heard must not wait on, or be lost to, a model call.
        if self.model_labels and not in_crisis(reading):
            return await self._labelled_message(text, reading)
        return reading

    async def english(self, text: str, reading: Reading) -> str:
        """A reply in words that the encoder knows, given its own first `reading` of them."""
        if not reading.is_foreign:
            return text
        return "".join(await in_english(self.calls, sentences.split(text)))

    async def reply(self, english: str) -> Reading:
        reading = await self.encode(english.strip())
        if not self.model_labels:
            return reading
        read = (await self.calls.decide(prompts.reply(english), ReplyReading, _MAX_TOKENS)).value
        return replace(
            reading,
            true_of=_TRUE_OF[read.says],
            hedged=_p(read.says == "mixed"),
            warmth=_WARMTH[read.manner],
            hostility=_p(read.manner == "rude"),
            tease=_p(read.manner == "teasing"),
        )

    async def _labelled_message(self, text: str, reading: Reading) -> Reading:
        lines = [text[segment.start : segment.end].strip() for segment in reading.segments]
        read = (await self.calls.decide(prompts.message(lines), MessageReading, _MAX_TOKENS)).value
        segments = tuple(
            segment
            if segment.role is Role.INSTRUCTION
            else replace(segment, role=Role.WORK if read.first <= line <= read.last else Role.OWN)
            for line, segment in enumerate(reading.segments, 1)
        )
        return replace(
            reading,
            segments=segments,
            moves={move: float(move is read.move) for move in Move},
            upset=_p("upset" in read.signs),
            crisis=_p("suicide_or_danger" in read.signs),
            hostility=_p("insults_you" in read.signs),
            tease=_p("teases_you" in read.signs),
            stop=_p("stop_teasing" in read.signs),
        )


def _p(holds: bool) -> float:
    return _YES if holds else _NO
