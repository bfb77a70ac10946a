"""A client's stop strings, for a reply that no single model call wrote."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing


async def until(stops: Sequence[str], pieces: AsyncGenerator[str]) -> AsyncGenerator[str]:
    """The text before the first stop, after which `pieces` is closed."""
    held, longest = "", max(map(len, stops), default=1)
    async with aclosing(pieces):
        async for piece in pieces:
            held += piece
            if found := [(at + len(stop), at) for stop in stops if (at := held.find(stop)) >= 0]:
                held = held[: min(found)[1]]
                break
            # The end of the text may be the start of a stop.
            if (safe := len(held) - longest + 1) > 0:
                yield held[:safe]
                held = held[safe:]
    if held:
        yield held
