"""Signing in to Discord, the gateway connection, and which of its events go to the bot."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import discord
import yarl
from aiohttp import ClientError
from discord import app_commands
from discord.gateway import DiscordWebSocket
from discord.http import Route

from server.bots.bot import Bot
from server.bots.commands import COMMANDS, SLASH, Call, Command
from server.bots.discord.events import (
    DiscordMessage,
    SlashCommand,
    addressee,
    by_a_person,
    channel_of,
)
from server.bots.incoming import SetupError
from server.bots.promises import Promise

API_URL = Route.BASE
GATEWAY_URL = str(DiscordWebSocket.DEFAULT_GATEWAY)
TOKEN_IS_AT = (
    "Open your application at https://discord.com/developers/applications, go to Bot, and choose "
    "Reset Token. The client secret and the public key are other things."
)
PERMISSIONS = discord.Permissions(
    view_channel=True, send_messages=True, send_messages_in_threads=True, read_message_history=True
)

_ALREADY_ANSWERED = (40060, 10062)

# Otherwise each start brings warnings that voice is not supported.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Credentials:
    token: str = field(repr=False)
    api_url: str = API_URL
    gateway_url: str = GATEWAY_URL


@dataclass(frozen=True)
class Application:
    name: str
    invite: str
    reads_threads: bool
    """Whether its owner has switched on the Message Content intent."""


async def sign_in(credentials: Credentials) -> Application:
    """Raises `SetupError` if the token is wrong."""
    _aim_at(credentials)
    async with discord.Client(intents=discord.Intents(guilds=True)) as client:
        with _reported():
            await client.login(credentials.token)
        flags = client.application_flags
        return Application(
            name=client.user.name if client.user else "",
            invite=discord.utils.oauth_url(client.application_id or 0, permissions=PERMISSIONS),
            reads_threads=flags.gateway_message_content or flags.gateway_message_content_limited,
        )


async def serve(
    bot: Bot, credentials: Credentials, application: Application, ready: Callable[[], object]
) -> None:
    """Until cancelled. The library resumes a lost connection, and Discord replays its events."""
    _aim_at(credentials)
    async with _Client(bot, application, ready) as client:
        # In a task of its own, so that the connection outlives the turns that are finishing.
        connection = asyncio.create_task(client.start(credentials.token))
        try:
            with _reported():
                await asyncio.shield(connection)
        finally:
            try:
                await bot.aclose()
            finally:
                connection.cancel()
                await asyncio.gather(connection, return_exceptions=True)


class _Client(discord.Client):
    def __init__(self, bot: Bot, application: Application, ready: Callable[[], object]) -> None:
        intents = discord.Intents(
            guilds=True, messages=True, message_content=application.reads_threads
        )
        super().__init__(
            intents=intents, allowed_mentions=discord.AllowedMentions.none(), max_messages=None
        )
        self._bot = bot
        self._announce: Callable[[], object] | None = ready
        self._tree = app_commands.CommandTree(self)

    async def setup_hook(self) -> None:
        group = app_commands.Group(name=SLASH[1:], description="Talk to Tactful about Tactful")
        for command in COMMANDS.values():
            group.add_command(self._subcommand(command))
        self._tree.add_command(group)
        try:
            await self._tree.sync()
        except discord.HTTPException as error:  # Those of an earlier start still work.
            _log.error("Discord did not take the slash commands (HTTP %s).", error.status)

    async def on_connect(self) -> None:
        if announce := self._announce:
            self._announce = None
            self._bot.watch(addressee(self), self._fetch)
            announce()

    async def on_message(self, message: discord.Message) -> None:
        if self._bot.open and by_a_person(message):
            incoming = DiscordMessage(self, message)
            if incoming.addressed:
                self._bot.hear(incoming)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        if by_a_person(event.message) and event.message.edited_at:
            self._bot.amend(DiscordMessage(self, event.message))

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        self._bot.unsay(channel_of(event.guild_id, event.channel_id), str(event.message_id))

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        for message in event.message_ids:
            self._bot.unsay(channel_of(event.guild_id, event.channel_id), str(message))

    async def _fetch(self, promise: Promise) -> DiscordMessage:
        await self.wait_until_ready()  # Until then, channels and roles are not known.
        number = int(promise.channel.id)
        channel: Any = self.get_partial_messageable(number)
        if not promise.channel.direct:
            channel = self.get_channel(number) or await self.fetch_channel(number)
        message = await channel.fetch_message(int(promise.message))
        if message.guild:  # Unlike an event, it comes without its writer's roles.
            message.author = await message.guild.fetch_member(message.author.id)
        return DiscordMessage(self, message)

    def _subcommand(self, command: Command) -> app_commands.Command[Any, ..., None]:
        async def plain(interaction: discord.Interaction) -> None:
            await self._obey(interaction, Call(command))

        @app_commands.choices(to=[app_commands.Choice(name=c, value=c) for c in command.choices])
        async def with_choice(interaction: discord.Interaction, to: str) -> None:
            await self._obey(interaction, Call(command, to))

        async def with_member(interaction: discord.Interaction, member: discord.User) -> None:
            await self._obey(interaction, Call(command, member.mention))

        callback: Any = with_choice if command.choices else plain
        return app_commands.Command(
            name=command.name,
            description=command.summary,
            callback=with_member if command.takes_member else callback,
        )

    async def _obey(self, interaction: discord.Interaction, call: Call) -> None:
        """Discord takes one acknowledgement, within 3 s, so it decides between two processes."""
        if not self._bot.open:
            return
        try:
            await interaction.response.defer(ephemeral=True)
        except discord.HTTPException as error:
            if error.code not in _ALREADY_ANSWERED:
                raise
        else:
            self._bot.obey(SlashCommand(interaction), call)


def _aim_at(credentials: Credentials) -> None:
    """The library has no other way to be told its addresses. The defaults leave it as it is."""
    if (credentials.api_url, credentials.gateway_url) != (API_URL, GATEWAY_URL):
        Route.BASE = credentials.api_url.rstrip("/")
        DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(credentials.gateway_url)


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except discord.LoginFailure:
        raise SetupError(f"Discord refused the bot token. {TOKEN_IS_AT}") from None
    except (discord.ConnectionClosed, discord.PrivilegedIntentsRequired) as error:
        advice = TOKEN_IS_AT if getattr(error, "code", None) == 4004 else "Start the bot again."
        code = getattr(error, "code", 4014)
        raise SetupError(f"Discord ended the connection with code {code}. {advice}") from None
    except (discord.HTTPException, ClientError, TimeoutError) as error:
        raise SetupError(f"Discord cannot be reached: {str(error) or 'no answer'}.") from None
