"""The conversation so far, whether it comes from the store or from the client."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from pydantic import JsonValue

from agent.errors import BadRequest
from agent.exchange import Message, Request
from agent.explanation import Verdict
from persona import Person, Turn
from persona.audience import PRIVATE
from persona.conversations import Conversations, Mark
from reading import Move

MOST_TURNS = 500
"""More than this are never loaded for a reply."""


@dataclass(frozen=True)
class Exchange:
    message: str
    reply: str
    verdict: Verdict | None = None
    speaker: str = ""
    turn: str | None = None
    """Its id, if it is stored for this person."""


@dataclass(frozen=True)
class History:
    conversation: str | None
    exchanges: tuple[Exchange, ...]
    replacing: Turn | None = None
    """The stored turn whose reply is being written again."""

    def standing(self, move: Move) -> Verdict | None:
        """The last reply's verdict, unless a question may have turned to something else."""
        return self.exchanges[-1].verdict if self.exchanges and move is not Move.ASK else None


async def load(store: Conversations, request: Request, person: Person | None) -> History:
    """`person` is None if nothing is kept for whoever is speaking."""
    if request.conversation and not request.person:
        raise BadRequest(
            "A conversation is kept for a person: send `user` along with it.", param="user"
        )
    if person and request.conversation and request.history is None:
        return await _stored(store, request, person, request.conversation)

    exchanges = _paired(request.history or ())
    marks = await _marks(store, exchanges, person, in_group=request.audience != PRIVATE)
    resent = tuple(
        replace(exchange, verdict=_verdict(mark.verdict), turn=mark.turn) if mark else exchange
        for exchange, mark in zip(exchanges, marks, strict=True)
    )
    if not person:
        return History(None, resent)
    last = marks[-1] if marks else None
    if not (conversation := request.conversation or (last and last.conversation)):
        return History(uuid.uuid4().hex, resent)
    # A client that asks for another reply sends everything again, up to the stored last message.
    turns = await store.turns(person, conversation, last=2)
    before = [turn.id for turn in turns[:-1]]
    again = turns and turns[-1].message == request.message
    if again and before == [exchange.turn for exchange in resent if exchange.turn][-1:]:
        return History(conversation, resent, turns[-1])
    return History(conversation, resent)


async def _stored(
    store: Conversations, request: Request, person: Person, conversation: str
) -> History:
    turns = await store.turns(person, conversation, last=MOST_TURNS)
    replacing = None
    if request.regenerate:
        if not turns or turns[-1].message != request.message:
            raise BadRequest(
                "Only the reply to a conversation's last message can be written again.",
                param="regenerate",
            )
        replacing = turns.pop()
    exchanges = (Exchange(t.message, t.reply, _verdict(t.verdict), turn=t.id) for t in turns)
    return History(conversation, tuple(exchanges), replacing)


async def _marks(
    store: Conversations, exchanges: Sequence[Exchange], person: Person | None, *, in_group: bool
) -> list[Mark | None]:
    """In a group, a verdict given to someone else stands too."""
    pairs = [(exchange.message, exchange.reply) for exchange in exchanges]
    own = await store.marks(person, pairs)
    others = await store.marks(None, pairs) if person and in_group else own
    return [mine or theirs for mine, theirs in zip(own, others, strict=True)]


def _paired(messages: Sequence[Message]) -> list[Exchange]:
    """Each user message with its reply. Either may be empty, and one speaker's runs are joined."""
    exchanges: list[Exchange] = []
    for (role, name), run in groupby(messages, lambda m: (m.role, m.name * (m.role == "user"))):
        text = "\n\n".join(message.content for message in run)
        if role == "user":
            exchanges.append(Exchange(text, "", speaker=name))
        else:
            exchanges[-1:] = [
                replace(exchanges[-1], reply=text) if exchanges else Exchange("", text)
            ]
    return exchanges


def _verdict(stored: JsonValue) -> Verdict | None:
    return Verdict.model_validate(stored) if stored else None
