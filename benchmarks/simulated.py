"""A hosted model, simulated on loopback in a process of its own. A word stands for a token."""

import asyncio
import json
import multiprocessing
import os
import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import httpx2
from aiohttp import web

_FIELD_WORDS = 20
_SENTENCE_WORDS = 14
_QUOTE = "the old"
_LEAD = "According to the oldest of the records that the town keeps,"
_CRITICISM = "Honestly, I think this poem does not work yet, for example:"
_THINGS = "river kettle garden ladder market window harbour orchard bicycle notebook".split()  # noqa: SIM905


@dataclass(frozen=True)
class Pace:
    first_token_seconds: float
    tokens_per_second: float
    reply_tokens: int
    opening_tokens: int = 25
    """The length of a reply's first sentence."""


HOSTED = Pace(0.4, 60, 300)
INSTANT = Pace(0, 0, 25, opening_tokens=14)
ASKING_FOR_A_VERDICT = "What do you think of my poem?"


@dataclass(frozen=True)
class Simulated:
    url: str

    def spent(self) -> dict[str, int]:
        """Calls and tokens since this was last asked. `fresh` prompt tokens repeat no prefix."""
        return dict(httpx2.post(f"{self.url}/spent", trust_env=False).json())


@contextmanager
def simulated(pace: Pace) -> Iterator[Simulated]:
    with socket.create_server(("127.0.0.1", 0), backlog=2048) as listener:
        process = multiprocessing.get_context("spawn").Process(target=_serve, args=(listener, pace))
        process.start()
        try:
            yield Simulated(f"http://127.0.0.1:{listener.getsockname()[1]}/v1")
        finally:
            process.kill()


def prose(tokens: int) -> list[str]:
    """No two sentences are alike, so that no cache flatters a measurement."""
    words: list[str] = []
    while len(words) < tokens:
        one, other = random.sample(_THINGS, 2)
        year = random.randrange(1200, 2000)
        words += f"The {one} by the old {other} was first described in {year} by a clerk.".split()
    return words[:tokens]


def _reply(body: dict[str, Any], pace: Pace) -> list[str]:
    if schema := body.get("response_format", {}).get("json_schema", {}).get("schema"):
        return json.dumps(_filled(schema)).split()
    asked = body["messages"][-1]["content"]
    if asked.startswith("Rate the above"):
        return ["7"]
    lead = _CRITICISM if ASKING_FOR_A_VERDICT in asked else _LEAD
    opening = lead.split()[: pace.opening_tokens - _SENTENCE_WORDS]
    limit = body.get("max_tokens") or pace.reply_tokens
    return [*opening, *prose(pace.reply_tokens - len(opening))][:limit]


def _filled(schema: dict[str, Any]) -> Any:
    if choices := schema.get("enum"):
        return next((word for word in ("poor", "unknown") if word in choices), choices[-1])
    if schema.get("type") == "object":
        return {name: _filled(field) for name, field in schema["properties"].items()}
    text = " ".join(prose(_FIELD_WORDS)) if schema.get("maxLength", 0) > 200 else _QUOTE
    return {"array": [], "boolean": False}.get(schema.get("type", ""), text)


def _serve(listener: socket.socket, pace: Pace) -> None:
    spent = dict.fromkeys(("calls", "prompt", "fresh", "generated"), 0)
    seen: list[list[str]] = []

    def note(body: dict[str, Any]) -> None:
        prompt = " ".join(message["content"] for message in body["messages"]).split()
        spent["calls"] += 1
        spent["prompt"] += len(prompt)
        if pace.tokens_per_second:
            repeated = max((len(os.path.commonprefix([prompt, old])) for old in seen), default=0)  # noqa: RUF071
            spent["fresh"] += len(prompt) - repeated
            seen[:] = [prompt, *seen[:15]]

    async def complete(request: web.Request) -> web.StreamResponse:
        note(body := await request.json())
        if not body.get("stream"):
            return await complete_whole([_reply(body, pace) for _ in range(body.get("n", 1))])
        words = _reply(body, pace)
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        loop, events = asyncio.get_running_loop(), b""
        first = loop.time() + pace.first_token_seconds
        with suppress(ConnectionError):
            await response.prepare(request)
            for place, word in enumerate(words):
                events += _event({"content": f"{' ' * bool(place)}{word}"}, None)
                if pace.tokens_per_second:
                    await asyncio.sleep(first + place / pace.tokens_per_second - loop.time())
                    await response.write(events)
                    events = b""
                spent["generated"] += 1
            await response.write(events + _event({}, "stop") + b"data: [DONE]\n\n")
        return response

    async def complete_whole(replies: list[list[str]]) -> web.Response:
        """They are written side by side."""
        await asyncio.sleep(
            pace.first_token_seconds + (len(replies[0]) - 1) / pace.tokens_per_second
        )
        spent["generated"] += (generated := sum(map(len, replies)))
        choices = [
            {"message": {"role": "assistant", "content": " ".join(words)}, "finish_reason": "stop"}
            for words in replies
        ]
        return web.json_response({"choices": choices, "usage": {"completion_tokens": generated}})

    async def report(_: web.Request) -> web.Response:
        response = web.json_response(spent)
        spent.update(dict.fromkeys(spent, 0))
        return response

    app = web.Application(client_max_size=2**24)
    app.add_routes([web.post("/v1/chat/completions", complete), web.post("/v1/spent", report)])
    web.run_app(app, sock=listener, print=None, access_log=None, handler_cancellation=True)


def _event(delta: dict[str, str], finish_reason: str | None) -> bytes:
    choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": finish_reason}
    chunk = {"id": "1", "object": "chat.completion.chunk", "created": 0, "choices": [choice]}
    return f"data: {json.dumps({**chunk, 'model': 'simulated'})}\n\n".encode()
