"""Keeps strangers and other sites' pages out, and trace-backs in."""

import re
from collections.abc import Mapping
from typing import Annotated

from fastapi import Depends
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from server.access import KEYLESS, Access
from server.errors import ApiError, report
from server.loopback import is_loopback

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d{1,5})?")
_PROXY_HEADERS = (
    "forwarded", "via", "x-forwarded-", "x-real-ip", "x-client-ip", "x-original-forwarded-for",
    "cf-connecting-ip", "true-client-ip", "fly-client-ip", "x-envoy-", "tailscale-",
)  # fmt: skip


class Guard:
    """Any page in the user's browser can send to loopback, and by rebinding its name, read too.

    Everything under /v1, and /metrics, also needs a tenant, before any of the body is read.
    """

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = False

        async def sending(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                headers = [*message.get("headers", ())]
                if "tactful.tenant" in scope and b"cache-control" not in dict(headers):
                    message = {**message, "headers": [*headers, (b"cache-control", b"no-store")]}
            await send(message)

        try:
            headers = Headers(scope=scope)
            self._check_host(headers)
            self._check_origin(headers)
            if scope["path"].split("/")[1:2] in (["v1"], ["metrics"]):
                scope["tactful.tenant"] = self._tenant(scope, headers)
                # Routed as it was sent, so that an id may hold %2F. Routes decode their own ids.
                scope["path"] = scope["raw_path"].decode("latin-1")
            await self._app(scope, receive, sending)
        except ClientDisconnect:
            pass
        except Exception as error:
            failure = report(error)
            if not started:
                await failure.response(scope, receive, send)

    def _check_host(self, headers: Headers) -> None:
        name, hosts = _name(headers.get("host", "")), self._access.hosts
        if is_loopback(name):
            return
        if not self._access.keys:
            message = "Without TACTFUL_API_KEYS, the Host header must be localhost or loopback."
            raise ApiError(403, message, code="forbidden_host")
        if not name or (hosts and name not in hosts):
            message = "The Host header is not a name of this server. See TACTFUL_ALLOWED_HOSTS."
            raise ApiError(403, message, code="forbidden_host")

    def _check_origin(self, headers: Headers) -> None:
        if "origin" not in headers:
            return
        scheme, _, authority = headers["origin"].lower().partition("://")
        own = [headers["host"].lower()]
        if self._access.keys:
            # A proxy may have rewritten Host. No page can set either of these headers.
            if headers.get("sec-fetch-site") == "same-origin":
                return
            own.append(headers.get("x-forwarded-host", "").partition(",")[0].strip().lower())
        # The scheme is not compared: behind a TLS proxy, this server cannot see it.
        if scheme not in ("http", "https") or not authority or authority not in own:
            message = "Requests from other sites' web pages are refused."
            raise ApiError(403, message, code="forbidden_origin")

    def _tenant(self, scope: Scope, headers: Headers) -> str:
        if not self._access.keys:
            peer = scope.get("client")
            if through_proxy(headers) or not (peer and is_loopback(peer[0])):
                message = "Calls through a proxy or from another machine need TACTFUL_API_KEYS."
                raise ApiError(403, message, code="keys_required")
            return KEYLESS
        scheme, _, key = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and (tenant := self._access.tenant(key.strip())):
            return tenant
        message = "The API key is missing or wrong. Send it as `Authorization: Bearer KEY`."
        raise ApiError(401, message, code="invalid_api_key", headers={"www-authenticate": "Bearer"})


def through_proxy(headers: Mapping[str, str]) -> bool:
    """Whether the request says that it was forwarded, so that loopback proves nothing."""
    return any(name.lower().startswith(_PROXY_HEADERS) for name in headers)


def _name(authority: str) -> str:
    """The host without its port, or nothing if it is malformed."""
    match = _AUTHORITY.fullmatch(authority.lower())
    return (match[1] or match[2]) if match else ""


async def _tenant_of(request: Request) -> str:
    return str(request.scope["tactful.tenant"])


Tenant = Annotated[str, Depends(_tenant_of)]
"""A route's parameter for the tenant that the guard found."""
