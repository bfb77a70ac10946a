"""The reply to a client's own request: all of it but the model's reasoning."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import replace

from agent.exchange import Message, Usage
from agent.model import spelling
from agent.model.backend import Backend, Piece
from agent.model.connection import Call
from agent.model.reasoning import ReasoningFilter
from agent.model.verbatim import Verbatim, text_of

USUAL_REPLY_TOKENS = 4096
"""What the deadline allows for when the client sets no limit."""


async def relayed(backend: Backend, request: Verbatim, usage: Usage) -> AsyncGenerator[Piece]:
    budget = min(request.max_tokens or USUAL_REPLY_TOKENS, backend.context_tokens)
    sent = request
    if backend.quirks.bare_template:
        sent = await asyncio.to_thread(spelling.spelled_out, replace(request, max_tokens=budget))
    words = [Message("user", text_of(message)) for message in sent.messages]
    call = Call(words, budget, request.parameters.get("temperature", 1), verbatim=sent)
    pieces = _without_reasoning(backend, backend.generate(call, usage, headroom=False))
    if "grammar" in sent.parameters:
        pieces = _read_back(pieces, request)
    async with aclosing(pieces):
        async for piece in pieces:
            yield piece


async def _without_reasoning(
    backend: Backend, pieces: AsyncGenerator[Piece]
) -> AsyncGenerator[Piece]:
    hides_opening_tag = backend.quirks.hides_opening_tag
    reasoning = ReasoningFilter(hold=hides_opening_tag is not False)
    opening, truncated = "", False
    async with aclosing(pieces):
        async for piece in pieces:
            opening = opening or piece.text.lstrip()[:1]
            truncated |= piece.truncated
            # A reply that opens with its object has no reasoning: a tag in it is a quotation.
            yield piece if opening == "{" else replace(piece, text=reasoning.feed(piece.text))
    if opening in ("", "{") or (truncated and reasoning.holding and hides_opening_tag):
        return
    rest = reasoning.finish()
    if hides_opening_tag is None and not (truncated or reasoning.inside):
        backend.learn(hides_opening_tag=reasoning.opening_tag_missing)
    yield Piece(rest)


async def _read_back(pieces: AsyncGenerator[Piece], request: Verbatim) -> AsyncGenerator[Piece]:
    """Words stream. What may be a call is held until it is known to be one or not."""
    text, truncated, holding = "", False, False
    may_call = spelling.may_call(request)
    async with aclosing(pieces):
        async for piece in pieces:
            text += piece.text
            truncated |= piece.truncated
            holding = may_call and text.startswith("{")
            yield replace(piece, text="") if holding else piece
    calls = spelling.calls_in(text, request)
    if not (calls or truncated or "stop" in request.parameters):
        spelling.check_answer(text, request)
    if holding:
        yield Piece("" if calls else text, tool_calls=calls)
