"""What answers on the port while the model is downloaded, converted and loaded."""

from collections.abc import Callable

from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import Response

from server.access import Access
from server.errors import ApiError
from server.guard import Guard
from server.web import mount_pages

_RETRY_SECONDS = 2


def starting_app(activity: Callable[[], str], access: Access) -> FastAPI:
    """The web chat's page, and for everything else a 503 that says what is going on."""

    async def not_yet(_request: Request, _error: Exception) -> Response:
        return ApiError(503, activity(), code="starting", retry_after=_RETRY_SECONDS).response

    app = FastAPI(openapi_url=None, telemetry={"auto_configure": False})
    app.add_middleware(Guard, access=access)
    mount_pages(app)
    for unrouted in (404, 405):
        app.add_exception_handler(unrouted, not_yet)
    return app
