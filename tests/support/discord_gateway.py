"""Discord's gateway on loopback, and the people whose doings it reports."""

import re
import time
from collections import defaultdict
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from tests.support.stand_in import CHANNELS, NAMES, Post, StandIn

TOKEN, BOT = "stand-in.discord.token", 900
THREAD, SECRET_THREAD, PRIVATE_THREAD, CATEGORY = 205, 206, 207, 208
VIEW, SEND, READ_HISTORY, SEND_IN_THREADS = 1 << 10, 1 << 11, 1 << 16, 1 << 38
_MODERATE, _MESSAGE_CONTENT = 1 << 40, 1 << 15
THREADS = {THREAD: (11, 201), SECRET_THREAD: (11, 203), PRIVATE_THREAD: (12, 201)}
_THEN = "2026-01-01T00:00:00+00:00"


@dataclass
class _Session:
    intents: int
    socket: web.WebSocketResponse | None
    events: list = field(default_factory=list)


class DiscordGateway(StandIn):
    """One server. Every session gets every event."""

    platform = "discord"
    longest = 2000

    def __init__(self):
        super().__init__()
        self.message_content = False
        """Whether the privileged intent is switched on."""
        self.commands = []
        self.resumes = 0
        self._sessions = []
        self._messages = defaultdict(dict)
        self._interactions = {}
        self._files = {}
        self._app.router.add_get("/gateway", self._gateway)

    @property
    def tenant(self):
        return str(self.tenant_number)

    @property
    def settings(self):
        gateway = f"{self.url.replace('http', 'ws')}/gateway"
        addresses = {"discord_api_url": f"{self.url}/api", "discord_gateway_url": gateway}
        return {"discord_token": TOKEN, **addresses}

    def user(self, who):
        """Direct messages belong to no server, so each stand-in has people of its own."""
        return str(BOT if who == BOT else self.tenant_number + NAMES.get(who, who))

    def channel(self, where, who=None):
        return f"7{self.user(who)}" if where == "dm" else str(CHANNELS.get(where, where))

    role, own_role = "301", "302"
    """Carol has the first."""

    async def say(self, who, text, where="general", *, under=None, mention=True, **oddities):
        """Returns the message. `under` is an earlier message or post to reply to."""
        text = f"<@{BOT}> {text}" if mention and where != "dm" else text
        author = {**self._user(who), "bot": bool(oddities.get("bot"))}
        message = self._message(self.channel(where, who), author, text, under and under.id)
        message |= {"member": self._member(who)} if "guild_id" in message else {}
        for kind, content in (
            ("image/png", oddities.get("picture")),
            ("text/plain", oddities.get("file")),
        ):
            if content:
                self._files[message["id"]] = data = str(content).encode()
                url = f"{self.url}/files/{message['id']}"
                about = {"id": "1", "filename": "file", "size": len(data), "content_type": kind}
                message["attachments"] = [{**about, "url": url, "proxy_url": url}]
        said = Post(message["id"], message["channel_id"], text, under and under.id, raw=message)
        await self.repeat(said)
        return said

    async def repeat(self, said):
        await self._dispatch("MESSAGE_CREATE", said.raw)

    async def edit(self, said, text):
        said.raw |= {"content": f"<@{BOT}> {text}", "edited_timestamp": _THEN}
        await self._dispatch("MESSAGE_UPDATE", said.raw)

    async def delete(self, said):
        del self._messages[said.channel][said.id]
        where = {key: said.raw[key] for key in ("id", "channel_id", "guild_id") if key in said.raw}
        await self._dispatch("MESSAGE_DELETE", where)

    async def slash(self, who, text, where="general", *, member=None):
        """Only what has been registered can be chosen."""
        name, *words = text.split()
        (registered,) = [each for each in self.commands[0]["options"] if each["name"] == name]
        values = [self.user(member)] if member else words
        options = [
            {"name": option["name"], "type": option["type"], "value": value}
            for option, value in zip(registered.get("options", []), values, strict=True)
        ]
        data = {"id": "1", "name": self.commands[0]["name"], "type": 1}
        data["options"] = [{"name": name, "type": 1, "options": options}]
        data["resolved"] = {"users": {self.user(member): self._user(member)}} if member else {}
        token, channel = self._snowflake(), self.channel(where, who)
        event = {"id": token, "token": token, "application_id": "1", "type": 2, "version": 1}
        event |= {"data": data, "attachment_size_limit": 10 * 2**20}
        if where == "dm":
            event |= {"user": self._user(who), "channel": {"id": channel, "type": 1}}
        else:
            permissions = str(_MODERATE if who == "mod" else VIEW)
            member = {**self._member(who), "user": self._user(who), "permissions": permissions}
            event |= {"guild_id": self.tenant, "member": member, "channel": {"id": channel}}
        self._interactions[token] = Post(token, channel, "", only_for=self.user(who))
        await self._dispatch("INTERACTION_CREATE", event)

    async def drop_connections(self, code=4000):
        self.sockets = []
        for session in self._sessions:
            socket, session.socket = session.socket, None
            await socket.close(code=code)

    async def _gateway(self, request):
        socket, session = web.WebSocketResponse(), None
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41250}})
        async for frame in socket:
            op, data = (
                (frame.json()[key] for key in ("op", "d"))
                if frame.type is WSMsgType.TEXT
                else (0, 0)
            )
            if op == 1:
                await socket.send_json({"op": 11})
            elif op in (2, 6) and data["token"] != TOKEN:
                await socket.close(code=4004)
            elif op == 2 and data["intents"] & (
                0b10 | 1 << 8 | _MESSAGE_CONTENT * (not self.message_content)
            ):
                await socket.close(code=4014)
            elif op == 2:
                session = _Session(data["intents"], socket)
                await self._welcome(session)
                self.sockets.append(socket)
            elif op == 6:
                session, sent = self._sessions[int(data["session_id"])], data["seq"]
                while missed := session.events[sent:]:
                    await socket.send_json(missed[0])
                    sent += 1
                session.socket, self.resumes = socket, self.resumes + 1
                await self._to(session, "RESUMED", {})
                self.sockets.append(socket)
        if session and session.socket is socket:
            session.socket = None
        return socket

    async def _welcome(self, session):
        ready = {"user": self._user(BOT), "session_id": str(len(self._sessions))}
        ready["resume_gateway_url"] = self.settings["discord_gateway_url"]
        self._sessions.append(session)
        await self._to(
            session, "READY", {**ready, "guilds": [{"id": self.tenant, "unavailable": True}]}
        )
        hidden = [{"id": self.tenant, "type": 0, "allow": "0", "deny": str(VIEW)}]
        channels = [
            {"id": str(n), "name": f"c{n}", "type": 0, "position": 0, "parent_id": str(CATEGORY)}
            | {"permission_overwrites": hidden * (n == CHANNELS["secret"])}
            for n in (*CHANNELS.values(), *range(400, 440))
        ]
        state = {"archived": False, "auto_archive_duration": 60, "archive_timestamp": _THEN}
        threads = [
            {"id": str(n), "name": "t", "type": kind, "parent_id": str(parent), "owner_id": "1"}
            | {"message_count": 0, "member_count": 0, "thread_metadata": state}
            for n, (kind, parent) in THREADS.items()
        ]
        roles = [
            {"id": each, "name": "role", "permissions": str(VIEW)}
            for each in (self.tenant, self.role)
        ]
        roles.append({"id": self.own_role, "name": "Tactful", "tags": {"bot_id": str(BOT)}})
        guild = {"id": self.tenant, "name": "Stand-in", "unavailable": False, "roles": roles}
        await self._to(session, "GUILD_CREATE", {**guild, "channels": channels, "threads": threads})

    async def _dispatch(self, name, data):
        for session in self._sessions:
            sees_all = session.intents & _MESSAGE_CONTENT
            await self._to(session, name, shown(data, sees_all) if "content" in data else data)

    async def _to(self, session, name, data):
        session.events.append({"op": 0, "t": name, "s": len(session.events) + 1, "d": data})
        if session.socket is not None and not session.socket.closed:
            await session.socket.send_json(session.events[-1])

    def _message(self, channel, author, text, under, kept=True):
        message = {"id": self._snowflake(), "channel_id": channel, "author": author, "type": 0}
        mentioned = [each for each in (BOT, *NAMES) if f"<@{self.user(each)}>" in text]
        message |= {"content": text, "mentions": [self._user(each) for each in mentioned]}
        message["mention_roles"] = re.findall(r"<@&(\d+)>", text)
        if not is_direct(channel):
            message["guild_id"] = self.tenant
        if parent := self._messages[channel].get(under):
            message["message_reference"] = {"message_id": under, "channel_id": channel}
            message["referenced_message"] = {
                k: v for k, v in parent.items() if k != "referenced_message"
            }
            message |= {"type": 19, "mentions": [*message["mentions"], parent["author"]]}
        if kept:
            self._messages[channel][message["id"]] = message
        return message

    def _user(self, who):
        name = "Tactful" if who == BOT else str(who).capitalize()
        about = {"username": name, "discriminator": "0", "avatar": None, "bot": who == BOT}
        return {"id": self.user(who), **about}

    def _member(self, who):
        return {"roles": [self.role] * (who == "carol"), "joined_at": _THEN, "flags": 0}

    def _snowflake(self):
        return str((time.time_ns() // 10**6 - 1420070400000 << 22) + next(self._counter))


def shown(message, sees_all):
    """Without the Message Content intent, an app reads only its own, its DMs and its mentions."""
    if parent := message.get("referenced_message"):
        message = {**message, "referenced_message": shown(parent, sees_all)}
    concerned = [each["id"] for each in (message["author"], *message["mentions"])]
    if sees_all or str(BOT) in concerned or "guild_id" not in message:
        return message
    return {**message, "content": "", "attachments": []}


def is_direct(channel):
    return len(channel) > 3
