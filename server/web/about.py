"""`/web/me`: what is held about the visitor. Every change answers with the whole of it."""

from fastapi import APIRouter, Depends, Request, Response

from persona import Choices, Person, Store, dossier
from persona.moods import Moment
from server import bodies
from server.errors import ApiError
from server.users import Correction, Statement
from server.web.documents import as_response
from server.web.door import Door
from server.web.options import WebOptions, check_lock

MOMENTS_CHARTED = 200


class Me(dossier.About, frozen=True):
    moments: list[Moment]
    learning: bool
    """Whether a message is still waiting to be read for facts."""


def routes(store: Store, door: Door, options: WebOptions) -> APIRouter:
    router = APIRouter(prefix="/me")
    visitor, editor = Depends(door.visitor), Depends(door.editor)

    @router.get("")
    async def me(person: Person = visitor) -> Me:
        # Asked first, so that a fact which arrives meanwhile is either listed or still awaited.
        learning = await store.backlog.oldest(person) is not None
        moments = await store.moods.between(person, latest=MOMENTS_CHARTED)
        return Me(**dict(await dossier.about(store, person)), moments=moments, learning=learning)

    @router.patch("/choices")
    async def choose(request: Request, person: Person = editor) -> Me:
        change = await bodies.read(request, Choices)
        check_lock("tone", options.tone, change.tone)
        await store.choose(person, change)
        return await me(person)

    @router.post("/facts")
    async def state_fact(request: Request, person: Person = editor) -> Me:
        stated = await bodies.read(request, Statement)
        if (await store.profile(person)).choices.memory is False:
            raise ApiError(400, "Memory is off, so nothing new is kept.", code="memory_off")
        await store.facts.state(person, stated.topic, stated.value)
        return await me(person)

    @router.put("/facts/{id}")
    async def correct_fact(id: str, request: Request, person: Person = editor) -> Me:
        correction = await bodies.read(request, Correction)
        if not await store.facts.correct(person, id, correction.value):
            raise ApiError(404, "That fact is no longer held.", code="not_found")
        return await me(person)

    @router.delete("/facts/{id}")
    async def forget_fact(id: str, person: Person = editor) -> Me:
        await store.facts.forget(person, id)
        return await me(person)

    @router.get("/export")
    async def export(person: Person = editor) -> Response:
        return await as_response(await dossier.export(store, person))

    @router.delete("", status_code=204)
    async def erase(person: Person = editor) -> None:
        await store.start_afresh(person)

    return router
