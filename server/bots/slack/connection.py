"""The Socket Mode connection, and which of its events go to the bot."""

import asyncio
from collections.abc import Callable

from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult

from server.bots.bot import Bot
from server.bots.commands import SLASH, after_slash
from server.bots.promises import Promise
from server.bots.slack.events import Payload, SlackMessage, SlashCommand, by_a_person, channel_of
from server.bots.slack.workspace import Workspace, library_log

HOLD_SECONDS = 0.4
"""Slack deals events out among an app's connections, so two can arrive in either order."""


async def serve(
    bot: Bot,
    workspace: Workspace,
    app_token: str,
    ready: Callable[[], object],
    *,
    hold: float = HOLD_SECONDS,
) -> None:
    """Until cancelled. The library opens a new connection whenever one is lost."""

    async def fetch(promise: Promise) -> SlackMessage:
        found = await workspace.message(promise.channel.id, promise.thread, promise.message)
        if not by_a_person(found):  # It was deleted, and Slack left a note in its place.
            raise LookupError
        return SlackMessage(workspace, promise.channel, found)

    handler = AsyncSocketModeHandler(_app(bot, workspace, hold), app_token, ping_interval=5)
    try:
        await handler.connect_async()  # type: ignore[no-untyped-call]
        bot.watch(workspace.addressee, fetch)
        ready()
        await asyncio.Future()
    finally:
        # From here on, Slack sends events to another process, or tries again later.
        await handler.close_async()  # type: ignore[no-untyped-call]
        await bot.aclose()


def _app(bot: Bot, workspace: Workspace, hold: float) -> AsyncApp:
    async def authorize() -> AuthorizeResult:
        """Bolt's own would call Slack, and let the first events overtake one another."""
        return AuthorizeResult(
            enterprise_id=None,
            team_id=workspace.team,
            bot_user_id=workspace.bot_user,
            bot_token=workspace.client.token,
        )

    app = AsyncApp(name="tactful", client=workspace.client, authorize=authorize, logger=library_log)

    @app.event("message")
    async def on_message(event: Payload, body: Payload) -> None:
        is_open = event.get("channel_type") == "channel" and not body.get("is_ext_shared_channel")
        channel = channel_of(workspace, event["channel"], is_open=is_open)
        if event.get("subtype") == "message_deleted":
            bot.unsay(channel, event["deleted_ts"])
        elif event.get("subtype") == "message_changed":
            changed = event["message"]
            if changed.get("subtype") == "tombstone":  # A deleted message that has replies.
                bot.unsay(channel, changed["ts"])
            elif by_a_person(changed) and "edited" in changed:
                bot.amend(SlackMessage(workspace, channel, changed))
        elif by_a_person(event) and (message := SlackMessage(workspace, channel, event)).addressed:
            bot.hear(message, hold=hold)

    @app.event("app_mention")
    async def on_mention(event: Payload) -> None:
        """The manifest does not ask for these, but an app that was set up by hand may.

        They do not say whether the channel is open, so the `message` event gets a head start.
        """
        if by_a_person(event) and "edited" not in event:
            await asyncio.sleep(2 * hold)
            if bot.open:
                bot.hear(SlackMessage(workspace, channel_of(workspace, event["channel"]), event))

    @app.command(SLASH)
    async def on_command(ack: AsyncAck, command: Payload) -> None:
        await ack()
        bot.obey(SlashCommand(workspace, command), after_slash(command.get("text", "")))

    return app
