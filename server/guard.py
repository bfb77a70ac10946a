"""Keeps web pages out, and trace-backs in."""

import re

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from server.errors import ApiError, report
from server.loopback import is_loopback


class Guard:
    """Any page in the user's browser can send to loopback, and by rebinding its name, read too."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        try:
            _check_sender(Headers(scope=scope))
            await self._app(scope, receive, send)
        except ClientDisconnect:
            pass
        except Exception as error:
            await report(error).response(scope, receive, send)


def _check_sender(headers: Headers) -> None:
    host = headers.get("host", "")
    if not is_loopback(re.sub(r":\d+$", "", host).strip("[]")):
        message = "The Host header must be localhost or a loopback address."
        raise ApiError(403, message, code="forbidden_host")
    if headers.get("origin") not in (None, f"http://{host}"):
        message = "Requests from other sites' web pages are refused."
        raise ApiError(403, message, code="forbidden_origin")
