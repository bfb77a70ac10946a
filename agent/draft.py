"""One reply in the making, taken from the model a sentence at a time."""

from collections.abc import Collection, Sequence
from contextlib import AsyncExitStack

from agent import sentences
from agent.calls import Calls
from agent.exchange import Message
from agent.model import Stream
from agent.prompts.group import unlabelled
from agent.prompts.guidance import ECHO, RESUME, resume_without

_TEMPERATURE = 0.5
_REWRITE_TEMPERATURE = 0.9


class Draft:
    """A call that stays open between sentences, so the chosen opening simply carries on.

    After `pause` or `take_back`, the next sentence comes from a new call that starts from the
    text so far.
    """

    def __init__(
        self, calls: Calls, prompt: Sequence[Message], max_tokens: int, names: Collection[str] = ()
    ) -> None:
        self.text = ""
        """What has been taken."""
        self.truncated = False
        self._calls = calls
        self._prompt = prompt
        self._max_tokens = max_tokens
        self._names = names
        self._ahead = ""
        self._ended = False
        self._fault = ""
        self._stream: Stream | None = None
        self._open = AsyncExitStack()

    async def take(self) -> str:
        """The next sentence or line, with the space before it. Empty once the reply has ended."""
        while (end := sentences.end_of_first(self._ahead)) is None and not self._ended:
            await self._listen()
        piece = self._ahead[:end] if end else self._ahead.rstrip()
        self._ahead = self._ahead[end:] if end else ""
        self.text += piece
        return piece

    async def take_back(self, piece: str, fault: str) -> None:
        """Forget the piece just taken, and all that the model wrote after it."""
        await self.pause()
        self.text = self.text.removesuffix(piece)
        self._ahead, self._ended, self.truncated, self._fault = "", False, False, fault

    async def pause(self) -> None:
        """Hang up, which stops the model and frees it for another call."""
        self._stream = None
        await self._open.aclose()

    async def _listen(self) -> None:
        begun = self.text + self._ahead
        if self._stream is None:
            left = self._max_tokens - self._calls.model.count(begun)
            if left <= 0:
                self._ended = self.truncated = True
                return
            stream = self._calls.model.stream(
                self._prompt,
                usage=self._calls.usage,
                max_tokens=left,
                temperature=_REWRITE_TEMPERATURE if self._fault else _TEMPERATURE,
                begun=begun,
                resume=resume_without(self._fault) if self._fault else RESUME,
            )
            self._stream = await self._open.enter_async_context(stream)
        if (text := await anext(self._stream, None)) is None:
            self._ended, self.truncated = True, self._stream.truncated
        else:
            self._ahead, echoed, _ = (self._ahead + text).partition(ECHO)
            self._ended = bool(echoed)
            if self._names and not self.text:
                self._ahead = unlabelled(self._ahead, self._names)
