"""What an adapter hands to the bot: who is asking, where, and how to answer them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from persona import Person
from persona.audience import PRIVATE
from persona.person import digest


class SetupError(Exception):
    """The bot cannot run as it is set up. The message tells the operator what to change."""


@dataclass(frozen=True)
class Channel:
    platform: str
    tenant: str
    """The workspace or server."""
    id: str
    audience: str = PRIVATE
    within: tuple[str, ...] = ()
    """What holds it, nearest first, such as a thread's channel and that channel's category."""

    @property
    def direct(self) -> bool:
        return self.audience == PRIVATE

    @property
    def lineage(self) -> tuple[str, ...]:
        return self.id, *self.within

    @property
    def prefix(self) -> str:
        """The start of this channel's Redis keys, which share a Cluster slot."""
        return f"tactful:{{{digest('channel', self.platform, self.tenant, self.id)}}}"

    def member(self, user: str) -> Person:
        return Person(self.tenant, self.platform, user)


@dataclass(frozen=True)
class Said:
    """A message as the platform shows it."""

    id: str
    time: float
    user: str | None
    """None if the bot wrote it."""
    name: str
    text: str
    unread: str = ""
    """What came with it that cannot be read, such as "the attachment"."""


@dataclass(frozen=True)
class File:
    name: str
    content: bytes


class Caller(Protocol):
    """Someone who has sent the bot a command or a message."""

    id: str
    """The same each time that the platform repeats the event."""
    channel: Channel
    user: str

    async def roles(self, among: Collection[str]) -> set[str]:
        """Which of these they hold."""

    async def moderates(self) -> bool:
        """Whether the platform itself counts them as a moderator."""

    def other_tenants(self) -> Collection[str]:
        """Where else an erasure that is asked for here applies."""

    async def tell(self, text: str, file: File | None = None) -> None:
        """Show this to them alone. It is Markdown with no more than bold, code and escapes."""


class Incoming(Caller, Protocol):
    """A message to the bot. Within a channel, ids sort by `rank` as the messages were sent."""

    addressee: str
    """The bot's own id on the platform."""
    text: str
    """As typed, without the mention of the bot."""
    thread: str
    """Empty where the whole channel is one conversation."""
    replies_to: str | None
    """A message whose thread this one joins, if that is known."""
    takes_commands: bool
    """Whether `tell` shows its text in this very channel."""

    async def read(self) -> Said: ...

    async def earlier(self, most: int) -> Sequence[Said]:
        """What the platform shows before it in its thread, without other bots' messages."""

    async def show_work(self) -> None:
        """Show that an answer is coming, until cancelled."""

    async def reply(self, text: str) -> Sequence[str]:
        """Post any Markdown, of any length, pinging no one. The ids of the posts."""

    async def notice(self, text: str) -> None:
        """Say why there is no reply, as quietly as the platform allows."""


def unaddressed(text: str, mention: str) -> str:
    """Without the bot's mention at either end. Anywhere else, it is part of a sentence."""
    return re.sub(rf"\A{mention}[,:]?|{mention}\Z", "", text.strip()).strip()


def rank(message: str) -> str:
    """Slack's timestamps and Discord's snowflakes both grow with time."""
    return message.zfill(24)
