"""A turn, sent as an OpenAI chat completion."""

import asyncio
import json
import time
import uuid
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from agent.exchange import Done, Event, Text, Usage
from server.errors import ApiError, report

KEEP_ALIVE_SECONDS = 15.0


class Completion(Response):
    """Runs the turn while the response is awaited, and stops it if the client hangs up."""

    def __init__(self, turn: AsyncGenerator[Event], model: str) -> None:
        super().__init__()
        self._turn = turn
        self._identity = {
            "id": f"chatcmpl-{uuid.uuid4().hex}",
            "created": int(time.time()),
            "model": model,
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._asgi = (scope, receive, send)
        answering = asyncio.create_task(self._answer())
        # The body has been read, so the only message still to come is the disconnect.
        hang_up = asyncio.ensure_future(receive())
        hang_up.add_done_callback(lambda _: answering.cancel())
        try:
            await answering
        except asyncio.CancelledError:
            if not hang_up.done():
                await self._fail(ApiError(503, "Tactful is shutting down.", code="shutting_down"))
        except Exception as error:
            await self._fail(report(error))
        finally:
            hang_up.cancel()

    async def _answer(self) -> None:
        async with aclosing(self._turn) as events:
            [done] = [event async for event in events if isinstance(event, Done)]
        message = {"role": "assistant", "content": done.reply, "refusal": None}
        completion = {
            **self._identity,
            "object": "chat.completion",
            "choices": [_choice(done.finish_reason, message=message)],
            "usage": _usage(done.usage),
            "tactful": done.explanation.model_dump(mode="json"),
        }
        await JSONResponse(completion)(*self._asgi)

    async def _fail(self, error: ApiError) -> None:
        await error.response(*self._asgi)


class StreamedCompletion(Completion):
    """The status waits for the first text or keep-alive, so an early failure can have its own."""

    def __init__(self, turn: AsyncGenerator[Event], model: str, *, include_usage: bool) -> None:
        super().__init__(turn, model)
        self._include_usage = include_usage
        self._started = False

    async def _answer(self) -> None:
        keeping_alive = asyncio.create_task(self._keep_alive())
        try:
            async with aclosing(self._turn) as events:
                async for event in events:
                    if isinstance(event, Text):
                        await self._send(self._chunk([_choice(delta={"content": event.text})]))
                    elif isinstance(event, Done):
                        ending = self._ending(event)
        finally:
            keeping_alive.cancel()
        await self._send(ending, last=True)

    async def _fail(self, error: ApiError) -> None:
        if self._started:
            await self._send(_event(error.body), last=True)
        else:
            await super()._fail(error)

    async def _keep_alive(self) -> None:
        while True:
            await asyncio.sleep(KEEP_ALIVE_SECONDS)
            await self._send(": keep-alive\n\n")

    def _ending(self, done: Done) -> str:
        explanation = done.explanation.model_dump(mode="json")
        ending = self._chunk([_choice(done.finish_reason, delta={})], tactful=explanation)
        if self._include_usage:
            ending += self._chunk([], usage=_usage(done.usage))
        return f"{ending}data: [DONE]\n\n"

    def _chunk(self, choices: list[dict[str, Any]], **fields: object) -> str:
        if self._include_usage:
            fields.setdefault("usage", None)
        return _event(
            {**self._identity, "object": "chat.completion.chunk", "choices": choices, **fields}
        )

    async def _send(self, text: str, *, last: bool = False) -> None:
        _, _, send = self._asgi
        if not self._started:
            self._started = True
            headers = [
                (b"content-type", b"text/event-stream; charset=utf-8"),
                (b"cache-control", b"no-cache"),
                (b"x-accel-buffering", b"no"),
            ]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            text = self._chunk([_choice(delta={"role": "assistant", "content": ""})]) + text
        await send({"type": "http.response.body", "body": text.encode(), "more_body": not last})


def _event(data: object) -> str:
    return f"data: {json.dumps(data)}\n\n"


def _choice(finish_reason: str | None = None, **content: object) -> dict[str, Any]:
    return {"index": 0, **content, "logprobs": None, "finish_reason": finish_reason}


def _usage(usage: Usage) -> dict[str, int]:
    return {
        "prompt_tokens": usage.prompt_tokens,
        "completion_tokens": usage.completion_tokens,
        "total_tokens": usage.prompt_tokens + usage.completion_tokens,
    }
