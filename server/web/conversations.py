"""`/web/turns` and `/web/conversations`."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Request, Response
from pydantic import Field

from agent import Agent, exchange
from agent.explanation import Tone
from agent.history import MOST_TURNS
from persona import Conversation, Person
from persona.characters import DEFAULT
from persona.person import digest
from server import bodies
from server.admission import Admission
from server.web.documents import as_response
from server.web.door import Door, address, is_local, stale
from server.web.options import WebOptions, check_lock
from server.web.replies import ReplyStream, shown

_ID = r"^[0-9a-f]{32}$"
ConversationId = Annotated[str, Path(pattern=_ID)]


class Said(bodies.Body, extra="forbid"):
    message: bodies.Words
    reply: str = Field(max_length=bodies.MAX_MESSAGE_CHARACTERS)


class TurnBody(bodies.Body, extra="forbid"):
    message: bodies.Words
    conversation: str = Field(pattern=_ID)
    position: int | None = Field(None, ge=0, lt=2**31)
    """How many turns come before it. The same message at the same place is answered once."""
    character: bodies.Id | None = None
    tone: Tone | None = None
    regenerate: bool = False
    history: list[Said] | None = Field(None, max_length=MOST_TURNS)
    """With memory off, and only then, the page holds the conversation."""

    def as_request(self, person: Person, options: WebOptions) -> exchange.Request:
        check_lock("character", options.character, self.character)
        check_lock("tone", options.tone, self.tone)
        repeatable = self.position is not None and not self.regenerate
        return exchange.Request(
            self.message,
            person,
            self.conversation,
            history=None if self.history is None else _messages(self.history),
            character=options.character or self.character or DEFAULT,
            tone=options.tone or self.tone,
            regenerate=self.regenerate,
            key=digest(self.model_dump_json(), repr(options)) if repeatable else None,
        )


def _messages(history: list[Said]) -> tuple[exchange.Message, ...]:
    return tuple(
        message
        for said in history
        for message in (
            exchange.Message("user", said.message),
            exchange.Message("assistant", said.reply),
        )
    )


def routes(agent: Agent, admission: Admission, door: Door, options: WebOptions) -> APIRouter:
    router, store = APIRouter(), agent.store
    visitor, editor = Depends(door.visitor), Depends(door.editor)

    @router.post("/turns")
    async def take_turn(request: Request, person: Person = visitor) -> Response:
        body = await bodies.read(request, TurnBody)
        asked = body.as_request(person, options)
        # What is said with memory off must not join a conversation that is kept.
        off = (await store.profile(person)).choices.memory is False
        if off != (body.history is not None):
            raise stale(f"Memory has been turned {'off' if off else 'on'} elsewhere.")
        events = admission.turn(asked, sender=address(request))
        return ReplyStream(events, asked, discreet=options.exposed or not is_local(request))

    @router.get("/conversations")
    async def list_conversations(person: Person = visitor) -> list[Conversation]:
        return await store.conversations.listed(person)

    @router.get("/conversations/{id}")
    async def get_turns(id: ConversationId, person: Person = visitor) -> Response:
        """The page names a conversation before its first turn, so an unknown one is empty."""
        turns = await agent.turns(person, id)
        return await as_response(await asyncio.to_thread(lambda: list(map(shown, turns))))

    @router.delete("/conversations/{id}", status_code=204)
    async def delete_conversation(id: ConversationId, person: Person = editor) -> None:
        await store.delete_conversation(person, id)

    return router
