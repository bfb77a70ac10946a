"""Discord's messages and slash commands, as the bot takes them."""

import asyncio
import io
import re
from collections.abc import Collection
from typing import Any

import discord

from persona.audience import PUBLIC
from server.bots.discord.text import pieces
from server.bots.incoming import Channel, File, Said, unaddressed

PLATFORM = "discord"
DIRECT = "direct"
"""The tenant of direct messages, which belong to no server."""
LARGEST_TEXT_FILE = 100_000

_NOTICES_LAST_SECONDS = 30
_LONGEST_CHAIN = 10
_WRITTEN = (discord.MessageType.default, discord.MessageType.reply)


def by_a_person(message: discord.Message) -> bool:
    author = message.author
    return message.type in _WRITTEN and not (author.bot or author.system or message.webhook_id)


def addressee(client: discord.Client) -> str:
    return str(client.application_id)


def channel_of(guild: int | None, channel_id: int, channel: object = None) -> Channel:
    """A channel is open only if everyone can see it. One that is not known counts as closed."""
    if guild is None:
        return Channel(PLATFORM, DIRECT, str(channel_id))
    audience, within = str(channel_id), list[int | None]()
    if isinstance(channel, discord.Thread):
        within.append(channel.parent_id)
        if not channel.is_private():
            audience = PUBLIC if _is_open(channel.parent) else str(channel.parent_id)
        channel = channel.parent
    elif _is_open(channel):
        audience = PUBLIC
    within.append(getattr(channel, "category_id", None))
    lineage = tuple(str(each) for each in within if each)
    return Channel(PLATFORM, str(guild), str(channel_id), audience, lineage)


def _is_open(channel: object) -> bool:
    return (
        isinstance(channel, discord.abc.GuildChannel)
        and not getattr(channel, "nsfw", False)
        and channel.permissions_for(channel.guild.default_role).view_channel
        and all(each.view_channel is not False for each in channel.overwrites.values())
    )


class _Member:
    def __init__(
        self, client: discord.Client, channel: Channel, user: discord.abc.User, event: int
    ) -> None:
        self.id = str(event)
        self.channel = channel
        self.user = str(user.id)
        self._client = client
        self._member = user if isinstance(user, discord.Member) else None

    async def roles(self, among: Collection[str]) -> set[str]:
        return {str(role.id) for role in self._member.roles} & set(among) if self._member else set()

    async def moderates(self) -> bool:
        if not self._member:
            return False
        permissions = self._member.resolved_permissions or self._member.guild_permissions
        return permissions.administrator or permissions.manage_guild or permissions.moderate_members

    def other_tenants(self) -> Collection[str]:
        """Someone who has left a server can still be forgotten there, through a direct message."""
        return [str(guild.id) for guild in self._client.guilds] if self.channel.direct else ()

    async def tell(self, text: str, file: File | None = None) -> None:
        files = [discord.File(io.BytesIO(file.content), file.name)] if file else []
        for piece in pieces(text):
            await self._whisper(piece, suppress_embeds=True, **({"files": files} if files else {}))
            files = []

    async def _whisper(self, text: str, **options: Any) -> None:
        raise NotImplementedError


class SlashCommand(_Member):
    def __init__(self, interaction: discord.Interaction) -> None:
        channel = channel_of(interaction.guild_id, interaction.channel_id or 0, interaction.channel)
        super().__init__(interaction.client, channel, interaction.user, interaction.id)
        self._interaction = interaction

    async def _whisper(self, text: str, **options: Any) -> None:
        await self._interaction.followup.send(text, ephemeral=True, **options)


class DiscordMessage(_Member):
    def __init__(self, client: discord.Client, message: discord.Message) -> None:
        guild = message.guild.id if message.guild else getattr(message.channel, "guild_id", None)
        channel = channel_of(guild, message.channel.id, message.channel)
        super().__init__(client, channel, message.author, message.id)
        self.addressee = addressee(client)
        self._message = message
        self.text = self._unaddressed(message.content)
        self.takes_commands = channel.direct
        self.replies_to: str | None = None
        self.thread = ""
        if not (channel.direct or isinstance(message.channel, discord.Thread)):
            parent = message.reference and message.reference.message_id
            self.replies_to = str(parent) if parent else None
            self.thread = self.replies_to or self.id

    @property
    def addressed(self) -> bool:
        """A mention of the bot's own role counts, since it looks just like one of the bot."""
        message, parent = self._message, _parent(self._message)
        return (
            self.channel.direct
            or self._client.user in message.mentions
            or bool(message.guild and message.guild.self_role in message.role_mentions)
            or bool(parent and parent.author == self._client.user)
        )

    async def read(self) -> Said:
        """Discord turns a long paste into a text file, so those are read."""
        message, parent = self._message, _parent(self._message)
        texts, unread, room = [], "", LARGEST_TEXT_FILE
        if parent and not parent.content and not self.channel.direct:
            unread = "the message that you replied to"
        for attachment in message.attachments:
            if (attachment.content_type or "").startswith("text/") and attachment.size <= room:
                texts.append((await attachment.read()).decode("utf-8-sig", "replace"))
                room -= attachment.size
            else:
                unread = "attachments other than short text files"
        return self._said(message, *texts, unread=unread)

    async def earlier(self, most: int) -> list[Said]:
        """Without the Message Content intent, only the message replied to can have words."""
        message, readable = self._message, self._client.intents.message_content
        found = []
        if readable and isinstance(message.channel, discord.Thread):
            found = [each async for each in message.channel.history(limit=most, before=message)]
            # A thread that was started from a message opens with a pointer to it.
            pointer = discord.MessageType.thread_starter_message
            found += filter(None, [_parent(each) for each in found if each.type is pointer])
        elif parent := _parent(message):
            found = [parent]
            while readable and len(found) < _LONGEST_CHAIN and parent.reference:
                if not (parent := _parent(await parent.fetch())):
                    break
                found.append(parent)
        ours = self._client.user
        return [self._said(each) for each in found if by_a_person(each) or each.author == ours]

    async def show_work(self) -> None:
        async with self._message.channel.typing():
            await asyncio.Future()

    async def reply(self, text: str, **options: Any) -> list[str]:
        posts: list[str] = []
        for piece in pieces(text):
            if not (posts or self.channel.direct):
                options["reference"] = self._message.to_reference(fail_if_not_exists=False)
            post = await self._message.channel.send(piece, suppress_embeds=True, **options)
            posts.append(str(post.id))
            options.pop("reference", None)
        return posts

    async def notice(self, text: str) -> None:
        """Only a slash command's answer can be ephemeral, so in a server this deletes itself."""
        await self.reply(text, delete_after=None if self.channel.direct else _NOTICES_LAST_SECONDS)

    async def _whisper(self, text: str, **options: Any) -> None:
        message = self._message
        await (message.channel if self.channel.direct else message.author).send(text, **options)

    def _said(self, message: discord.Message, *files: str, unread: str = "") -> Said:
        names = {f"@{each.id}": f"@{each.display_name}" for each in message.mentions}
        names |= {f"@&{each.id}": f"@{each.name}" for each in message.role_mentions}
        names |= {f"#{c.id}": f"#{c.name}" for c in message.channel_mentions if _is_open(c)}
        text = re.sub(
            r"<(@&?|#)!?(\d+)>",
            lambda m: names.get(m[1] + m[2], "#channel" if m[1] == "#" else "@someone"),
            self._unaddressed(message.content),
        )
        ours = message.author == self._client.user
        return Said(
            id=str(message.id),
            time=message.created_at.timestamp(),
            user=None if ours else str(message.author.id),
            name="" if self.channel.direct else message.author.display_name,
            text="\n\n".join([text, *files]).strip(),
            unread=unread,
        )

    def _unaddressed(self, content: str) -> str:
        guild, user = self._message.guild, self._client.user
        role = guild.self_role if guild else None
        return unaddressed(content, rf"<@(!?{user and user.id}|&{role and role.id})>")


def _parent(message: discord.Message) -> discord.Message | None:
    parent = message.reference and message.reference.resolved
    return parent if isinstance(parent, discord.Message) else None
