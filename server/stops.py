"""OpenAI's `stop`, for a reply that no single model call wrote."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import replace

from agent.exchange import Done, Event, Text


async def stopped(turn: AsyncGenerator[Event], stops: Sequence[str]) -> AsyncGenerator[Event]:
    """The text up to the first stop. The turn runs on to its end, or it would not be stored."""
    said, held, ended = "", "", False
    longest = max(map(len, stops))
    async with aclosing(turn):
        async for event in turn:
            if isinstance(event, Text) and not ended:
                held += event.text
                found = [(at + len(stop), at) for stop in stops if (at := held.find(stop)) >= 0]
                ended = bool(found)
                # The end of the text may be the start of a stop.
                safe = min(found)[1] if found else max(len(held) - longest + 1, 0)
                text, held = held[:safe], "" if found else held[safe:]
                said += text
                if text:
                    yield Text(text)
            elif isinstance(event, Done):
                if held:
                    yield Text(held)
                yield replace(event, reply=said, finish_reason="stop") if ended else event
            elif not isinstance(event, Text):
                yield event
