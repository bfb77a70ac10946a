"""The HTTP API's routes."""

import time
from typing import Any

from fastapi import FastAPI, Request
from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse, Response
from starlette.types import Lifespan

from agent import Agent
from server import bodies
from server.bodies import CHARACTER, ChatBody, ChooseBody, ReadBody
from server.completions import Completion, StreamedCompletion
from server.errors import ApiError, report
from server.guard import Guard


def directions(address: str) -> str:
    """How to talk to the service at this address."""
    return f"""\
Tactful is at {address}

Talk to it with `tactful chat` (in a checkout, `make chat`), or point an OpenAI
client at {address}/v1 with the model "{CHARACTER}" and any key:

  curl {address}/v1/chat/completions \\
    -d '{{"model": "{CHARACTER}", "messages": [{{"role": "user", "content": "Hello!"}}]}}'

Also here: POST /v1/choose, POST /v1/read, GET /v1/models and GET /healthz.
"""


def create_app(agent: Agent, *, lifespan: Lifespan[FastAPI] | None = None) -> FastAPI:
    app = FastAPI(openapi_url=None, lifespan=lifespan, telemetry={"auto_configure": False})
    app.add_middleware(Guard)
    app.add_exception_handler(HTTPException, lambda _, error: report(error).response)
    card = {"id": CHARACTER, "object": "model", "created": int(time.time()), "owned_by": "tactful"}

    @app.get("/")
    async def home(request: Request) -> Response:
        return PlainTextResponse(directions(str(request.base_url).rstrip("/")))

    @app.api_route("/healthz", methods=["GET", "HEAD"])
    async def health() -> dict[str, str]:
        if not await agent.ready():
            raise ApiError(503, "Redis does not answer.", code="store_unavailable")
        return {"status": "ok"}

    @app.get("/v1/models")
    async def models() -> dict[str, Any]:
        return {"object": "list", "data": [card]}

    @app.get("/v1/models/{name}")
    async def model(name: str) -> dict[str, Any]:
        bodies.check_character(name)
        return card

    @app.post("/v1/chat/completions")
    async def complete(request: Request) -> Response:
        body = await bodies.read(request, ChatBody)
        turn = agent.turn(body.as_request())
        if not body.stream:
            return Completion(turn)
        include_usage = bool(body.stream_options and body.stream_options.include_usage)
        return StreamedCompletion(turn, include_usage=include_usage)

    @app.post("/v1/choose")
    async def choose(request: Request) -> dict[str, Any]:
        body = await bodies.read(request, ChooseBody)
        candidates = await agent.choose(
            body.message,
            body.candidates,
            verdict=body.verdict,
            tone=body.tone,
            person=bodies.person(body.user),
        )
        return {"candidates": [candidate.model_dump(mode="json") for candidate in candidates]}

    @app.post("/v1/read")
    async def read(request: Request) -> dict[str, Any]:
        body = await bodies.read(request, ReadBody)
        return {"readings": [report.model_dump() for report in await agent.read(body.texts)]}

    return app
