"""Discord's REST API on loopback, with the permissions and limits of its docs."""

import asyncio
import json
import re

from aiohttp import web

from tests.support.discord_gateway import (
    BOT,
    READ_HISTORY,
    SEND,
    SEND_IN_THREADS,
    THREADS,
    TOKEN,
    VIEW,
    DiscordGateway,
    is_direct,
    shown,
)
from tests.support.stand_in import NAMES, Post

_EPHEMERAL = 1 << 6
_PING = re.compile(r"<@[!&]?\d+>|@everyone|@here")


class Refusal(Exception):
    def __init__(self, status, code, headers=None, **body):
        self.response = _json({"code": code, "message": "Refused", **body}, status, headers)


class DiscordStandIn(DiscordGateway):
    def __init__(self, permissions):
        """`permissions` are the bot's, in every channel."""
        super().__init__()
        self.permissions = permissions
        self.permissions_used = 0
        self._app.middlewares.append(self._guard)
        self._app.add_routes(
            [
                web.get("/files/{id}", self._file),
                web.get("/api/users/@me", self._me),
                web.post("/api/users/@me/channels", self._open_dm),
                web.get("/api/oauth2/applications/@me", self._application),
                web.put("/api/applications/{id}/commands", self._set_commands),
                web.get("/api/guilds/{guild}/members/{id}", self._one_member),
                web.post("/api/channels/{channel}/typing", self._typing),
                web.post("/api/channels/{channel}/messages", self._create),
                web.get("/api/channels/{channel}/messages", self._history),
                web.get("/api/channels/{channel}/messages/{id}", self._history),
                web.post("/api/interactions/{id}/{token}/callback", self._callback),
                web.post("/api/webhooks/{id}/{token}", self._follow_up),
            ]
        )

    @web.middleware
    async def _guard(self, request, handler):
        try:
            if request.path.startswith("/api") and "token" not in request.match_info:
                if request.headers.get("Authorization") != f"Bot {TOKEN}":
                    raise Refusal(401, 0)
                _too_soon(self._wait_for("global", burst=50, per_second=50))
            return await handler(request)
        except Refusal as refusal:
            return refusal.response

    def _check(self, holds, fault, status=400, code=50035):
        if not holds:
            self.faults.append(fault)
            raise Refusal(status, code)

    def _need(self, channel, permission):
        if not is_direct(channel):
            if permission == SEND and int(channel) in THREADS:
                permission = SEND_IN_THREADS
            self.permissions_used |= (needed := permission | VIEW)
            self._check(self.permissions & needed == needed, f"lacks {needed}", 403, 50013)

    async def _me(self, _):
        return _json(self._user(BOT))

    async def _application(self, _):
        about = {"id": "1", "name": "Tactful", "description": "", "icon": None, "verify_key": ""}
        about |= {"bot_public": False, "bot_require_code_grant": False, "owner": self._user("mod")}
        return _json({**about, "flags": self.message_content << 19})

    async def _set_commands(self, request):
        pending = list(commands := await request.json())
        while pending:
            each = pending.pop()
            pending += (options := each.get("options", []))
            self._check(re.fullmatch(r"[-_a-z0-9]{1,32}", each["name"]), "a command's name")
            self._check(0 < len(each["description"]) <= 100, "a command's description")
            self._check(len(options) <= 25 >= len(each.get("choices", [])), "too many options")
        self.commands = commands
        return _json([{**each, "id": "1", "application_id": "1"} for each in commands])

    async def _open_dm(self, request):
        user = str((await request.json())["recipient_id"])
        return _json({"id": f"7{user}", "type": 1, "recipients": [{**self._user(BOT), "id": user}]})

    async def _one_member(self, request):
        number = int(request.match_info["id"]) - self.tenant_number
        who = next((name for name in NAMES if NAMES[name] == number), number)
        return _json({**self._member(who), "user": self._user(who)})

    async def _typing(self, request):
        self._need(request.match_info["channel"], SEND)
        self.working.append(request.match_info["channel"])
        return web.Response(status=204)

    async def _file(self, request):
        return web.Response(body=self._files[request.match_info["id"]])

    async def _history(self, request):
        self._need(channel := request.match_info["channel"], READ_HISTORY)
        found = {id: shown(m, self.message_content) for id, m in self._messages[channel].items()}
        if "id" in request.match_info:
            if not (message := found.get(request.match_info["id"])):
                raise Refusal(404, 10008)
            return _json({key: value for key, value in message.items() if key != "member"})
        self._check((limit := int(request.query["limit"])) <= 100, "too many messages asked for")
        return _json(
            [m for id, m in reversed(found.items()) if id < request.query["before"]][:limit]
        )

    async def _create(self, request):
        channel, (body, file) = request.match_info["channel"], await _body(request)
        if channel in self.unwritable:
            raise Refusal(403, 50013)
        under = body.get("message_reference", {}).get("message_id")
        self._need(channel, SEND)
        if under:
            self._need(channel, READ_HISTORY)
        _too_soon(self._wait_to_post(channel))
        only_for = channel[1:] if is_direct(channel) else None
        message = self._post(channel, body, under and str(under), only_for, file)
        self._echo = asyncio.create_task(self._dispatch("MESSAGE_CREATE", message))
        return _json(message)

    async def _callback(self, request):
        asked = self._interactions[request.match_info["token"]]
        if asked.raw:
            raise Refusal(400, 40060)
        asked.raw = await request.json()
        return _json({"interaction": {"id": asked.id, "type": 2}})

    async def _follow_up(self, request):
        asked, (body, file) = self._interactions[request.match_info["token"]], await _body(request)
        self._check(asked.raw, "a follow-up before the acknowledgement", 404, 10015)
        # The first follow-up takes its visibility from the deferral.
        flags = body.get("flags", 0) if asked.text else asked.raw.get("data", {}).get("flags", 0)
        asked.text = "answered"
        only_for = asked.only_for if flags & _EPHEMERAL else None
        return _json(self._post(asked.channel, body, None, only_for, file, kept=False))

    def _post(self, channel, body, under, only_for, file, kept=True):
        text = body.get("content", "")
        self._check(text.strip(), "an empty message", code=50006)
        self._check(len(text) <= self.longest, "a message of more than 2,000 characters")
        allowed = body.get("allowed_mentions", {"parse": ["everyone"]})
        self.pings += _PING.findall(text) if any(allowed.values()) else []
        message = self._message(channel, self._user(BOT), text, under, kept)
        self.posts.append(Post(message["id"], channel, text, under, only_for, file, body))
        return message


def _too_soon(seconds):
    if seconds:
        raise Refusal(429, 0, {"Via": "1.1 google"}, retry_after=seconds)


def _json(body, status=200, headers=None):
    """The library takes the content type to be exactly this, with no charset."""
    headers = {"Content-Type": "application/json", **(headers or {})}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


async def _body(request):
    if request.content_type == "application/json":
        return await request.json(), None
    form = await request.post()
    with form["files[0]"].file as file:
        return json.loads(form["payload_json"]), file.read()
