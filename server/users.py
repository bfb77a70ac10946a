"""`/v1/users`: see, correct, import, export and erase what is held about a person."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field
from starlette.responses import Response

from persona import Choices, Conversation, Person, Store, dossier
from persona.dossier import About, Export, Transcript
from persona.facts import LONGEST_TOPIC, LONGEST_VALUE, Fact
from persona.moods import Moment
from persona.store import Imported
from server import access, bodies
from server.admission import Queue
from server.bodies import MAX_MESSAGE_CHARACTERS, Body, Segment
from server.errors import ApiError
from server.guard import Tenant
from server.openapi import takes

MAX_IMPORT_BYTES = 16 * 2**20
MAX_IMPORTED_MESSAGES = 20_000
MAX_QUERY_CHARACTERS = 4000
MAX_RESULTS = 200
IMPORT_QUEUE = 32
LOOKUP_QUEUE = 512


Time = Annotated[
    datetime | None, Query(description="ISO 8601 (UTC by default), or seconds since 1970.")
]


async def _person(tenant: Tenant, id: Segment) -> Person:
    return access.person(tenant, id)


User = Annotated[Person, Depends(_person)]


class ImportedMessage(Imported, frozen=True):
    content: str = Field(max_length=MAX_MESSAGE_CHARACTERS)


class ImportBody(Body):
    """Other fields are passed over, so an export can be sent as it is."""

    messages: list[ImportedMessage] = Field(max_length=MAX_IMPORTED_MESSAGES, fail_fast=True)


class Correction(Body, extra="forbid"):
    value: str = Field(min_length=1, max_length=LONGEST_VALUE)


class Statement(Correction):
    topic: str = Field(min_length=1, max_length=LONGEST_TOPIC)


class ImportReceipt(BaseModel):
    imported: int
    ids: list[str] = Field(description="In the order sent.")


class Result(BaseModel):
    id: str
    content: str
    role: Literal["user", "assistant"]
    time: float = Field(description="Seconds since 1970.")
    conversation: str | None
    score: float = Field(description="Higher is better, within one search.")


class Results(BaseModel):
    results: list[Result]


class States(BaseModel):
    states: list[Moment]


class Facts(BaseModel):
    facts: list[Fact]


class Conversations(BaseModel):
    conversations: list[Conversation]


class Deleted(BaseModel):
    id: str
    deleted: Literal[True] = True


def routes(store: Store) -> APIRouter:
    router = APIRouter(prefix="/v1/users/{id}", tags=["Users"])
    imports = Queue(IMPORT_QUEUE, at_once=2)
    lookups = Queue(LOOKUP_QUEUE, at_once=4)

    @router.get("", response_model=Export)
    async def export_user(person: User) -> Response:
        """Everything that is held. For someone unknown, that is an empty record."""
        with lookups.place():
            async with lookups.running:
                text = await dossier.as_json(await dossier.export(store, person))
        return Response(text, media_type="application/json")

    @router.delete("")
    async def erase_user(person: User) -> Deleted:
        """Erase everything. Turns in progress keep nothing."""
        await store.erase(person)
        return Deleted(id=person.name)

    @router.post("/messages", openapi_extra=takes(ImportBody))
    async def import_messages(person: User, request: Request) -> ImportReceipt:
        """Add earlier messages, so that they can be recalled. An id that exists is replaced."""
        with imports.place():
            body = await bodies.read(request, ImportBody, limit=MAX_IMPORT_BYTES)
            await _check_memory(store, person)
            async with imports.running:
                ids = await store.import_messages(person, body.messages)
        return ImportReceipt(imported=len(ids), ids=ids)

    @router.get("/recall")
    async def recall(
        person: User,
        q: Annotated[str, Query(max_length=MAX_QUERY_CHARACTERS, description="What to look for.")],
        k: Annotated[int, Query(ge=1, le=MAX_RESULTS, description="The most to give.")] = 10,
    ) -> Results:
        """Earlier messages by meaning and by keyword, best first. No language model is called."""
        with lookups.place():
            async with lookups.running:
                found = await store.archive.search(person, q, k)
        return Results(results=[Result(**dict(each.entry), score=each.score) for each in found])

    @router.get("/about")
    async def about_user(person: User) -> About:
        """Their choices, mood, traits and facts, without their messages."""
        return await dossier.about(store, person)

    @router.get("/states")
    async def list_states(person: User, start: Time = None, end: Time = None) -> States:
        """Their mood after each turn, oldest first. Both ends of the range are included."""
        return States(states=await store.moods.between(person, _seconds(start), _seconds(end)))

    @router.patch("/choices", openapi_extra=takes(Choices))
    async def change_choices(person: User, request: Request) -> Choices:
        """Change the fields that are sent, such as `{"memory": false}`, and get all of them."""
        return await store.choose(person, await bodies.read(request, Choices))

    router.include_router(_fact_routes(store))
    router.include_router(_conversation_routes(store))
    return router


def _fact_routes(store: Store) -> APIRouter:
    router = APIRouter(prefix="/facts")

    @router.get("")
    async def list_facts(person: User) -> Facts:
        """Oldest first, each with the words that it came from."""
        return Facts(facts=await store.facts.of(person))

    @router.post("", openapi_extra=takes(Statement))
    async def add_fact(person: User, request: Request) -> Fact:
        """It takes the place of any fact on the same topic."""
        body = await bodies.read(request, Statement)
        await _check_memory(store, person)
        return await store.facts.state(person, body.topic, body.value)

    @router.patch("/{fact}", openapi_extra=takes(Correction))
    async def correct_fact(person: User, fact: Segment, request: Request) -> Fact:
        """Give it a new value. No other conversation will recall the message that it came from."""
        body = await bodies.read(request, Correction)
        if not (corrected := await store.facts.correct(person, fact, body.value)):
            raise _missing("fact")
        return corrected

    @router.delete("/{fact}")
    async def delete_fact(person: User, fact: Segment) -> Deleted:
        """No other conversation will recall the message that it came from."""
        if not await store.facts.forget(person, fact):
            raise _missing("fact")
        return Deleted(id=fact)

    return router


def _conversation_routes(store: Store) -> APIRouter:
    router = APIRouter(prefix="/conversations")

    @router.get("")
    async def list_conversations(person: User) -> Conversations:
        """Newest first."""
        return Conversations(conversations=await store.conversations.listed(person))

    @router.get("/{conversation}")
    async def get_conversation(person: User, conversation: Segment) -> Transcript:
        """Its turns, oldest first, with their explanations."""
        for each in await store.conversations.listed(person):
            if each.id == conversation:
                turns = await dossier.explained_turns(store, person, conversation)
                return Transcript(**dict(each), turns=turns)
        raise _missing("conversation")

    @router.delete("/{conversation}")
    async def delete_conversation(person: User, conversation: Segment) -> Deleted:
        """The facts that came from it go too."""
        if not await store.delete_conversation(person, conversation):
            raise _missing("conversation")
        return Deleted(id=conversation)

    return router


async def _check_memory(store: Store, person: Person) -> None:
    if (await store.profile(person)).choices.memory is False:
        message = "This user has turned memory off, so nothing can be added."
        raise ApiError(409, message, code="memory_off")


def _seconds(time: datetime | None) -> float | None:
    return time.replace(tzinfo=time.tzinfo or UTC).timestamp() if time else None


def _missing(what: str) -> ApiError:
    return ApiError(404, f"This user has no such {what}.", code="not_found", param=what)
