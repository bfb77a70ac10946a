"""One call to a model: its deadline, retries and cost, and what it shows about the server."""

import asyncio
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, nullcontext
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from langchain_core.messages import AIMessage
from langsmith import tracing_context

from agent.errors import AgentError, ModelError, ModelTimeout, TooLong
from agent.exchange import Usage
from agent.model import failures, quirks, tokens, verbatim
from agent.model.connection import Call, Connection
from agent.model.quirks import Quirks

_RUNAWAY_CHARACTERS_PER_TOKEN = 32
_SMALLEST_CUT_PROMPT = 1000


@dataclass(frozen=True)
class Piece:
    """Part of a reply, as the model wrote it."""

    text: str
    truncated: bool = False
    logprobs: Sequence[dict[str, Any]] = ()
    tool_calls: Sequence[verbatim.ToolCall] = ()


class Backend:
    def __init__(
        self,
        connection: Connection,
        *,
        context_tokens: int | None,
        embedded: bool,
        timeout: float,
    ) -> None:
        self._connection = connection
        self._embedded = embedded
        self._timeout = timeout
        # The embedded model takes one call at a time. Waiting here costs none of a call's deadline.
        self._queue = asyncio.Lock() if embedded else nullcontext()
        if embedded:
            self.quirks = quirks.EMBEDDED
            self.subject = "The embedded model"
        else:
            self.quirks = quirks.known(connection.provider, connection.model, connection.base_url)
            place = urlsplit(connection.base_url or "").netloc.rpartition("@")[2]
            self.subject = f"The model {connection.model} at {place or connection.provider}"
        self.context_tokens = context_tokens or self.quirks.context_tokens

    def learn(self, **changes: Any) -> None:
        self.quirks = replace(self.quirks, **changes)

    async def generate(self, call: Call, usage: Usage, *, headroom: bool) -> AsyncGenerator[Piece]:
        """With `headroom`, the model may spend tokens on reasoning beyond `call.max_tokens`."""
        prompt = "\n".join(message.content for message in call.messages)
        estimate = tokens.count(prompt)
        # The server is the judge of a client's own request, unless it would cut it in silence.
        if estimate > self.context_tokens and (not call.verbatim or self.quirks.cuts_prompts):
            raise TooLong(
                f"{self.subject} reads {self.context_tokens:,} tokens, and this needs about "
                f"{estimate:,}. {failures.CONTEXT_ADVICE}",
                param="messages",
            )
        if headroom:
            wanted = call.max_tokens + quirks.REASONING_HEADROOM
            room = min(wanted, self.context_tokens - estimate)
            call = replace(call, max_tokens=max(call.max_tokens, room))

        written, reported = "", Usage()
        try:
            async with self._queue, aclosing(self._in_time(call, estimate)) as chunks:
                async for chunk in chunks:
                    self._note_usage(chunk, reported)
                    piece = _piece(chunk)
                    written += piece.text + "".join(c.arguments for c in piece.tool_calls)
                    yield piece
                    if len(written) > call.max_tokens * _RUNAWAY_CHARACTERS_PER_TOKEN:
                        yield Piece("", truncated=True)
                        return
        finally:
            usage.prompt_tokens += reported.prompt_tokens or (estimate if written else 0)
            usage.completion_tokens += reported.completion_tokens or tokens.count(written)
        if self._was_cut(prompt, reported.prompt_tokens):
            raise TooLong(
                f"{self.subject} read only {reported.prompt_tokens:,} tokens of the prompt. Raise "
                "its context (for Ollama, OLLAMA_CONTEXT_LENGTH) to match TACTFUL_CONTEXT_TOKENS.",
                param="messages",
            )

    async def _in_time(self, call: Call, prompt_tokens: int) -> AsyncGenerator[AIMessage]:
        """Only time spent waiting for the model counts: a slow reader is not its fault."""
        allowed = (
            self._timeout
            + prompt_tokens / self.quirks.prompt_tokens_per_second
            + call.max_tokens / self.quirks.reply_tokens_per_second
        )
        waited, answering, speaking = 0.0, False, False
        async with aclosing(self._accepted(call)) as chunks:
            while True:
                stall = self._timeout + self.quirks.pause_seconds if speaking else allowed
                since = time.monotonic()
                try:
                    # An inherited LANGSMITH_TRACING would otherwise upload the conversation.
                    # LangChain looks at it only as a call begins.
                    with nullcontext() if answering else tracing_context(enabled=False):
                        async with asyncio.timeout(min(allowed - waited, stall)):
                            chunk = await anext(chunks, None)
                except TimeoutError:
                    stalled = stall < allowed - waited
                    what = "stood still for" if stalled else "did not finish in"
                    raise ModelTimeout(
                        f"{self.subject} {what} {stall if stalled else allowed:.0f} seconds. "
                        "Try again, or raise TACTFUL_MODEL_TIMEOUT."
                    ) from None
                if chunk is None:
                    return
                waited += time.monotonic() - since
                answering, speaking = True, speaking or bool(chunk.text or chunk.tool_calls)
                yield chunk

    async def _accepted(self, call: Call) -> AsyncGenerator[AIMessage]:
        """Send the call until the server takes it, giving up one refused parameter at a time."""
        changes: dict[str, Any] = {}
        tried: set[Quirks] = set()
        may_retry, midway = True, False
        while True:
            attempt = replace(self.quirks, **changes)
            tried.add(attempt)
            try:
                async with aclosing(self._connection.send(call, attempt)) as chunks:
                    async for chunk in chunks:
                        # Only a change that worked is kept: a refusal may name anything. And
                        # one client's mistake must not change what is sent for the others.
                        if not (midway or call.verbatim):
                            self.learn(**changes)
                        midway = True
                        yield chunk
                return
            except AgentError:
                raise
            except Exception as error:  # Every provider's package has exceptions of its own.
                refused = not midway and failures.is_refusal(error)
                pause = failures.pause_before_retry(error) if may_retry and not midway else None
                change = quirks.fallback(attempt, str(error), tried, verbatim=bool(call.verbatim))
                if refused and change:
                    changes |= change
                elif refused and call.verbatim:
                    raise failures.unsupported(self.subject, call.verbatim.needs) from error
                elif refused and call.schema and attempt.constraint:
                    changes["constraint"] = None
                elif pause is not None:
                    may_retry = False
                    await asyncio.sleep(pause)
                else:
                    raise failures.explain(
                        error, self.subject, embedded=self._embedded, midway=midway
                    ) from error

    def _note_usage(self, chunk: AIMessage, reported: Usage) -> None:
        if chunk.response_metadata.get("finish_reason") == "content_filter":
            raise ModelError(f"{self.subject} withheld its reply under its content filter.")
        if counts := chunk.usage_metadata:
            # Some servers repeat a running total in every chunk.
            reported.prompt_tokens = max(reported.prompt_tokens, counts["input_tokens"])
            reported.completion_tokens = max(reported.completion_tokens, counts["output_tokens"])
            if counts.get("output_token_details", {}).get("reasoning"):
                self.learn(reasons=True)

    def _was_cut(self, prompt: str, tokens_read: int) -> bool:
        """A word takes at least a token, and a cut prompt tends to fill a context of 2ⁿ exactly."""
        if not _SMALLEST_CUT_PROMPT <= tokens_read < self.context_tokens:
            return False
        filled = self.quirks.cuts_prompts and tokens_read.bit_count() == 1
        return filled or tokens_read < len(prompt.split())


def _piece(chunk: AIMessage) -> Piece:
    details = chunk.response_metadata
    ending = details.get("finish_reason") or details.get("stop_reason") or ""
    return Piece(
        # JSON can carry half a surrogate pair, which nothing downstream could encode.
        text=chunk.text.encode(errors="replace").decode(),
        truncated=ending.lower() in ("length", "max_tokens"),
        logprobs=(details.get("logprobs") or {}).get("content") or (),
        tool_calls=verbatim.tool_calls(chunk),
    )
