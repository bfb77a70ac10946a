"""OpenAI's stream as LangChain reads it, with the words that have already arrived joined.

LangChain spends as long on a chunk of one word as on one of fifty. Nothing waits to be joined, so
only a fast model or a busy server has bursts.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager
from itertools import groupby
from typing import Any

from openai import AsyncOpenAI, AsyncStream
from openai.types.chat import ChatCompletionChunk

Chunk = dict[str, Any] | ChatCompletionChunk

_READ_AHEAD = 256
_END = object()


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


def joined(events: Sequence[Any]) -> Iterator[Chunk]:
    for only_text, run in groupby(events, _is_only_text):
        if only_text:
            text = "".join(event["choices"][0]["delta"]["content"] for event in run)
            yield {"choices": [{"delta": {"content": text}}]}
        else:
            # This fills in the fields that some servers leave out, and LangChain relies on.
            yield from (ChatCompletionChunk.model_construct(**event) for event in run)


def _is_only_text(event: Any) -> bool:
    match event:
        case {"choices": [{"delta": {"content": str(), **delta}, **choice}]}:
            ends_or_scores = choice.get("finish_reason") or choice.get("logprobs")
            return not (ends_or_scores or delta.get("tool_calls") or event.get("usage"))
    return False


@asynccontextmanager
async def _in_bursts(events: AsyncStream[object]) -> AsyncIterator[AsyncIterator[Chunk]]:
    arrived: asyncio.Queue[object] = asyncio.Queue(_READ_AHEAD)

    async def receive() -> None:
        try:
            async for event in events:
                await arrived.put(event)
        except Exception as error:  # It is raised after the words that came before it.
            await arrived.put(error)
        else:
            await arrived.put(_END)

    async with events, aclosing(_taken(arrived)) as chunks:
        receiving = asyncio.create_task(receive())
        try:
            yield chunks
        finally:
            if receiving.cancel():
                await asyncio.wait([receiving])


async def _taken(arrived: asyncio.Queue[object]) -> AsyncGenerator[Chunk]:
    while True:
        burst = [await arrived.get(), *(arrived.get_nowait() for _ in range(arrived.qsize()))]
        last = burst[-1]
        ended = last is _END or isinstance(last, Exception)
        for chunk in joined(burst[:-1] if ended else burst):
            yield chunk
        if isinstance(last, Exception):
            raise last
        if ended:
            return
