"""Fits the conversation to the model's context. Only old exchanges give way, and never silently."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.calls import Calls
from agent.errors import TooLong
from agent.exchange import Message, Request
from agent.history import MOST_TURNS, Exchange
from agent.prompts.speaker import VOICE

LONGEST_REPLY = 2048
"""In tokens, unless the client sets its own limit."""

_GUIDANCE_TOKENS = 300
_TOKENS_PER_MESSAGE = 8
# Exchanges are left out several at a time, so that the prefix cache lasts for several turns.
_STRIDE = 4
_FOLLOW_UPS = ("held", "reconsidered")


@dataclass(frozen=True)
class Context:
    before: tuple[Message, ...]
    """The voice and the history."""
    reply_tokens: int


def fit(calls: Calls, request: Request, past: Sequence[Exchange]) -> Context:
    """Raises `TooLong`, before any model is called, if the message and instructions cannot fit."""
    count, limit = calls.model.count, calls.model.context_tokens
    voice = request.instructions or VOICE
    wanted = request.max_tokens or LONGEST_REPLY
    spare = limit - _GUIDANCE_TOKENS - sum(map(count, (voice, request.message, request.reason)))
    least = min(wanted, limit // 8)
    if spare < least:
        raise TooLong(
            f"The message and instructions need about {limit - spare + least:,} tokens with a "
            f"reply, and the model reads {limit:,}. Send less at a time, or raise "
            "TACTFUL_CONTEXT_TOKENS.",
            param="messages",
        )

    reserved = max(least, min(wanted, spare // 3))
    kept, spent = _kept(calls, past, spare - reserved)
    if len(kept) < len(past) or len(past) == MOST_TURNS:
        calls.notes.append(
            f"The model saw only {len(kept)} earlier exchanges. Older ones did not fit its context."
        )
    before = [Message("system", voice)]
    for exchange in kept:
        said = (Message("user", exchange.message), Message("assistant", exchange.reply))
        before += [message for message in said if message.content]
    return Context(tuple(before), min(wanted, spare - spent))


def _kept(calls: Calls, past: Sequence[Exchange], room: int) -> tuple[list[Exchange], int]:
    """The newest exchanges that fit, and before them the last work judged, with their size."""

    def size(index: int) -> int:
        texts = past[index].message, past[index].reply
        return sum(calls.model.count(text) + _TOKENS_PER_MESSAGE for text in texts)

    newest_first = range(len(past) - 1, -1, -1)
    shown = (i for i in newest_first if (v := past[i].verdict) and v.source not in _FOLLOW_UPS)
    work = next(shown, None)
    sizes = {work: size(work)} if work is not None and size(work) <= room else {}
    spent = sum(sizes.values())
    for index in newest_first:
        if index not in sizes:
            if spent + (needed := size(index)) > room:
                first = index + 1 + -(index + 1) % _STRIDE
                if first <= len(past) - _STRIDE:
                    sizes = {i: n for i, n in sizes.items() if i >= first or i == work}
                break
            sizes[index] = needed
            spent += needed
    return [past[index] for index in sorted(sizes)], sum(sizes.values())
