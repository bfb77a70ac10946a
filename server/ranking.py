"""`/v1/choose` and `/v1/read`: the reader and the speaker on their own, with no language model."""

from collections.abc import Iterable
from typing import Annotated

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field
from starlette.requests import ClientDisconnect

from agent import Agent
from agent.explanation import Candidate, Tone
from agent.reading_report import ReadingReport
from server import access, bodies
from server.admission import Queue
from server.bodies import Body, Id, State, Words
from server.guard import Tenant
from server.openapi import takes

MAX_CANDIDATES = 64
MAX_CANDIDATE_CHARACTERS = 4000
MAX_TEXTS = 256
MAX_READ_CHARACTERS = 100_000
"""In one request. The reader takes about a second for each 10,000."""
READING_QUEUE = 256
_TEXTS_AT_A_TIME = 8


class ChooseBody(Body, extra="forbid"):
    message: Words = Field(description="What the person said.")
    candidates: list[Annotated[Words, Field(max_length=MAX_CANDIDATE_CHARACTERS)]] = Field(
        min_length=1, max_length=MAX_CANDIDATES, description="Your own replies to it."
    )
    verdict: State | None = Field(None, description="The truth, from 0 terrible to 3 amazing.")
    tone: Tone | None = None
    user: Id | None = Field(None, description="Whose history to consult. Nothing is stored.")


class ReadBody(Body, extra="forbid"):
    texts: list[str] = Field(min_length=1, max_length=MAX_TEXTS)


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
            _check_length([body.message, *body.candidates])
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
            _check_length(body.texts)
            readings = []
            # A few at a time, so that a short request need not wait for all of a long one.
            for start in range(0, len(body.texts), _TEXTS_AT_A_TIME):
                async with queue.running:
                    if await request.is_disconnected():
                        raise ClientDisconnect
                    readings += await agent.read(body.texts[start : start + _TEXTS_AT_A_TIME])
        return Readings(readings=readings)

    return router


def _check_length(texts: Iterable[str]) -> None:
    if sum(map(len, texts)) > MAX_READ_CHARACTERS:
        raise bodies.too_large(MAX_READ_CHARACTERS, "characters to read")
