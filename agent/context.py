"""Fits the conversation to the model's context. Only old exchanges give way, and never silently."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.calls import Calls
from agent.errors import TooLong
from agent.exchange import Message, Request
from agent.history import MOST_TURNS, Exchange
from agent.prompts import character as portrait
from agent.prompts.group import IN_A_GROUP, spoken_by
from persona.audience import PRIVATE
from persona.characters import DEFAULT, Character

LONGEST_REPLY = 2048
"""In tokens, unless the client sets its own limit."""

_GUIDANCE_TOKENS = 600
_TOKENS_PER_MESSAGE = 8
# Exchanges are left out several at a time, so that the prefix cache lasts for several turns.
_STRIDE = 4
_FOLLOW_UPS = ("held", "reconsidered")


@dataclass(frozen=True)
class Context:
    before: tuple[Message, ...]
    """The voice and the history."""
    message: str
    reminder: str
    """What the character adds for this message."""
    reply_tokens: int
    character: Character | None
    """None if the client's instructions have taken its place."""
    turns: frozenset[str]
    """The stored turns that are in `before`."""
    names: frozenset[str] = frozenset()
    """Who speaks in it, in a group."""


def fit(calls: Calls, request: Request, character: Character, past: Sequence[Exchange]) -> Context:
    """Raises `TooLong`, before any model is called, if the message and instructions cannot fit."""
    count, limit = calls.model.count, calls.model.context_tokens
    played = None if request.instructions and character.id == DEFAULT else character
    parts = (
        portrait.voice(played, request.speaker) if played else "",
        request.instructions,
        "" if request.audience == PRIVATE else IN_A_GROUP,
    )
    voice = "\n\n".join(part for part in parts if part)
    reminder = portrait.reminder(played, request.message, request.speaker) if played else ""
    message = spoken_by(request.speaker, request.message)
    wanted = request.max_tokens or LONGEST_REPLY
    spare = limit - _GUIDANCE_TOKENS - sum(map(count, (voice, message, reminder, request.reason)))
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
        if exchange.message:
            before.append(Message("user", spoken_by(exchange.speaker, exchange.message)))
        if exchange.reply:
            before.append(Message("assistant", exchange.reply))
    turns = frozenset(exchange.turn for exchange in kept if exchange.turn)
    names = frozenset(filter(None, [request.speaker, *(exchange.speaker for exchange in kept)]))
    return Context(
        tuple(before), message, reminder, min(wanted, spare - spent), played, turns, names
    )


def _kept(calls: Calls, past: Sequence[Exchange], room: int) -> tuple[list[Exchange], int]:
    """The newest exchanges that fit, and before them the last work judged, with their size."""

    def size(index: int) -> int:
        texts = spoken_by(past[index].speaker, past[index].message), past[index].reply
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
