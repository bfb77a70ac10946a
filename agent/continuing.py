"""The rest of the reply. Each sentence is read before it goes out, and rewritten if it must be."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, field

from agent import sentences
from agent.draft import Draft
from agent.floors import Floors
from agent.portrayal import Portrayal
from agent.readers import Readers
from agent.subject import words

_REWRITES = 2
_WORDS_IN_A_LOOP = 8
# When reading costs a model call, it is given a few sentences at once.
_MODEL_READS_CHARACTERS = 400


@dataclass
class Continuer:
    draft: Draft
    opening: str
    """In English."""
    readers: Readers
    floors: Floors
    portrayal: Portrayal
    enough: int | None
    gave_up: str | None = None
    """Why the reply was ended early, if it was."""
    _said: set[tuple[str, ...]] = field(default_factory=set)

    async def rest(self) -> AsyncGenerator[str]:
        draft = self.draft
        by_model = self.readers.model_labels or self.opening != draft.text
        self._said.update(tuple(words(sentence)) for sentence in sentences.split(draft.text))
        fences, rewrites = sentences.fences(draft.text), 0
        while not self._has_said_enough(fences) and (piece := await draft.take()):
            fault = None
            if not (fences % 2 or sentences.fences(piece)) and words(piece):
                piece = await self._with_more(piece) if by_model else piece
                fault = await self._fault(piece, by_model)
            if fault is None:
                fences, rewrites = fences + sentences.fences(piece), 0
                yield piece
                continue
            await draft.take_back(piece, fault)
            self.readers.calls.notes.append(f"Withheld “{piece.strip()}” {fault}")
            if (rewrites := rewrites + 1) > _REWRITES:
                self.gave_up = f"The reply ends early: its next sentence kept failing. {fault}"
                return

    def _has_said_enough(self, fences: int) -> bool:
        text = self.draft.text
        midway = fences % 2 or text.endswith(":")
        return self.enough is not None and len(text) > self.enough and not midway

    async def _with_more(self, piece: str) -> str:
        while len(piece) < _MODEL_READS_CHARACTERS and not sentences.fences(piece):
            if not (more := await self.draft.take()):
                break
            piece += more
        return piece

    async def _fault(self, piece: str, by_model: bool) -> str | None:
        """The sentence is read after the opening rather than the whole reply, to stay linear."""
        each = tuple(words(piece))
        if self.floors.verdict and len(each) >= _WORDS_IN_A_LOOP and each in self._said:
            return "It repeats an earlier sentence."
        self._said.add(each)
        alone = await self.readers.encode(piece.strip())
        if by_model:
            piece = await self.readers.english(piece, alone)
            alone = await self.readers.reply(piece)
        elif alone.is_foreign:
            return None  # The encoder would only be guessing about an example in another language.
        whole = await self.readers.reply(self.opening + piece) if self.floors.verdict else alone
        return self.floors.sentence(alone, whole) or await self.portrayal.fault(piece, alone)
