"""Slack's Web API and Socket Mode on loopback, with the scopes and limits that its docs give."""

import asyncio
import json
import math
import re
import time
from collections import defaultdict

from aiohttp import WSMsgType, web

from server.bots.slack import MANIFEST
from tests.support.stand_in import CHANNELS, NAMES, Post, StandIn

BOT_TOKEN, APP_TOKEN, BOT = "xoxb-stand-in", "xapp-stand-in", "U900"
_HISTORY = {"channel": "channels", "group": "groups", "im": "im", "mpim": "mpim"}
# Each method's scope, and its calls a minute.
_METHODS = {
    "auth.test": (None, 600),
    "apps.connections.open": (None, 600),
    "chat.postEphemeral": ("chat:write", 100),
    "chat.postMessage": ("chat:write", 600),
    "conversations.replies": (None, 50),
    "files.completeUploadExternal": ("files:write", 100),
    "files.getUploadURLExternal": ("files:write", 100),
    "reactions.add": ("reactions:write", 50),
    "reactions.remove": ("reactions:write", 20),
    "usergroups.users.list": ("usergroups:read", 20),
    "users.info": ("users:read", 100),
}
_PING = re.compile(r"<[@!][^>]*>|(?<!\w)@(?:channel|here|everyone)\b")


class Refusal(Exception):
    pass


class SlackStandIn(StandIn):
    """The app has the manifest's scopes and events until a test changes them."""

    platform = "slack"
    longest = 12_000

    def __init__(self):
        super().__init__()
        manifest = json.loads(MANIFEST.read_bytes())
        self.scopes = set(manifest["oauth_config"]["scopes"]["bot"])
        self.events = set(manifest["settings"]["event_subscriptions"]["bot_events"])
        self.scopes_used = set()
        self.unacknowledged = {}
        self.reactions = set()
        self.shared_outside = set()
        self.page_size = 100
        self.refuses_blocks = False
        self._messages = defaultdict(list)
        self._responses = {}
        self._files = {}
        self._app.router.add_route("*", "/api/{method}", self._call)
        self._app.router.add_get("/socket", self._socket)
        self._app.router.add_post("/respond/{id}", self._respond)
        self._app.router.add_post("/upload/{id}", self._upload)

    @property
    def tenant(self):
        return f"T{self.tenant_number}"

    @property
    def settings(self):
        tokens = {"slack_bot_token": BOT_TOKEN, "slack_app_token": APP_TOKEN}
        return {**tokens, "slack_api_url": f"{self.url}/api"}

    def user(self, who):
        return f"U{NAMES.get(who, who)}"

    def channel(self, where, who=None):
        return f"D{NAMES.get(who, who)}" if where == "dm" else f"C{CHANNELS.get(where, where)}"

    role = "S301"
    """Carol has it."""

    async def say(self, who, text, where="general", *, under=None, mention=True, **oddities):
        """Returns the message. `under` is an earlier message or post, to answer in its thread."""
        channel = self.channel(where, who)
        message = {"type": "message", "user": self.user(who), "ts": self._ts()}
        message["text"] = f"<@{BOT}> {text}" if mention and where != "dm" else text
        if under:
            message["thread_ts"] = under.under or under.id
        if oddities.get("bot"):
            message["bot_id"] = "B2"
        if oddities.get("picture"):
            message |= {"subtype": "file_share", "files": [{"id": "F1", "mimetype": "image/png"}]}
        self._messages[channel].append(message)
        said = Post(message["ts"], channel, text, message.get("thread_ts"), raw=message)
        await self.repeat(said)
        return said

    async def repeat(self, said):
        if "app_mention" in self.events and f"<@{BOT}>" in said.raw["text"]:
            await self._event(said.channel, {**said.raw, "type": "app_mention"})
        await self._event(said.channel, said.raw)

    async def edit(self, said, text):
        said.raw |= {"text": f"<@{BOT}> {text}", "edited": {"ts": self._ts()}}
        change = {"type": "message", "subtype": "message_changed", "message": said.raw}
        await self._event(said.channel, {**change, "ts": self._ts(), "hidden": True})

    async def delete(self, said):
        self._messages[said.channel].remove(said.raw)
        change = {"type": "message", "subtype": "message_deleted", "deleted_ts": said.id}
        await self._event(said.channel, {**change, "ts": self._ts(), "hidden": True})

    async def slash(self, who, text, where="general", *, member=None):
        self.scopes_used.add("commands")
        trigger, channel = self._ts(), self.channel(where, who)
        self._responses[trigger] = [channel, self.user(who), 5]
        command = {
            "command": "/tactful",
            "text": f"{text} <@{self.user(member)}|{member}>" if member else text,
            "team_id": self.tenant,
            "channel_id": channel,
            "user_id": self.user(who),
            "trigger_id": trigger,
            "response_url": f"{self.url}/respond/{trigger}",
        }
        await self._send("slash_commands", command)

    async def drop_connections(self):
        """What is not acknowledged by then is sent again on the next connection."""
        sockets, self.sockets = self.sockets, []
        for socket in sockets:
            await socket.close(code=1001)

    async def _event(self, channel, event):
        kind = _kind(channel)
        if event["type"] == "message":
            if f"message.{_HISTORY[kind]}" not in self.events:
                return
            event = {**event, "channel_type": kind}
        payload = {
            "type": "event_callback",
            "team_id": self.tenant,
            "event_id": f"Ev{next(self._counter)}",
            "is_ext_shared_channel": channel in self.shared_outside,
            "event": {**event, "channel": channel},
        }
        await self._send("events_api", payload)

    async def _send(self, kind, payload):
        """Each envelope goes to one of the connections."""
        envelope = {"envelope_id": str(next(self._counter)), "type": kind, "payload": payload}
        self.unacknowledged[envelope["envelope_id"]] = envelope
        if self.sockets:
            self.sockets.append(self.sockets.pop(0))
            await self.sockets[0].send_json(envelope)

    async def _socket(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "num_connections": len(self.sockets) + 1})
        again = [] if self.sockets else list(self.unacknowledged.values())
        self.sockets.append(socket)
        for envelope in again:
            await socket.send_json({**envelope, "retry_attempt": 1, "retry_reason": "timeout"})
        async for frame in socket:
            if frame.type is WSMsgType.TEXT:
                self.unacknowledged.pop(frame.json()["envelope_id"], None)
        self.sockets = [each for each in self.sockets if each is not socket]
        return socket

    async def _call(self, request):
        method = request.match_info["method"]
        is_json = request.content_type == "application/json"
        arguments = {**request.query, **(await request.json() if is_json else await request.post())}
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        scope, per_minute = _METHODS[method]
        wait = self._wait_for(method, burst=per_minute, per_second=per_minute / 60)
        if method == "chat.postMessage":
            wait = wait or self._wait_to_post(arguments["channel"])
        if wait:
            headers = {"Retry-After": str(math.ceil(wait))}
            return web.json_response(
                {"ok": False, "error": "ratelimited"}, status=429, headers=headers
            )
        try:
            if token != (APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN):
                known = token in (APP_TOKEN, BOT_TOKEN)
                raise Refusal("not_allowed_token_type" if known else "invalid_auth")
            self._need(scope)
            answer = {
                "ok": True,
                **(getattr(self, f"_{method.replace('.', '_')}")(arguments) or {}),
            }
        except Refusal as refusal:
            answer = {"ok": False, "error": str(refusal)}
        return web.json_response(answer, headers={"X-OAuth-Scopes": ",".join(self.scopes)})

    def _need(self, scope):
        if scope:
            self.scopes_used.add(scope)
            self._check(scope in self.scopes, "missing_scope")

    def _check(self, holds, error):
        if not holds:
            self.faults.append(error)
            raise Refusal(error)

    def _auth_test(self, _):
        return {"team": "Stand-in", "team_id": self.tenant, "user_id": BOT, "bot_id": "B1"}

    def _apps_connections_open(self, _):
        return {"url": f"{self.url.replace('http', 'ws')}/socket"}

    def _chat_postMessage(self, arguments):
        channel = arguments["channel"]
        if channel in self.unwritable:
            raise Refusal("restricted_action")
        if self.refuses_blocks and arguments.get("blocks"):
            raise Refusal("invalid_blocks")
        post = self._post(channel, arguments)
        message = {"type": "message", "user": BOT, "bot_id": "B1", "ts": post.id}
        message |= {key: arguments[key] for key in ("text", "thread_ts") if key in arguments}
        self._messages[channel].append(message)
        self._echo = asyncio.create_task(self._event(channel, message))
        return {"ts": post.id, "channel": channel}

    def _chat_postEphemeral(self, arguments):
        if thread := arguments.get("thread_ts"):
            active = any(m.get("thread_ts") == thread for m in self._messages[arguments["channel"]])
            self._check(active, "an ephemeral message in a thread with no replies is not shown")
        self._post(arguments["channel"], arguments, only_for=arguments["user"])

    def _post(self, channel, arguments, only_for=None):
        text = arguments.get("text", "")
        markdown = "".join(block["text"] for block in arguments.get("blocks", []))
        self._check(text, "no_text")
        self._check(len(text) <= 40_000, "msg_too_long")
        self._check(len(markdown) <= self.longest, "msg_blocks_too_long")
        self.pings += _PING.findall(f"{text}\n{markdown}")
        shown = markdown or text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
        thread = arguments.get("thread_ts")
        self.posts.append(Post(self._ts(), channel, shown, thread, only_for, raw=arguments))
        return self.posts[-1]

    def _conversations_replies(self, arguments):
        channel, thread = arguments["channel"], arguments["ts"]
        self._need(f"{_HISTORY[_kind(channel)]}:history")
        found = [m for m in self._messages[channel] if thread in (m["ts"], m.get("thread_ts"))]
        oldest, latest = arguments.get("oldest", ""), arguments.get("latest", "9")
        ends = (thread, oldest, latest) if arguments.get("inclusive") else ()
        found = [m for m in found if oldest < m["ts"] < latest or m["ts"] in ends]
        start = int(arguments.get("cursor", 0))
        end = start + min(int(arguments["limit"]), self.page_size)
        cursor = str(end) if found[end:] else ""
        return {"messages": found[start:end], "response_metadata": {"next_cursor": cursor}}

    def _users_info(self, arguments):
        user = arguments["user"]
        name = next((name for name in NAMES if self.user(name) == user), user)
        found = {"id": user, "name": name, "team_id": self.tenant, "is_admin": name == "mod"}
        return {"user": {**found, "profile": {"display_name": name.capitalize()}}}

    def _usergroups_users_list(self, arguments):
        return {"users": [self.user("carol")] * (arguments["usergroup"] == self.role)}

    def _reactions_add(self, arguments):
        if arguments["timestamp"] in self.reactions:
            raise Refusal("already_reacted")
        self.reactions.add(arguments["timestamp"])
        self.working.append(arguments["channel"])

    def _reactions_remove(self, arguments):
        self.reactions.discard(arguments["timestamp"])

    def _files_getUploadURLExternal(self, arguments):
        self._check(arguments["filename"] and int(arguments["length"]), "missing_argument")
        file = f"F{next(self._counter)}"
        return {"file_id": file, "upload_url": f"{self.url}/upload/{file}"}

    def _files_completeUploadExternal(self, arguments):
        (file,) = json.loads(arguments["files"])
        user, text = arguments["channels"], arguments["initial_comment"]
        self._check(user.startswith("U"), "a file was shared with a whole channel")
        self.posts.append(
            Post(self._ts(), f"D{user[1:]}", text, None, user, self._files[file["id"]])
        )
        return {"files": [file]}

    async def _upload(self, request):
        self._files[request.match_info["id"]] = await request.read()
        return web.Response(text="OK")

    async def _respond(self, request):
        response, arguments = self._responses[request.match_info["id"]], await request.json()
        response[2] -= 1
        self._check(response[2] >= 0, "used_url")
        only_for = None if arguments.get("response_type") == "in_channel" else response[1]
        self._post(response[0], arguments, only_for)
        return web.Response(text="ok")

    def _ts(self):
        self._clock = max(getattr(self, "_clock", 0) + 1, time.time_ns() // 1000)
        return f"{self._clock // 10**6}.{self._clock % 10**6:06}"


def _kind(channel):
    return "im" if channel[0] == "D" else {"C203": "group", "C204": "mpim"}.get(channel, "channel")
