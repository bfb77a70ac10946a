"""Signing in to a workspace, and the Web API calls that are shared between messages."""

import asyncio
import json
import logging
import time
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from aiohttp import ClientError
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry.async_handler import AsyncRetryHandler
from slack_sdk.http_retry.builtin_async_handlers import (
    AsyncConnectionErrorRetryHandler,
    AsyncRateLimitErrorRetryHandler,
)
from slack_sdk.web.async_client import AsyncWebClient

from server.bots.incoming import SetupError
from server.bots.rules import Rules
from server.bots.slack import MANIFEST
from server.bots.slack.text import escaped

API_URL = AsyncWebClient.BASE_URL
BOT_TOKEN_IS_AT = (
    "Open your app at https://api.slack.com/apps, go to OAuth & Permissions, install it, and copy "
    "the Bot User OAuth Token, which starts with xoxb-."
)
APP_TOKEN_IS_AT = (
    "Open your app at https://api.slack.com/apps, go to Basic Information, then App-Level Tokens, "
    "and generate one with the scope connections:write. It starts with xapp-."
)
QUIET = {"unfurl_links": False, "unfurl_media": False}
"""A link in a model's text must not make Slack fetch it."""

_LOOKUPS_LAST_SECONDS = 300

# Below this level, Bolt remarks on each event that has no listener, and on the environment.
library_log = logging.getLogger("slack_bolt")
library_log.setLevel(logging.ERROR)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Credentials:
    bot_token: str = field(repr=False)
    app_token: str = field(repr=False)
    api_url: str = API_URL


def patience() -> list[AsyncRetryHandler]:
    """Without a handler, the library does not wait out a rate limit."""
    return [AsyncConnectionErrorRetryHandler(), AsyncRateLimitErrorRetryHandler(max_retry_count=60)]


class Workspace:
    def __init__(self, client: AsyncWebClient, team: str, name: str, bot_user: str) -> None:
        self.client = client
        self.team = team
        self.name = name
        self.bot_user = bot_user
        self.addressee = f"{team} {bot_user}"
        self._posting: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._reading = asyncio.Lock()
        self._reacting = asyncio.Lock()
        self._lookups: dict[str, Any] = {}
        self._lookups_end = 0.0

    async def post(self, channel: str, thread: str | None, markdown: str) -> str:
        """A channel takes about one post a second, so its posts wait here and not in a crowd."""
        message: dict[str, Any] = {
            "channel": channel,
            "thread_ts": thread,
            "mrkdwn": False,
            **QUIET,
        }
        message["text"] = escaped(markdown)
        async with self._posting.setdefault(channel, asyncio.Lock()):
            try:
                blocks = [{"type": "markdown", "text": markdown}]
                posted = await self.client.chat_postMessage(**message, blocks=blocks)
            except SlackApiError as error:
                # Slack expands Markdown into blocks, and refuses it if they are too many.
                if _code(error) not in ("invalid_blocks", "msg_blocks_too_long"):
                    _log.warning("Slack refused a post: %s", _code(error))
                    raise
                posted = await self.client.chat_postMessage(**message)
        return str(posted["ts"])

    async def thread(self, channel: str, parent: str, *, before: str) -> list[dict[str, Any]]:
        """One at a time, so that under Slack's rate limit no thread is always the one refused."""
        async with self._reading:
            pages = await self.client.conversations_replies(
                channel=channel, ts=parent, latest=before, limit=500
            )
            return [
                each async for page in pages for each in page["messages"] if each["ts"] < before
            ]

    async def message(self, channel: str, thread: str, message: str) -> dict[str, Any]:
        """Whatever the range, Slack puts the thread's opening first."""
        only: dict[str, Any] = {"oldest": message, "latest": message, "inclusive": True}
        async with self._reading:
            page = await self.client.conversations_replies(
                channel=channel, ts=thread or message, limit=2, **only
            )
        return {each["ts"]: dict(each) for each in page["messages"]}[message]

    async def mark(self, channel: str, message: str, emoji: str) -> None:
        """A reaction, until cancelled. If its call is still waiting by then, it is never made."""
        reaction: dict[str, Any] = {"channel": channel, "timestamp": message, "name": emoji}
        adding = None
        try:
            async with self._reacting:
                adding = asyncio.create_task(self._react(reaction))
                await asyncio.shield(adding)
            await asyncio.Future()
        finally:
            if adding:
                async with self._reacting:
                    await adding
                    await self.client.reactions_remove(**reaction)

    async def name_of(self, user: str) -> str:
        if user not in (lookups := self._fresh_lookups()):
            try:
                found = (await self.client.users_info(user=user))["user"]
            except SlackApiError as error:
                _log.warning("Slack gave no name for a member: %s", _code(error))
                return "Someone"
            profile = found.get("profile", {})
            lookups[user] = profile.get("display_name") or profile.get("real_name") or found["name"]
        return str(lookups[user])

    async def administers(self, user: str) -> bool:
        found = (await self.client.users_info(user=user))["user"]
        # In a shared channel, someone may be an admin of another workspace.
        ours = found.get("team_id") == self.team
        return ours and bool(found.get("is_admin") or found.get("is_owner"))

    async def groups_of(self, user: str, among: Collection[str]) -> set[str]:
        lookups, groups = self._fresh_lookups(), _groups(among)
        for group in groups - lookups.keys():
            lookups[group] = (await self.client.usergroups_users_list(usergroup=group))["users"]
        return {group for group in groups if user in lookups[group]}

    async def _react(self, reaction: dict[str, Any]) -> None:
        try:
            await self.client.reactions_add(**reaction)
        except SlackApiError as error:
            if _code(error) != "already_reacted":  # As a process that was killed left it.
                raise

    def _fresh_lookups(self) -> dict[str, Any]:
        if time.monotonic() > self._lookups_end:
            self._lookups, self._lookups_end = {}, time.monotonic() + _LOOKUPS_LAST_SECONDS
        return self._lookups


async def sign_in(credentials: Credentials, rules: Rules) -> Workspace:
    """Raises `SetupError` if a token is wrong or lacks a scope."""
    client = AsyncWebClient(
        credentials.bot_token, credentials.api_url, retry_handlers=patience(), logger=library_log
    )
    which, where = "bot token", BOT_TOKEN_IS_AT
    try:
        who = await client.auth_test()
        if not who.get("bot_id"):
            raise SetupError(f"The Slack bot token is some other kind of token. {where}")
        which, where = "app token", APP_TOKEN_IS_AT
        await client.apps_connections_open(app_token=credentials.app_token)
    except SlackApiError as error:
        raise SetupError(f"Slack refused the {which} ({_code(error)}). {where}") from None
    except (ClientError, TimeoutError) as error:
        cause = str(error) or "it did not answer"
        raise SetupError(f"Slack cannot be reached: {cause}.") from None

    needed = set(json.loads(MANIFEST.read_bytes())["oauth_config"]["scopes"]["bot"])
    if _groups([*(rules.allow.roles or ()), *rules.moderators]):
        needed.add("usergroups:read")
    granted = who.headers.get("x-oauth-scopes")
    if granted and (missing := needed - set(granted.replace(" ", "").split(","))):
        raise SetupError(
            f"The Slack app lacks these scopes: {', '.join(sorted(missing))}. Add them at "
            "https://api.slack.com/apps, under OAuth & Permissions, and reinstall the app."
        )
    return Workspace(client, who["team_id"], who.get("team", ""), who["user_id"])


def _groups(ids: Collection[str]) -> set[str]:
    return {each for each in ids if each.startswith("S")}


def _code(error: SlackApiError) -> str:
    data = getattr(error.response, "data", None)
    return str(data.get("error") or "no reason given") if isinstance(data, dict) else "no answer"
