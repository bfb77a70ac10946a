"""Puts the reply together: the opening, the rest, and whatever it must not go out without."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace

from agent.assessing import Assessment
from agent.continuing import Continuer
from agent.draft import Draft
from agent.errors import ModelError
from agent.floors import Floors
from agent.model import tokens
from agent.portrayal import Portrayal
from agent.prompts import speaker as wording
from agent.proposing import Choice
from agent.readers import Readers
from agent.stops import until
from agent.subject import words

_WORDS_IN_A_QUOTE = 3
_WORDS_IN_ANY_QUOTE = 6


@dataclass
class Reply:
    choice: Choice
    assessment: Assessment | None
    floors: Floors
    portrayal: Portrayal
    readers: Readers
    max_tokens: int
    enough: int | None
    text: str = ""
    truncated: bool = False
    degraded: str | None = None

    async def pieces(self, stops: Sequence[str]) -> AsyncGenerator[str]:
        async with aclosing(until(stops, self._body())) as body:
            async for piece in body:
                self.text += piece
                yield piece
        if self.floors.heard.crisis:
            self.text += wording.HELP
            yield wording.HELP

    async def _body(self) -> AsyncGenerator[str]:
        if draft := self.choice.draft:
            yield draft.text
            async with aclosing(self._rest(draft)) as rest:
                async for piece in rest:
                    yield piece
            said = draft.text
        else:
            self.degraded = f"{self.choice.failure} This is a plain reply in its place."
            plain = await self._plainly()
            said = plain if self.floors.heard.crisis else tokens.head(plain, self.max_tokens)
            self.truncated = said != plain
            yield said
        if quote := self._missing_quote(said):
            yield wording.quoting(quote, self.floors.heard)

    async def _rest(self, draft: Draft) -> AsyncGenerator[str]:
        calls = replace(self.readers.calls, make_way=draft.pause)
        readers, portrayal = (
            replace(self.readers, calls=calls),
            replace(self.portrayal, calls=calls),
        )
        continuer = Continuer(
            draft, self.choice.opening, readers, self.floors, portrayal, self.enough
        )
        try:
            async with aclosing(continuer.rest()) as rest:
                async for piece in rest:
                    yield piece
        except ModelError as error:
            if not self.floors.heard.crisis:
                raise
            self.degraded = f"The reply ends early. {error}"
        self.truncated = draft.truncated
        self.degraded = self.degraded or continuer.gave_up

    async def _plainly(self) -> str:
        """The verdict and its reason. The reason was written in private, so it is read first."""
        opening = wording.plainly(self.floors.heard, self.assessment)
        reason = self.floors.verdict.reason if self.floors.verdict else ""
        said = f"{opening} {reason}".strip()
        readings = [await self.readers.encode(text) for text in (reason, said)]
        return opening if self.floors.sentence(*readings) else said

    def _missing_quote(self, text: str) -> str:
        """Criticism points at the words that it is about."""
        verdict = self.floors.verdict
        if not verdict or verdict.good or verdict.source in ("held", "reconsidered"):
            return ""
        if tokens.count(text + wording.quoting(verdict.quote, self.floors.heard)) > self.max_tokens:
            return ""
        said, quoted = _bare(text), _bare(verdict.quote)
        quotes_it = _share_a_run(said, quoted, min(_WORDS_IN_A_QUOTE, len(quoted)))
        quotes_other = _share_a_run(said, _bare(self.floors.heard.message), _WORDS_IN_ANY_QUOTE)
        return "" if quotes_it or quotes_other else verdict.quote


def _share_a_run(ours: list[str], theirs: list[str], size: int) -> bool:
    first, second = (
        {tuple(each[i : i + size]) for i in range(len(each) - size + 1)} for each in (ours, theirs)
    )
    return bool(first & second)


def _bare(text: str) -> list[str]:
    """Models mend a missing apostrophe as they quote."""
    return words(text.replace("'", "").replace("’", ""))
