"""Turns, in the form that the page shows them."""

import asyncio
from collections.abc import AsyncGenerator
from typing import Any

from agent.exchange import Done, Event, PastTurn, Progress, Request, Text
from agent.relay import RelayEvent
from server.completions import StreamedCompletion, Turn, server_sent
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
        self._reply = markdown.Growing()

    def opening(self) -> str:
        return ""

    async def encode(self, event: Event | RelayEvent) -> str:
        match event:
            case Progress(step):
                return server_sent({"step": step})
            case Text(text):
                return server_sent(await asyncio.to_thread(self._reply.add, text))
            case Done():
                return server_sent({"done": await asyncio.to_thread(self._finished, event)})
        return ""

    async def fail(self, error: ApiError) -> None:
        """The cause names the model's address, which is for the operator, and is in the log."""
        if self._discreet and error.code in _MODEL_FAILURES:
            error = ApiError(error.status, _MODEL_FAILURES[error.code], code=error.code)
        await super().fail(error)

    def _finished(self, done: Done) -> dict[str, Any]:
        asked = self._request
        turn = PastTurn(asked.message, done.reply, asked.character, done.explanation)
        return {**shown(turn), "truncated": done.finish_reason == "length"}
