"""One message's turn: gather what was said before it, ask the agent, and keep the reply."""

import asyncio
import logging
import time
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace

from agent import Agent
from agent.exchange import Done, Message, Request
from persona import Choices, StoreError
from server.bots.access import Access
from server.bots.commands import COMMANDS
from server.bots.history import history
from server.bots.incoming import Channel, Incoming, Said
from server.bots.splitting import closed
from server.bots.tasks import stop
from server.bots.threads import MOST_MESSAGES, Asked, Thread, Threads
from server.metrics import measured

OFFER = (
    "I keep only this conversation, briefly. If you would like me to remember you, use "
    f"{COMMANDS['remember'].usage}."
)
NO_WORDS = (
    "I could see no words in that. Mention me along with your message, "
    f"or use {COMMANDS['help'].usage}."
)

_READ_THE_THREAD_WITHIN_SECONDS = 30
_STILL_WANTED_SECONDS = 0.5

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Answerer:
    agent: Agent
    threads: Threads
    access: Access

    async def answer(self, message: Incoming) -> str | None:
        """What to post, or None if the message was deleted or its writer forgotten."""
        channel = message.channel
        if not (asked := await self.threads.asked(channel, message.id)):
            return None
        if kept := await self.threads.reply(channel, asked.id):
            return kept.text  # The process that wrote it died before posting it.
        said = await message.read()
        if asked.text:  # It was edited while it waited.
            said = replace(said, text=asked.text)
        if not said.text:
            await self.threads.discard(channel, asked)
            return (
                f"I cannot read {said.unread}. Please paste the text." if said.unread else NO_WORDS
            )
        await self.threads.word(channel, asked, said)

        person = channel.member(message.user)
        thread = await self.threads.before(channel, asked)
        shown = await _earlier(message)
        choices = (await self.agent.store.profile(person)).choices
        request = await self._request(channel, asked, said, thread, shown or [], choices)
        done = await self._while_wanted(channel, asked, request)
        if not (done and await self.threads.keep(channel, asked, done, thread)):
            return None

        unread = [said.unread, "the rest of this thread" * (shown is None)]
        notes = [f"I could not read {each}." for each in unread if each]
        # Someone in a crisis is not to be sold anything.
        may_offer = choices.memory is None and done.explanation.listener.crisis < 0.5
        if may_offer and await self.threads.first_offer(person):
            notes.append(OFFER)
        return f"{closed(done.reply)}\n\n_{' '.join(notes)}_" if notes else done.reply

    async def _request(
        self,
        channel: Channel,
        asked: Asked,
        said: Said,
        thread: Thread,
        shown: list[Said],
        choices: Choices,
    ) -> Request:
        person, rules = channel.member(asked.user), self.access.rules
        since = await self.threads.started(channel, asked.user)
        others = {each.user for each in shown if each.user} | {a.user for a, _ in thread.exchanges}
        blocked = await self.access.restricted(channel, "blocked", others)
        past = history(said, thread, shown, since=since, without=blocked)
        conversation = f"{channel.id}/{asked.thread}/{since:.3f}"
        older: list[Message] = []
        if choices.memory and channel.direct and not asked.thread:
            # With a profile, a direct conversation outlasts the brief thread.
            conversations = self.agent.store.conversations
            for turn in await conversations.turns(person, conversation, last=MOST_MESSAGES):
                if turn.time < time.time() - self.threads.lasts:
                    older += [Message("user", turn.message), Message("assistant", turn.reply)]
        return Request(
            said.text,
            person,
            conversation,
            (*older, *past.messages),
            character=rules.character_in(channel),
            tone=None if choices.tone else rules.tone_in(channel),
            speaker=past.speaker,
            audience=channel.audience,
            remember=False,
            in_community=True,
        )

    async def _while_wanted(self, channel: Channel, asked: Asked, request: Request) -> Done | None:
        """An erasure may come through another process, so Redis is asked now and then."""
        turn = asyncio.create_task(self._turn(request))
        try:
            while not (await asyncio.wait([turn], timeout=_STILL_WANTED_SECONDS))[0]:
                with suppress(StoreError):
                    if not await self.threads.asked(channel, asked.id):
                        return None
            if turn.exception() and not await self.threads.asked(channel, asked.id):
                return None
            return turn.result()
        finally:
            await stop(turn)

    async def _turn(self, request: Request) -> Done:
        async with aclosing(measured(self.agent.turn(request))) as events:
            (done,) = [event async for event in events if isinstance(event, Done)]
        return done


async def _earlier(message: Incoming) -> list[Said] | None:
    """None if the platform will not say. The reply then rests on the brief thread alone."""
    try:
        async with asyncio.timeout(_READ_THE_THREAD_WITHIN_SECONDS):
            return list(await message.earlier(MOST_MESSAGES))
    except Exception as error:
        _log.warning("A thread could not be read: %s", type(error).__name__)
        return None
