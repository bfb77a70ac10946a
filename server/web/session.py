"""`/web/session`: coming in, and all that the page needs to draw itself."""

import asyncio
from dataclasses import asdict
from functools import cache
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import Field

from agent import Agent
from agent.speaker import TONES
from persona.characters import DEFAULT
from persona.facts import LONGEST_TOPIC, LONGEST_VALUE
from persona.person import digest
from server import bodies
from server.web import markdown
from server.web.door import Door
from server.web.options import WebOptions

_LONGEST_CREDENTIAL = 4000


class Credentials(bodies.Body, extra="forbid"):
    code: str | None = Field(None, max_length=_LONGEST_CREDENTIAL)
    link: str | None = Field(None, max_length=_LONGEST_CREDENTIAL)


def routes(agent: Agent, door: Door, options: WebOptions) -> APIRouter:
    router = APIRouter(prefix="/session")

    @cache
    def characters() -> list[dict[str, str]]:
        locked = options.character
        offered = [agent.character(locked)] if locked else agent.characters.values()
        return [
            {
                **character.model_dump(include={"id", "name", "description"}),
                "greeting": markdown.render(character.greet()),
            }
            for character in sorted(offered, key=lambda character: character.id != DEFAULT)
        ]

    @router.post("")
    async def open_session(request: Request, response: Response) -> dict[str, Any]:
        shown = await bodies.read(request, Credentials)
        badge = await door.admit(request, response, code=shown.code, link=shown.link)
        choices = (await agent.store.profile(badge.person)).choices
        return {
            "visitor": badge.person.name,
            "tag": digest(badge.person.name),
            "signed_in": badge.link is not None,
            "memory": choices.memory is not False,
            "characters": await asyncio.to_thread(characters),
            "character": options.character or DEFAULT,
            "tones": {tone: asdict(weights) for tone, weights in TONES.items()},
            "locked_tone": options.tone,
            "longest_message": bodies.MAX_MESSAGE_CHARACTERS,
            "longest_fact": {"topic": LONGEST_TOPIC, "value": LONGEST_VALUE},
        }

    @router.get("", status_code=204)
    async def check_session(request: Request) -> None:
        await door.visitor(request)

    @router.delete("", status_code=204)
    async def sign_out(request: Request, response: Response) -> None:
        await door.sign_out(request, response)

    return router
