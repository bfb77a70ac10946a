"""The web chat: a page at `/`, its files under `/static` and its routes under `/web`."""

from fastapi import APIRouter, Depends, FastAPI
from starlette.responses import Response

from agent import Agent
from server.admission import Admission
from server.web import about, conversations, session
from server.web.documents import UNCACHED
from server.web.door import Door
from server.web.options import WebOptions
from server.web.pages import mount_pages

__all__ = ["WebOptions", "mount", "mount_pages"]


def mount(app: FastAPI, agent: Agent, admission: Admission, options: WebOptions) -> None:
    door = Door(agent.store.database, options)
    router = APIRouter(prefix="/web", dependencies=[Depends(_uncached)])
    router.include_router(session.routes(agent, door, options))
    router.include_router(conversations.routes(agent, admission, door, options))
    router.include_router(about.routes(agent.store, door, options))
    app.include_router(router, include_in_schema=False)
    mount_pages(app)


async def _uncached(response: Response) -> None:
    response.headers.update(UNCACHED)
