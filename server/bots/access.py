"""Who is answered: the operator's allow-lists and rate limit, and moderators' pauses and blocks.

Under a tenant's prefix:

    paused    set   channel ids
    blocked   set   user ids
"""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal

from persona import rate
from persona.database import Database
from persona.person import digest
from server.bots.incoming import Caller, Channel
from server.bots.rules import Rules

COMMANDS_PER_MINUTE = 30
_REPEAT_A_REFUSAL_AFTER_SECONDS = 10

Restriction = Literal["paused", "blocked"]


@dataclass(frozen=True)
class Access:
    database: Database
    rules: Rules

    async def refusal(self, caller: Caller) -> str | None:
        """Why they may not talk to the bot here, in words for them."""
        allow, channel = self.rules.allow, caller.channel
        if channel.direct:
            if not allow.direct_messages:
                return "I am not set up to answer direct messages."
        elif allow.channels is not None and allow.channels.isdisjoint(channel.lineage):
            return "I am not set up to answer in this channel."
        if await self.restricted(channel, "paused", channel.lineage):
            return "A moderator has paused me in this channel."
        listed = allow.users is None and allow.roles is None
        listed = listed or await _among(caller, allow.users or (), allow.roles or ())
        if not listed or await self.restricted(channel, "blocked", [caller.user]):
            return "I cannot answer you here. A moderator can tell you more."
        return None

    async def too_fast(self, caller: Caller, what: Literal["messages", "commands"]) -> str | None:
        """Spend one of their allowance. It is kept apart, so that erasure does not refill it."""
        most = self.rules.messages_per_minute if what == "messages" else COMMANDS_PER_MINUTE
        person = caller.channel.member(caller.user)
        spender = replace(person, platform=f"{person.platform} {what}")
        if seconds := math.ceil(await rate.wait_for(self.database, spender, most)):
            return f"The limit on {what} is {most} a minute. Please send that again in {seconds} s."
        return None

    async def is_news(self, caller: Caller, refusal: str) -> bool:
        """Whether to voice a refusal. A flood of messages must not cause a flood of refusals."""
        reason = refusal.partition(".")[0]
        key = f"{caller.channel.prefix}:refused:{digest(caller.user, reason)}"
        seconds = _REPEAT_A_REFUSAL_AFTER_SECONDS
        return bool(await self.database.run("SET", key, 1, "NX", "EX", seconds))

    async def moderates(self, caller: Caller) -> bool:
        listed = self.rules.moderators
        return await caller.moderates() or await _among(caller, listed, listed)

    async def restrict(self, channel: Channel, how: Restriction, which: str, *, on: bool) -> None:
        await self.database.run("SADD" if on else "SREM", _key(channel, how), which)

    async def restricted(
        self, channel: Channel, how: Restriction, among: Collection[str]
    ) -> set[str]:
        found = await self.database.run("SMISMEMBER", _key(channel, how), *among) if among else []
        return {each for each, is_in in zip(among, found, strict=True) if is_in}


async def _among(caller: Caller, users: Collection[str], roles: Collection[str]) -> bool:
    return caller.user in users or bool(roles and await caller.roles(roles))


def _key(channel: Channel, how: Restriction) -> str:
    return f"tactful:{{{digest('tenant', channel.platform, channel.tenant)}}}:{how}"
