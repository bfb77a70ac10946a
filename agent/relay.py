"""A request that is not conversation, passed straight to the model. Nothing of it is kept."""

import uuid
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Literal

from agent.errors import GarbledReply
from agent.exchange import Text, Usage
from agent.model import LanguageModel
from agent.model.verbatim import ToolCall, Verbatim

__all__ = ["RelayEvent", "Relayed", "ToolCall", "Verbatim", "relay"]


@dataclass(frozen=True)
class Relayed:
    """The last event, with the whole reply."""

    reply: str
    tool_calls: tuple[ToolCall, ...]
    usage: Usage
    finish_reason: Literal["stop", "length", "tool_calls"]


RelayEvent = Text | ToolCall | Relayed


async def relay(model: LanguageModel, request: Verbatim) -> AsyncGenerator[RelayEvent]:
    """Calls are numbered from 0, and the first piece of each, and no other, has its id."""
    usage, texts, truncated = Usage(), [], False
    calls: dict[int, list[ToolCall]] = {}
    async with aclosing(model.relay(request, usage=usage)) as pieces:
        async for piece in pieces:
            truncated |= piece.truncated
            if piece.text:
                texts.append(piece.text)
                yield Text(piece.text)
            for call in piece.tool_calls:
                if earlier := calls.get(call.index):
                    # Some servers repeat the name in every piece.
                    name = "" if call.name == earlier[0].name else call.name
                    earlier.append(replace(call, index=earlier[0].index, id="", name=name))
                else:
                    id = call.id or f"call_{uuid.uuid4().hex[:24]}"
                    calls[call.index] = [replace(call, index=len(calls), id=id)]
                yield calls[call.index][-1]
    if not (texts or calls or truncated or request.parameters.get("stop")):
        raise GarbledReply("The model gave an empty reply. Try again.")
    whole = tuple(map(_joined, calls.values()))
    yield Relayed(
        "".join(texts), whole, usage, "length" if truncated else "tool_calls" if calls else "stop"
    )


def _joined(pieces: list[ToolCall]) -> ToolCall:
    name, arguments = "".join(p.name for p in pieces), "".join(p.arguments for p in pieces)
    return replace(pieces[0], name=name, arguments=arguments)
