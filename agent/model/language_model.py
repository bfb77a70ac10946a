"""What the agent asks of a model: a stream of text, or an object that fits a schema."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Self

from agent.errors import GarbledReply
from agent.exchange import Message, Usage
from agent.model import structured, tokens
from agent.model.backend import Backend, Piece
from agent.model.connection import Call, Connection
from agent.model.continuation import Continuation
from agent.model.reasoning import ReasoningFilter
from agent.model.relaying import relayed
from agent.model.structured import Answer, T
from agent.model.verbatim import Verbatim

_RETRY_TEMPERATURE = 0.4


class LanguageModel:
    """`name` is LangChain's `provider:model`.

    Without `context_tokens`, the back end's usual context is assumed. A call may take `timeout`
    seconds more than its length explains, and may stand still for as long.
    """

    def __init__(
        self,
        name: str,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        context_tokens: int | None = None,
        embedded: bool = False,
        timeout: float = 60,
    ) -> None:
        self._connection = Connection(name, base_url, api_key)
        self._backend = Backend(
            self._connection, context_tokens=context_tokens, embedded=embedded, timeout=timeout
        )
        self.name = name
        self.context_tokens = self._backend.context_tokens
        self.one_at_a_time = embedded
        """Whether an open stream keeps every other call waiting."""

    def count(self, text: str) -> int:
        """How many tokens the text may take. The estimate errs high."""
        return tokens.count(text)

    def stream(
        self,
        messages: Sequence[Message],
        *,
        usage: Usage,
        max_tokens: int,
        temperature: float,
        begun: str = "",
        resume: str = "",
    ) -> "Stream":
        """The reply, or what follows `begun`, which may be nothing.

        A back end that cannot continue its own message is asked to, in the words of `resume`.
        """
        if begun.strip():
            # A trailing space would be a token of its own, after which models write badly.
            messages = [*messages, Message("assistant", begun.rstrip(" "))]
            if resume and not self._backend.quirks.prefill:
                messages.append(Message("user", resume))
        return Stream(self._backend, Call(messages, max_tokens, temperature), usage, begun)

    async def structured(
        self,
        messages: Sequence[Message],
        schema: type[T],
        *,
        usage: Usage,
        max_tokens: int,
        temperature: float,
    ) -> Answer[T]:
        """The messages must describe the JSON wanted: not every server is held to the schema."""
        backend = self._backend
        wants_odds = bool(structured.choices(schema))
        call = Call(messages, max_tokens, temperature, structured.json_schema(schema), wants_odds)
        headroom = backend.quirks.reasons
        for _ in range(2):
            pieces = [piece async for piece in backend.generate(call, usage, headroom=headroom)]
            text = "".join(piece.text for piece in pieces)
            truncated = any(piece.truncated for piece in pieces)
            # A reply that opens with its object has no reasoning: a tag in it is a quotation.
            if not text.lstrip().startswith("{"):
                text = self._without_reasoning(text, truncated=truncated)
            if backend.quirks.obeys_control_tokens:
                text = tokens.restore(text)
            if (value := structured.find(text, schema)) is not None:
                return Answer(value, [token for piece in pieces for token in piece.logprobs])
            # The same call would bring the same reply.
            call = replace(call, temperature=max(temperature, _RETRY_TEMPERATURE))
            if truncated:
                call = replace(call, max_tokens=2 * max_tokens)
                headroom = headroom or not text.lstrip().startswith("{")
        raise GarbledReply(
            f"{backend.subject} twice failed to answer in the form asked for. "
            "Try again, or choose a more capable model with TACTFUL_MODEL."
        )

    def relay(self, request: Verbatim, *, usage: Usage) -> AsyncGenerator[Piece]:
        """The reply to a client's own request. Closing it hangs up."""
        return relayed(self._backend, request, usage)

    async def aclose(self) -> None:
        await self._connection.aclose()

    def _without_reasoning(self, text: str, *, truncated: bool) -> str:
        reasoning = ReasoningFilter(hold=True)
        shown = reasoning.feed(text)
        if truncated and reasoning.holding and self._backend.quirks.hides_opening_tag:
            return ""
        shown += reasoning.finish()
        if reasoning.reasoned:
            self._backend.learn(reasons=True, hides_opening_tag=reasoning.opening_tag_missing)
        return shown


class Stream:
    """A reply on its way. Leaving the `async with` block hangs up, which stops the model."""

    def __init__(self, backend: Backend, call: Call, usage: Usage, begun: str) -> None:
        self.truncated = False
        """Whether `max_tokens` ended the reply."""
        self._backend = backend
        self._call = call
        self._usage = usage
        self._texts = self._joined(begun)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._texts.aclose()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> str:
        return await anext(self._texts)

    async def _joined(self, begun: str) -> AsyncGenerator[str]:
        quirks = self._backend.quirks
        continuation = Continuation(begun, prefilled=quirks.prefill)
        spoke = bool(begun.strip())
        async with aclosing(self._answer()) as texts:
            async for text in texts:
                text = tokens.restore(text) if quirks.obeys_control_tokens else text
                if text := continuation.feed(text):
                    spoke = True
                    yield text
        if text := continuation.finish():
            yield text
        elif not spoke:
            raise GarbledReply(f"{self._backend.subject} gave an empty reply. Try again.")

    async def _answer(self) -> AsyncGenerator[str]:
        """The reply without its reasoning. If reasoning used up the tokens, ask again with more."""
        for headroom in (True,) if self._backend.quirks.reasons else (False, True):
            shown, spent = "", 0
            async with aclosing(self._attempt(headroom)) as texts:
                async for text in texts:
                    # A sum over pieces errs high, so the whole is counted only near the limit.
                    if headroom and (spent := spent + tokens.count(text)) > self._call.max_tokens:
                        spent = tokens.count(shown + text)
                    # The headroom was for reasoning, not for a longer reply.
                    if spent > self._call.max_tokens:
                        self.truncated = True
                        yield tokens.head(text, self._call.max_tokens - tokens.count(shown))
                        return
                    shown += text
                    yield text
            if shown.strip() or not self.truncated:
                return
        raise GarbledReply(
            f"{self._backend.subject} spent all its tokens on reasoning. "
            "Switch its reasoning off, or choose another model with TACTFUL_MODEL."
        )

    async def _attempt(self, headroom: bool) -> AsyncGenerator[str]:
        backend = self._backend
        hides_opening_tag = backend.quirks.hides_opening_tag
        reasoning = ReasoningFilter(hold=hides_opening_tag is not False)
        self.truncated = False
        async with aclosing(backend.generate(self._call, self._usage, headroom=headroom)) as pieces:
            async for piece in pieces:
                self.truncated |= piece.truncated
                yield reasoning.feed(piece.text)
        if self.truncated and reasoning.holding and (hides_opening_tag or not headroom):
            return  # This may be reasoning that had no room to close.
        rest = reasoning.finish()
        if reasoning.reasoned:
            backend.learn(reasons=True)
        if not reasoning.inside:
            backend.learn(hides_opening_tag=reasoning.opening_tag_missing)
        yield rest
