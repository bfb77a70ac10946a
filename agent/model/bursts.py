"""OpenAI's stream as LangChain reads it, with the words that have already arrived joined.

LangChain spends as long on a chunk of one word as on one of fifty. Nothing waits to be joined, so
only a fast model or a busy server has bursts.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Iterator
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager
from typing import Any

from openai import AsyncOpenAI, AsyncStream
from openai.types.chat import ChatCompletionChunk

Part = str | ChatCompletionChunk
Chunk = dict[str, Any] | ChatCompletionChunk

_READ_AHEAD = 256


class Completions:
    """Takes the place of `client.chat.completions` in a `ChatOpenAI`."""

    def __init__(self, client: AsyncOpenAI) -> None:
        self._client = client
        self.with_raw_response = client.chat.completions.with_raw_response
        """What LangChain calls for a reply that is not streamed."""

    async def create(
        self, *, extra_body: dict[str, Any], **body: Any
    ) -> AbstractAsyncContextManager[AsyncIterator[Chunk]]:
        events = await self._client.post(
            "/chat/completions",
            body=body | extra_body,
            options={"security": {"bearer_auth": True}},
            cast_to=object,
            stream=True,
            stream_cls=AsyncStream[object],
        )
        return _in_bursts(events)


def parsed(event: Any) -> Part:
    """Its text, if that is all there is to it."""
    match event:
        case {"choices": [{"delta": {"content": str(text), **delta}, **choice}]}:
            ends_or_scores = choice.get("finish_reason") or choice.get("logprobs")
            if not (ends_or_scores or delta.get("tool_calls") or event.get("usage")):
                return text
    # This fills in the fields that some servers leave out, and LangChain relies on.
    return ChatCompletionChunk.model_construct(**event)


def joined(parts: Iterable[Part]) -> Iterator[Chunk]:
    texts: list[str] = []
    for part in (*parts, None):
        if isinstance(part, str):
            texts.append(part)
            continue
        if texts:
            yield {"choices": [{"delta": {"content": "".join(texts)}}]}
            texts.clear()
        if part:
            yield part


@asynccontextmanager
async def _in_bursts(events: AsyncStream[object]) -> AsyncIterator[AsyncIterator[Chunk]]:
    # None marks the end.
    arrived: asyncio.Queue[Part | Exception | None] = asyncio.Queue(_READ_AHEAD)

    async def receive() -> None:
        try:
            async for event in events:
                await arrived.put(parsed(event))
        except Exception as error:  # It is raised after the words that came before it.
            await arrived.put(error)
        else:
            await arrived.put(None)

    async def taken() -> AsyncGenerator[Chunk]:
        while True:
            burst = [await arrived.get(), *(arrived.get_nowait() for _ in range(arrived.qsize()))]
            for chunk in joined(each for each in burst if isinstance(each, Part)):
                yield chunk
            if isinstance(last := burst[-1], Exception):
                raise last
            if last is None:
                return

    async with events, aclosing(taken()) as chunks:
        receiving = asyncio.create_task(receive())
        try:
            yield chunks
        finally:
            if receiving.cancel():
                await asyncio.wait([receiving])
