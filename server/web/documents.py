"""Answers that grow with a visitor's history, which FastAPI would encode on the event loop."""

from starlette.responses import Response

from persona import dossier

UNCACHED = {"cache-control": "no-store"}


async def as_response(document: object) -> Response:
    return Response(
        await dossier.as_json(document), media_type="application/json", headers=UNCACHED
    )
