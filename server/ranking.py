"""`/v1/choose` and `/v1/read`: the reader and the speaker on their own, with no language model."""

from typing import Annotated

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from agent import Agent
from agent.explanation import Candidate, Tone
from agent.reading_report import ReadingReport
from server import access, bodies
from server.admission import Queue
from server.bodies import MAX_MESSAGE_CHARACTERS, Body, Id, State, Words
from server.guard import Tenant
from server.openapi import takes

MAX_CANDIDATES = 64
MAX_CANDIDATE_CHARACTERS = 4000
MAX_TEXTS = 256
READING_QUEUE = 256


class ChooseBody(Body, extra="forbid"):
    message: Words = Field(description="What the person said.")
    candidates: list[Annotated[Words, Field(max_length=MAX_CANDIDATE_CHARACTERS)]] = Field(
        min_length=1, max_length=MAX_CANDIDATES, description="Your own replies to it."
    )
    verdict: State | None = Field(None, description="The truth, from 0 terrible to 3 amazing.")
    tone: Tone | None = None
    user: Id | None = Field(None, description="Whose history to consult. Nothing is stored.")


class ReadBody(Body, extra="forbid"):
    texts: list[Annotated[str, Field(max_length=MAX_MESSAGE_CHARACTERS)]] = Field(
        min_length=1, max_length=MAX_TEXTS
    )


class Ranking(BaseModel):
    candidates: tuple[Candidate, ...] = Field(description="In the order sent.")


class Readings(BaseModel):
    readings: list[ReadingReport] = Field(description="In the order sent.")


def routes(agent: Agent) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["Without a language model"])
    # Turns read on the same threads, and must find some free.
    queue = Queue(READING_QUEUE, at_once=2)

    @router.post("/choose", openapi_extra=takes(ChooseBody))
    async def choose(tenant: Tenant, request: Request) -> Ranking:
        """Rank your own replies to a message, as Tactful ranks the model's."""
        with queue.place():
            body = await bodies.read(request, ChooseBody)
            async with queue.running:
                candidates = await agent.choose(
                    body.message,
                    body.candidates,
                    verdict=body.verdict,
                    tone=body.tone,
                    person=access.person(tenant, body.user) if body.user else None,
                )
        return Ranking(candidates=candidates)

    @router.post("/read", openapi_extra=takes(ReadBody))
    async def read(request: Request) -> Readings:
        """What each text says and how."""
        with queue.place():
            body = await bodies.read(request, ReadBody)
            async with queue.running:
                return Readings(readings=await agent.read(body.texts))

    return router
