"""The rest of the reply. Each sentence is read before it goes out, and rewritten if it must be."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass

from agent import sentences
from agent.draft import Draft
from agent.floors import Floors
from agent.readers import Readers
from agent.subject import words

_REWRITES = 2
_WORDS_IN_A_LOOP = 8
# A model's reading costs a call, so it is given a few sentences at once.
_MODEL_READS_CHARACTERS = 400


@dataclass
class Continuer:
    draft: Draft
    readers: Readers
    floors: Floors
    gave_up: str | None = None
    """Why the reply was ended early, if it was."""

    async def rest(self) -> AsyncGenerator[str]:
        draft, opening = self.draft, self.draft.text
        (first,) = await self.readers.encode([opening])
        by_model = self.readers.needs_model(first)
        fences = sentences.fences(opening)
        said = {tuple(words(sentence)) for sentence in sentences.split(opening)}
        rewrites = 0
        while piece := await self._next(by_model):
            each = tuple(words(piece))
            in_code = not by_model and (fences % 2 or sentences.fences(piece))
            if in_code or not each:
                fault = None
            elif len(each) >= _WORDS_IN_A_LOOP and each in said:
                fault = "It repeats an earlier sentence."
            else:
                fault = await self._fault(opening, piece, by_model)
            if fault is None:
                fences += sentences.fences(piece)
                said.add(each)
                rewrites = 0
                yield piece
                continue
            await draft.take_back(piece, fault)
            self.readers.calls.notes.append(f"Withheld “{piece.strip()}” {fault}")
            if (rewrites := rewrites + 1) > _REWRITES:
                self.gave_up = (
                    f"The reply ends early: the model's next sentence kept failing. {fault}"
                )
                return

    async def _next(self, by_model: bool) -> str:
        piece = await self.draft.take()
        while (
            by_model and len(piece) < _MODEL_READS_CHARACTERS and (more := await self.draft.take())
        ):
            piece += more
        return piece

    async def _fault(self, opening: str, piece: str, by_model: bool) -> str | None:
        """The sentence is read after the opening rather than the whole reply, to stay linear."""
        texts = [piece.strip(), opening + piece] if self.floors.verdict else [piece.strip()]
        if not by_model:
            readings = await self.readers.encode(texts)
            # The encoder would only be guessing about an example in another language.
            if readings[0].foreign > 0.5:
                return None
            return self.floors.sentence(readings[0], readings[-1])
        if self.readers.calls.model.one_at_a_time:
            await self.draft.pause()
        reading = await self.readers.reply(texts[-1], *await self.readers.encode(texts[-1:]))
        return self.floors.sentence(reading, reading)
