"""A turn, sent as an OpenAI chat completion."""

import asyncio
import json
import time
import uuid
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any

from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from agent.exchange import Done, Event, Text, Usage
from agent.relay import Relayed, RelayEvent, ToolCall
from server.chat_reply import Explained, PassedThrough
from server.chat_request import Reason
from server.errors import ApiError, report

KEEP_ALIVE_SECONDS = 15.0
# A client that stops reading would otherwise hold its place, and the embedded model, for ever.
STALLED_SECONDS = 60.0


@dataclass(frozen=True)
class Turn:
    """The events to send, and what the response says about the request."""

    events: AsyncGenerator[Event | RelayEvent]
    model: str
    ignored: list[str]
    passed_through: Reason | None

    def explanation(self, ending: Done | Relayed) -> dict[str, Any]:
        explained = (
            Explained(**dict(ending.explanation), ignored=self.ignored)
            if isinstance(ending, Done)
            else PassedThrough(reason=self.passed_through, ignored=self.ignored)
        )
        return explained.model_dump(mode="json")


class Completion(Response):
    """Runs the turn while the response is awaited, and stops it if the client hangs up."""

    def __init__(self, turn: Turn) -> None:
        super().__init__()
        self._turn = turn
        self._identity = {
            "id": f"chatcmpl-{uuid.uuid4().hex}",
            "created": int(time.time()),
            "model": turn.model,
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
                await self.fail(ApiError(503, "Tactful is shutting down.", code="shutting_down"))
        except ClientDisconnect:
            pass
        except Exception as error:
            await self.fail(report(error))
        finally:
            hang_up.cancel()

    async def _answer(self) -> None:
        async with aclosing(self._turn.events) as events:
            [done] = [event async for event in events if isinstance(event, Done | Relayed)]
        message: dict[str, Any] = {"role": "assistant", "content": done.reply, "refusal": None}
        if isinstance(done, Relayed) and done.tool_calls:
            calls = [_tool_call(call) for call in done.tool_calls]
            message |= {"content": done.reply or None, "tool_calls": calls}
        completion = {
            **self._identity,
            "object": "chat.completion",
            "choices": [_choice(done.finish_reason, message=message)],
            "usage": _usage(done.usage),
            "tactful": self._turn.explanation(done),
        }
        # As ASCII: a model's tool call may hold half a surrogate pair.
        await Response(json.dumps(completion), media_type="application/json")(*self._asgi)

    async def fail(self, error: ApiError) -> None:
        await error.response(*self._asgi)


class StreamedCompletion(Completion):
    """The status waits for the first text or keep-alive, so an early failure can have its own.

    A stream in another format overrides `opening` and `encode`.
    """

    def __init__(self, turn: Turn, *, include_usage: bool) -> None:
        super().__init__(turn)
        self._include_usage = include_usage
        self._started = False

    def opening(self) -> str:
        return self._chunk([_choice(delta={"role": "assistant", "content": ""})])

    async def encode(self, event: Event | RelayEvent) -> str:
        if isinstance(event, Text):
            return self._chunk([_choice(delta={"content": event.text})])
        if isinstance(event, ToolCall):
            delta = {"tool_calls": [{"index": event.index, **_tool_call(event)}]}
            return self._chunk([_choice(delta=delta)])
        return self._ending(event) if isinstance(event, Done | Relayed) else ""

    async def _answer(self) -> None:
        keeping_alive = asyncio.create_task(self._keep_alive())
        try:
            async with aclosing(self._turn.events) as events:
                async for event in events:
                    text = await self.encode(event)
                    if isinstance(event, Done | Relayed):
                        ending = text
                    elif text:
                        await self._send(text)
        finally:
            keeping_alive.cancel()
        await self._send(ending, last=True)

    async def fail(self, error: ApiError) -> None:
        if self._started:
            await self._send(server_sent(error.body), last=True)
        else:
            await super().fail(error)

    async def _keep_alive(self) -> None:
        with suppress(ClientDisconnect):
            while True:
                await asyncio.sleep(KEEP_ALIVE_SECONDS)
                await self._send(": keep-alive\n\n")

    def _ending(self, done: Done | Relayed) -> str:
        explanation = self._turn.explanation(done)
        ending = self._chunk([_choice(done.finish_reason, delta={})], tactful=explanation)
        if self._include_usage:
            ending += self._chunk([], usage=_usage(done.usage))
        return f"{ending}data: [DONE]\n\n"

    def _chunk(self, choices: list[dict[str, Any]], **fields: object) -> str:
        if self._include_usage:
            fields.setdefault("usage", None)
        return server_sent(
            {**self._identity, "object": "chat.completion.chunk", "choices": choices, **fields}
        )

    async def _send(self, text: str, *, last: bool = False) -> None:
        _, _, send = self._asgi
        if not self._started:
            self._started = True
            headers = [
                (b"content-type", b"text/event-stream; charset=utf-8"),
                (b"cache-control", b"no-store"),
                (b"x-accel-buffering", b"no"),
            ]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            text = self.opening() + text
        body = {"type": "http.response.body", "body": text.encode(), "more_body": not last}
        try:
            async with asyncio.timeout(STALLED_SECONDS):
                await send(body)
        except TimeoutError:
            raise ClientDisconnect from None


def server_sent(data: object) -> str:
    return f"data: {json.dumps(data)}\n\n"


def _choice(finish_reason: str | None = None, **content: object) -> dict[str, Any]:
    return {"index": 0, **content, "logprobs": None, "finish_reason": finish_reason}


def _tool_call(call: ToolCall) -> dict[str, Any]:
    """Clients join the pieces of a call, so each field is sent only when there is more of it."""
    function = {"name": call.name} if call.name else {}
    head = {"id": call.id, "type": "function"} if call.id else {}
    return {**head, "function": {**function, "arguments": call.arguments}}


def _usage(usage: Usage) -> dict[str, int]:
    return {
        "prompt_tokens": usage.prompt_tokens,
        "completion_tokens": usage.completion_tokens,
        "total_tokens": usage.prompt_tokens + usage.completion_tokens,
    }
