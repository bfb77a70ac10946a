"""Who a visitor is, and whether they may come in. All of it is in one signed cookie."""

import hmac
import math
import secrets
from datetime import timedelta
from urllib.parse import unquote

from starlette.requests import Request
from starlette.responses import Response

from persona import Person, rate
from persona.database import Database, Record
from server.errors import ApiError
from server.guard import through_proxy
from server.loopback import is_loopback
from server.web.links import Link, Links
from server.web.options import WebOptions
from server.web.signing import Signer

COOKIE_LASTS = timedelta(days=400)
# Each a minute. The first two count by address, and the last by visitor.
WRONG_CODES = 10
NEW_VISITORS = 300
CHANGES = 120


class Badge(Record, frozen=True):
    guest: str
    """Who they are without a link. Signing out goes back to it."""
    link: Link | None = None
    code: str = ""
    """The tag of the access code that they gave."""

    @property
    def person(self) -> Person:
        return Person("local", "web", self.link.name if self.link else self.guest)


class Door:
    def __init__(self, database: Database, options: WebOptions) -> None:
        self._database = database
        self._options = options
        self._links = Links(database)

    async def admit(
        self, request: Request, response: Response, *, code: str | None, link: str | None
    ) -> Badge:
        """Give or renew the cookie, on the strength of what it holds and what else is shown."""
        signer = await Signer.load(self._database)
        known = _badge(request, signer)
        badge = known or Badge(guest=f"visitor-{secrets.token_hex(16)}")
        if link is not None:
            badge = badge.model_copy(update={"link": await self._redeem(signer, link)})
        elif code is not None and self._options.access_code:
            badge = badge.model_copy(update={"code": await self._try(request, signer, code)})
        await self._check(request, signer, badge)
        if not known:
            await self._spend(
                _allowance("visitors", address(request)), NEW_VISITORS, "new visitors"
            )
        _hand_over(request, response, signer, badge)
        return badge

    async def sign_out(self, request: Request, response: Response) -> None:
        signer = await Signer.load(self._database)
        if badge := _badge(request, signer):
            _hand_over(request, response, signer, badge.model_copy(update={"link": None}))

    async def visitor(self, request: Request) -> Person:
        """The only person whose data this request can reach."""
        signer = await Signer.load(self._database)
        if not (badge := _badge(request, signer)):
            message = "This chat needs a cookie. Allow cookies for this site, then reload."
            raise ApiError(401, message, code="no_session")
        await self._check(request, signer, badge)
        # Tabs share the cookie: one that still shows somebody else must not act for this visitor.
        if unquote(request.headers.get("x-visitor", "")) not in ("", badge.person.name):
            raise stale("Someone signed in or out in another tab.")
        return badge.person

    async def editor(self, request: Request) -> Person:
        """The visitor, for a request that changes or exports their data."""
        person = await self.visitor(request)
        await self._spend(_allowance("changes", person.name), CHANGES, "changes")
        return person

    async def _redeem(self, signer: Signer, token: str) -> Link:
        link = signer.verify(Link, token)
        if not (link and await self._links.stands(link)):
            message = "This sign-in link is incomplete or has been revoked. Ask for a new one."
            raise ApiError(401, message, code="invalid_link")
        return link

    async def _try(self, request: Request, signer: Signer, code: str) -> str:
        attempts = _allowance("codes", address(request))
        await self._spend(attempts, WRONG_CODES, "wrong codes", code="too_many_attempts")
        tag = _code_tag(signer, code)
        if not self._is_current(signer, tag):
            raise ApiError(401, "That is not the access code.", code="wrong_code")
        # A whole class may come in from one address.
        await self._database.run("DEL", rate.key(attempts))
        return tag

    async def _check(self, request: Request, signer: Signer, badge: Badge) -> None:
        if badge.link:
            if not await self._links.stands(badge.link):
                message = "Your sign-in link has been revoked. Ask for a new one."
                raise ApiError(401, message, code="link_revoked")
        elif self._is_guarded(request) and not self._is_current(signer, badge.code):
            if self._options.access_code:
                message = "Enter the access code, or open your personal sign-in link."
                raise ApiError(401, message, code="code_required")
            message = (
                "This chat needs a personal sign-in link. Whoever runs it can make one with "
                "“tactful link NAME”, or set TACTFUL_WEB_ACCESS_CODE."
            )
            raise ApiError(401, message, code="link_required")

    def _is_guarded(self, request: Request) -> bool:
        options = self._options
        return not options.open and bool(
            options.exposed or options.access_code or not is_local(request)
        )

    def _is_current(self, signer: Signer, tag: str) -> bool:
        code = self._options.access_code
        return bool(code and hmac.compare_digest(tag, _code_tag(signer, code)))

    async def _spend(
        self, allowance: Person, per_minute: int, what: str, *, code: str = "rate_limit_exceeded"
    ) -> None:
        if seconds := await rate.wait_for(self._database, allowance, per_minute):
            message = f"There have been too many {what}. Try again in {math.ceil(seconds)} s."
            raise ApiError(429, message, code=code, retry_after=seconds)


def address(request: Request) -> str:
    return request.client.host if request.client else ""


def is_local(request: Request) -> bool:
    return is_loopback(address(request)) and not through_proxy(request.headers)


def stale(reason: str) -> ApiError:
    """The page answers this by opening its session again."""
    return ApiError(409, reason, code="stale_page")


def _allowance(kind: str, holder: str) -> Person:
    return Person("local", f"web {kind}", holder)


def _code_tag(signer: Signer, code: str) -> str:
    return signer.tag("code", code.strip())


def _cookie_name(signer: Signer) -> str:
    """Cookies ignore ports, so two installations on one host need names of their own."""
    return f"tactful-{signer.tag('cookie')[:8]}"


def _badge(request: Request, signer: Signer) -> Badge | None:
    return signer.verify(Badge, request.cookies.get(_cookie_name(signer), ""))


def _hand_over(request: Request, response: Response, signer: Signer, badge: Badge) -> None:
    # Behind a TLS proxy, the browser's own word is the best evidence of the scheme.
    schemes = (request.url.scheme, *map(request.headers.get, ("origin", "x-forwarded-proto")))
    response.set_cookie(
        _cookie_name(signer),
        signer.sign(badge),
        max_age=int(COOKIE_LASTS.total_seconds()),
        secure=any(scheme and scheme.startswith("https") for scheme in schemes),
        httponly=True,
        samesite="strict",
    )
