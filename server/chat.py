"""OpenAI's routes: `/v1/models` and `/v1/chat/completions`."""

import time
from typing import Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field
from starlette.responses import Response

from agent import Agent
from server import bodies
from server.admission import Admission
from server.chat_body import ChatBody
from server.completions import Completion, StreamedCompletion
from server.guard import Tenant
from server.openapi import takes
from server.users import Segment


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

    @router.post("/chat/completions", openapi_extra=takes(ChatBody))
    async def complete_chat(tenant: Tenant, request: Request) -> Response:
        body = await bodies.read(request, ChatBody)
        turn = admission.turn(body.as_request(tenant), sender=tenant)
        if not body.stream:
            return Completion(turn, body.model)
        include_usage = bool(body.stream_options and body.stream_options.include_usage)
        return StreamedCompletion(turn, body.model, include_usage=include_usage)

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
