"""Turns, in the form that the page shows them."""

import asyncio
import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from agent.exchange import Done, Event, PastTurn, Progress, Request, Text
from server.completions import StreamedCompletion, Turn
from server.errors import ApiError
from server.web import markdown

_MODEL_FAILURES = {
    "model_error": "The language model failed. The server's log says why.",
    "model_timeout": "The language model took too long to answer.",
    "model_busy": "The language model is busy. Give it a moment.",
}


def shown(turn: PastTurn) -> dict[str, Any]:
    explanation = turn.explanation.model_dump(mode="json") if turn.explanation else None
    if explanation and turn.explanation and (verdict := turn.explanation.verdict):
        explanation["verdict"] |= {"state": verdict.state, "confident": verdict.confident}
    return {
        "message": turn.message,
        "reply": turn.reply,
        "html": markdown.render(turn.reply),
        "character": turn.character,
        "explanation": explanation,
    }


class ReplyStream(StreamedCompletion):
    """The API's stream, with its keep-alives and its stop on hang-up, carrying the page's events.

    Each event has one field: `step`, `html` (the whole reply so far), `text` (to add to it),
    and at the end `done` or `error`.
    """

    def __init__(self, events: AsyncGenerator[Event], request: Request, *, discreet: bool) -> None:
        super().__init__(Turn(events, request.character, [], None), include_usage=False)
        self._request = request
        self._discreet = discreet

    async def _answer(self) -> None:
        reply = markdown.Growing()
        keeping_alive = asyncio.create_task(self._keep_alive())
        try:
            async with aclosing(self._turn.events) as events:
                async for event in events:
                    match event:
                        case Progress(step):
                            await self._send(_event({"step": step}))
                        case Text(text):
                            await self._send(_event(await asyncio.to_thread(reply.add, text)))
                        case Done():
                            ending = await asyncio.to_thread(self._finished, event)
        finally:
            keeping_alive.cancel()
        await self._send(ending, last=True)

    async def _fail(self, error: ApiError) -> None:
        """The cause names the model's address, which is for the operator, and is in the log."""
        if self._discreet and error.code in _MODEL_FAILURES:
            error = ApiError(error.status, _MODEL_FAILURES[error.code], code=error.code)
        await super()._fail(error)

    def _finished(self, done: Done) -> str:
        turn = PastTurn(
            self._request.message, done.reply, self._request.character, done.explanation
        )
        return _event({"done": {**shown(turn), "truncated": done.finish_reason == "length"}})

    def _chunk(self, choices: list[dict[str, Any]], **fields: object) -> str:
        """The page has no use for OpenAI's opening chunk."""
        return ""


def _event(data: object) -> str:
    return f"data: {json.dumps(data)}\n\n"
