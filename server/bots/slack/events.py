"""Slack's messages and slash commands, as the bot takes them."""

from collections.abc import Collection, Mapping
from typing import Any

from slack_sdk.errors import SlackRequestError
from slack_sdk.webhook.async_client import AsyncWebhookClient

from persona.audience import PRIVATE, PUBLIC
from server.bots.incoming import Channel, File, Said, unaddressed
from server.bots.slack.text import MENTION, markdown_pieces, mrkdwn_pieces, readable
from server.bots.slack.workspace import QUIET, Workspace, library_log, patience

PLATFORM = "slack"

_WRITTEN_BY_PEOPLE = (None, "file_share", "thread_broadcast", "me_message")
_SLACKBOT = "USLACKBOT"
_WORKING = "hourglass_flowing_sand"
_MOST_NAMES = 10

Payload = Mapping[str, Any]


def by_a_person(message: Payload) -> bool:
    return (
        message.get("subtype") in _WRITTEN_BY_PEOPLE
        and not message.get("bot_id")
        and message.get("user") not in (None, _SLACKBOT)
    )


def channel_of(workspace: Workspace, channel: str, *, is_open: bool = False) -> Channel:
    audience = PRIVATE if channel.startswith("D") else PUBLIC if is_open else channel
    return Channel(PLATFORM, workspace.team, channel, audience)


class _Member:
    def __init__(self, workspace: Workspace, channel: Channel, user: str, event: str) -> None:
        self.id = event
        self.channel = channel
        self.user = user
        self._workspace = workspace
        self._client = workspace.client

    async def roles(self, among: Collection[str]) -> set[str]:
        return await self._workspace.groups_of(self.user, among)

    async def moderates(self) -> bool:
        return await self._workspace.administers(self.user)

    def other_tenants(self) -> Collection[str]:
        return ()

    async def tell(self, text: str, file: File | None = None) -> None:
        if file:  # A file cannot be ephemeral.
            await self._client.files_upload_v2(
                channels=[self.user], filename=file.name, file=file.content, initial_comment=text
            )
            text = "I have sent you the file as a direct message."
        for piece in mrkdwn_pieces(text):
            await self._whisper(piece)

    async def _whisper(self, mrkdwn: str) -> None:
        raise NotImplementedError


class SlashCommand(_Member):
    def __init__(self, workspace: Workspace, command: Payload) -> None:
        channel = channel_of(workspace, command["channel_id"])
        super().__init__(workspace, channel, command["user_id"], command["trigger_id"])
        self._response = AsyncWebhookClient(
            command["response_url"], retry_handlers=patience(), logger=library_log
        )

    async def _whisper(self, mrkdwn: str) -> None:
        """This reaches them even in a channel that the bot is not in."""
        sent = await self._response.send_dict(
            {"text": mrkdwn, "response_type": "ephemeral", **QUIET}
        )
        if sent.status_code != 200:
            raise SlackRequestError(f"Slack answered {sent.status_code} to a command's response.")


class SlackMessage(_Member):
    replies_to: str | None = None
    takes_commands = True

    def __init__(self, workspace: Workspace, channel: Channel, message: Payload) -> None:
        super().__init__(workspace, channel, message["user"], message["ts"])
        self.addressee = workspace.addressee
        self._message = message
        self._parent: str | None = message.get("thread_ts")
        self.text = self._unaddressed(message)
        self.thread = self._parent or ("" if channel.direct else self.id)

    @property
    def addressed(self) -> bool:
        mentioned = MENTION.findall(self._message.get("text") or "")
        return self.channel.direct or self._workspace.bot_user in mentioned

    async def read(self) -> Said:
        return await self._said(self._message)

    async def earlier(self, most: int) -> list[Said]:
        if not self._parent:
            return []
        thread = await self._workspace.thread(self.channel.id, self._parent, before=self.id)
        found = [each for each in thread if by_a_person(each) or self._is_ours(each)]
        del found[1 : max(len(found) - most + 1, 1)]  # The opening says what the thread is about.
        return [await self._said(each) for each in found]

    async def show_work(self) -> None:
        await self._workspace.mark(self.channel.id, self.id, _WORKING)

    async def reply(self, text: str) -> list[str]:
        return [
            await self._workspace.post(self.channel.id, self.thread or None, piece)
            for piece in markdown_pieces(text)
        ]

    async def notice(self, text: str) -> None:
        await self.tell(text)

    async def _whisper(self, mrkdwn: str) -> None:
        # Slack would not show it in a thread that has no replies yet.
        await self._client.chat_postEphemeral(
            channel=self.channel.id, user=self.user, thread_ts=self._parent, text=mrkdwn
        )

    async def _said(self, message: Payload) -> Said:
        name_of, text = self._workspace.name_of, self._unaddressed(message)
        user = None if self._is_ours(message) else message["user"]
        mentioned = list(dict.fromkeys(MENTION.findall(text)))[:_MOST_NAMES]
        forwarded = any(each.get("is_share") for each in message.get("attachments", ()))
        return Said(
            id=message["ts"],
            time=float(message["ts"]),
            user=user,
            name=await name_of(user) if user and not self.channel.direct else "",
            text=readable(text, {each: await name_of(each) for each in mentioned}),
            unread="attachments" if message.get("files") or forwarded else "",
        )

    def _is_ours(self, message: Payload) -> bool:
        return message.get("user") == self._workspace.bot_user

    def _unaddressed(self, message: Payload) -> str:
        mention = rf"<@{self._workspace.bot_user}(\|[^<>]*)?>"
        return unaddressed(message.get("text") or "", mention)
