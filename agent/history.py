"""The conversation so far, whether it comes from the store or from the client."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from pydantic import JsonValue

from agent.errors import BadRequest
from agent.exchange import Message, Request
from agent.explanation import Explanation, Verdict
from persona import Store, Turn
from persona.rapport import Rapport
from reading import Move

MOST_TURNS = 500
"""More than this are never loaded for a reply."""


@dataclass(frozen=True)
class Exchange:
    message: str
    reply: str
    verdict: Verdict | None = None


@dataclass(frozen=True)
class History:
    conversation: str | None
    exchanges: tuple[Exchange, ...]

    def standing(self, move: Move) -> Verdict | None:
        """The last reply's verdict, unless a question may have turned to something else."""
        return self.exchanges[-1].verdict if self.exchanges and move is not Move.ASK else None


async def recall(store: Store, request: Request) -> History:
    person, conversation = request.person, request.conversation
    if conversation and not person:
        raise BadRequest(
            "A conversation is kept for a person: send `user` along with it.", param="user"
        )
    if person and conversation and not request.history:
        turns = await store.turns(person, conversation, last=MOST_TURNS)
        stored = (Exchange(turn.message, turn.reply, _verdict(turn.verdict)) for turn in turns)
        return History(conversation, tuple(stored))

    pairs = _pairs(request.history)
    marks = await store.marks(person, pairs)
    if person and not conversation:
        conversation = (marks[-1].conversation if marks and marks[-1] else None) or uuid.uuid4().hex
    resent = (
        Exchange(*pair, _verdict(mark.verdict if mark else None))
        for pair, mark in zip(pairs, marks, strict=True)
    )
    return History(conversation, tuple(resent))


async def remember(
    store: Store, request: Request, reply: str, explanation: Explanation, rapport: Rapport
) -> None:
    verdict = explanation.verdict
    if request.person and explanation.conversation:
        turn = Turn(
            message=request.message,
            reply=reply,
            verdict=verdict.model_dump(mode="json") if verdict else None,
        )
        await store.append(
            request.person,
            explanation.conversation,
            turn,
            explanation.model_dump(mode="json"),
            rapport,
        )
    elif verdict:
        # With no identity no words are kept, but the numbers let the verdict stand when the
        # client sends this exchange back.
        numbers = verdict.model_dump(mode="json", include={"distribution", "source"})
        await store.mark_anonymous(request.message, reply, numbers)


def _pairs(messages: Sequence[Message]) -> list[tuple[str, str]]:
    """Each user message with its reply. Either may be empty, and runs of one role are joined."""
    pairs: list[tuple[str, str]] = []
    for role, run in groupby(messages, key=lambda message: message.role):
        text = "\n\n".join(message.content for message in run)
        if role == "user":
            pairs.append((text, ""))
        else:
            pairs[-1:] = [(pairs[-1][0] if pairs else "", text)]
    return pairs


def _verdict(stored: JsonValue) -> Verdict | None:
    return Verdict.model_validate(stored) if stored else None
