"""One worker's app: the API and the web chat, behind the guard."""

from functools import cache
from typing import Literal

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import Lifespan

from agent import Agent
from persona.characters import DEFAULT
from server import chat, metrics, openapi, ranking, reference, users, web
from server.access import Access
from server.admission import Admission, Limits
from server.errors import ApiError, report
from server.guard import Guard


class Health(BaseModel):
    status: Literal["ok"] = "ok"


def directions(address: str) -> str:
    """How to talk to the service at this address."""
    return f"""\
Tactful is at {address}

Open that in a browser, or talk to it with `tactful chat` (in a checkout, `make chat`).
For an OpenAI client, the address is {address}/v1 and the model is "{DEFAULT}".
The API is described at {address}/docs
"""


def create_app(
    agent: Agent,
    access: Access,
    limits: Limits,
    web_options: web.WebOptions,
    *,
    lifespan: Lifespan[FastAPI] | None = None,
) -> FastAPI:
    app = FastAPI(
        openapi_url=None,
        lifespan=lifespan,
        # A redirect would be built from Host and the scheme, both wrong behind a proxy.
        redirect_slashes=False,
        responses=openapi.FAILURES,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"auto_configure": False},
    )
    app.add_middleware(Guard, access)
    for kind in (HTTPException, RequestValidationError):
        app.add_exception_handler(kind, lambda _, error: report(error).response)

    admission = Admission(agent, limits)
    app.include_router(chat.routes(agent, admission))
    app.include_router(ranking.routes(agent))
    app.include_router(users.routes(agent.store))
    document = cache(lambda: openapi.document(app))

    @app.head("/healthz", include_in_schema=False)
    @app.get("/healthz", tags=["Operation"])
    async def health() -> Health:
        """200 once a turn can be served. It needs no key."""
        if not await agent.ready():
            raise ApiError(503, "Redis does not answer.", code="store_unavailable")
        return Health()

    @app.get("/metrics", tags=["Operation"], response_class=PlainTextResponse)
    def get_metrics() -> Response:
        """Figures for Prometheus."""
        return metrics.exposition()

    @app.get("/openapi.json", include_in_schema=False)
    def get_openapi() -> Response:
        return JSONResponse(document())

    @app.get("/docs", include_in_schema=False)
    def get_docs() -> Response:
        return reference.page(document())

    web.mount(app, agent, admission, web_options)
    return app
