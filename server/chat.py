"""OpenAI's routes: `/v1/models` and `/v1/chat/completions`."""

import time
from collections.abc import AsyncGenerator
from typing import Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field
from starlette.responses import Response

from agent import Agent
from agent.exchange import Event
from agent.relay import RelayEvent
from server import bodies
from server.admission import Admission
from server.bodies import MAX_BODY_BYTES, Segment
from server.chat_body import ChatBody
from server.chat_reply import ChatCompletion, ChatCompletionChunk
from server.chat_request import ChatRequest
from server.completions import Completion, StreamedCompletion, Turn
from server.guard import Tenant
from server.openapi import events_of, takes

MAX_BYTES_WITH_IMAGES = 8 * 2**20
_HEADERS = {
    "Idempotency-Key": "A user's request that repeats a key gets the stored answer.",
    "X-OpenWebUI-User-Id": "Taken if the body names no user.",
    "X-OpenWebUI-Chat-Id": "The conversation to store the turn in.",
}


class Model(BaseModel):
    id: str = Field(description="What to send as `model`.")
    name: str = Field(description="The character's own name.")
    object: Literal["model"] = "model"
    created: int
    owned_by: Literal["tactful"] = "tactful"


class Models(BaseModel):
    object: Literal["list"] = "list"
    data: list[Model]


def routes(agent: Agent, admission: Admission) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["Chat"])
    models = {
        name: Model(id=name, name=character.name, created=int(time.time()))
        for name, character in agent.characters.items()
    }

    @router.post(
        "/chat/completions",
        response_model=ChatCompletion,
        responses={200: {"content": {"text/event-stream": events_of(ChatCompletionChunk)}}},
        openapi_extra=takes(ChatBody, headers=_HEADERS),
    )
    async def complete_chat(tenant: Tenant, request: Request) -> Response:
        """A turn. One with tools, images or a JSON format goes straight to the model."""
        body = await _read(request)
        agent.character(body.model)
        asked = ChatRequest(body, request.headers, tenant)
        events: AsyncGenerator[Event | RelayEvent]
        if reason := asked.passed_through():
            events = admission.relay(asked.verbatim(), asked.person, sender=tenant)
        else:
            events = admission.turn(asked.turn(), sender=tenant)
        turn = Turn(events, body.model, asked.ignored(), reason)
        if not body.stream:
            return Completion(turn)
        include_usage = bool(body.stream_options and body.stream_options.include_usage)
        return StreamedCompletion(turn, include_usage=include_usage)

    @router.get("/models")
    async def list_models() -> Models:
        """The characters."""
        return Models(data=list(models.values()))

    @router.get("/models/{model}")
    async def get_model(model: Segment) -> Model:
        """One character."""
        agent.character(model)
        return models[model]

    return router


async def _read(request: Request) -> ChatBody:
    """Images alone may take a request past the usual limit."""
    raw = await bodies.received(request, MAX_BYTES_WITH_IMAGES)
    if len(raw) > MAX_BODY_BYTES and b'"image_url"' not in raw:
        raise bodies.too_large(MAX_BODY_BYTES)
    body = bodies.parse(raw, ChatBody)
    images = (part.image_url for message in body.messages for part in message.content)
    if len(raw) - sum(len(image.url) for image in images if image) > MAX_BODY_BYTES:
        raise bodies.too_large(MAX_BODY_BYTES, "bytes, images apart")
    return body
