"""The life of a message or a command, from its arrival to its answer or to the reason for none."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress

from agent import Agent
from persona import StoreError
from server.bots import commands
from server.bots.access import Access
from server.bots.answering import Answerer
from server.bots.commands import Call, Desk
from server.bots.failures import BUSY, STOPPING, Way, explained, tell
from server.bots.incoming import Caller, Channel, Incoming
from server.bots.order import Claims, Ticket
from server.bots.promises import RENEW_SECONDS, Held, Promise, Promises
from server.bots.rules import Rules
from server.bots.tasks import started, stop
from server.bots.threads import Asked, Threads

TURNS_AT_ONCE = 8
MOST_WAITING = 1000
GRACE_SECONDS = 20
_LAST_WORDS_SECONDS = 5

Fetch = Callable[[Promise], Awaitable[Incoming]]
"""Gets a message from the platform again."""

_log = logging.getLogger(__name__)


class Bot:
    """`hear`, `obey`, `amend` and `unsay` return at once, so events are acknowledged in time."""

    def __init__(self, agent: Agent, rules: Rules, *, grace: float = GRACE_SECONDS) -> None:
        database = agent.store.database
        self._access = Access(database, rules)
        self._threads = Threads(database, 60 * rules.thread_minutes)
        self._claims = Claims(database)
        self._promises = Promises(database)
        self._desk = Desk(agent.store, self._threads, self._access)
        self._answerer = Answerer(agent, self._threads, self._access)
        self._room = asyncio.Semaphore(TURNS_AT_ONCE)
        self._jobs: set[asyncio.Task[None]] = set()
        self._signs: set[asyncio.Task[None]] = set()
        self._watches: set[asyncio.Task[None]] = set()
        self._grace = grace
        self.open = True

    def watch(self, addressee: str, fetch: Fetch) -> None:
        """From now on, answer the messages that a process of the same bot left when it died."""
        started(self._watch(addressee, fetch), self._watches)

    def hear(self, message: Incoming, *, hold: float = 0) -> None:
        """`hold` is how long an earlier message may take to reach another process."""
        self._take_up(self._telling(self._hear(message, hold), message.reply, message.tell))

    def obey(self, caller: Caller, call: Call) -> None:
        self._take_up(self._telling(self._obey(caller, call), caller.tell))

    def amend(self, message: Incoming) -> None:
        """An edit changes what later replies see. It is not answered again."""
        self._take_up(self._telling(self._amend(message)))

    def unsay(self, channel: Channel, message: str) -> None:
        self._take_up(self._telling(self._unsay(channel, message)))

    async def settle(self, timeout: float | None = None) -> None:  # noqa: ASYNC109
        """Wait for all that has been taken up so far."""
        if self._jobs:
            await asyncio.wait(self._jobs, timeout=timeout)

    async def aclose(self) -> None:
        """Finish what can be finished in time, and say so to those who still wait."""
        self.open = False
        try:
            await self.settle(self._grace)
        finally:
            for job in self._jobs:
                job.cancel()
            await self.settle()
            await asyncio.gather(*map(stop, self._watches))
            with suppress(TimeoutError):
                await asyncio.wait_for(
                    asyncio.gather(*self._signs, return_exceptions=True), _LAST_WORDS_SECONDS
                )

    def _take_up(self, work: Coroutine[None, None, None]) -> None:
        started(work, self._jobs)

    async def _telling(self, work: Coroutine[None, None, None], *ways: Way) -> None:
        """A failure is told in the first of these ways that works."""
        task = asyncio.create_task(work)
        try:
            await asyncio.shield(task)
        except asyncio.CancelledError:
            await stop(task)
            with suppress(TimeoutError):
                async with asyncio.timeout(_LAST_WORDS_SECONDS):
                    await tell(STOPPING, *ways)
            raise
        except Exception as error:
            await tell(explained(error), *ways)

    async def _obey(self, caller: Caller, call: Call) -> None:
        if await self._claims.first(caller):
            await self._desk.serve(caller, call)

    async def _hear(self, message: Incoming, hold: float) -> None:
        if not (ticket := await self._claims.ticket(message)):
            return
        try:
            if call := commands.typed(message.text):
                await self._obey_typed(message, call)
            elif await self._admitted(message):
                asked = Asked(
                    id=message.id, thread=ticket.thread, time=time.time(), user=message.user
                )
                await self._threads.expect(message.channel, asked)
                held = await self._promises.make(message, ticket.thread)
                async with self._promises.keeping(held):
                    await asyncio.sleep(hold)
                    await self._in_turn(message, ticket, asked, held)
        finally:
            await ticket.leave()

    async def _watch(self, addressee: str, fetch: Fetch) -> None:
        while True:
            with suppress(StoreError):
                await self._promises.renew()
                for held in await self._promises.take_lapsed(addressee) if self.open else ():
                    ticket = self._claims.inherited(held.promise)
                    await ticket.wait()  # Here, so that they line up as they were sent.
                    self._take_up(self._telling(self._take_over(held, ticket, fetch)))
            await asyncio.sleep(RENEW_SECONDS)

    async def _take_over(self, held: Held, ticket: Ticket, fetch: Fetch) -> None:
        try:
            async with self._promises.keeping(held):
                if not (asked := await self._threads.asked(ticket.channel, ticket.message)):
                    return
                try:
                    message = await fetch(held.promise)
                except Exception as error:  # Most likely it was deleted meanwhile.
                    _log.warning("A message could not be taken over: %s", type(error).__name__)
                    await self._threads.discard(ticket.channel, asked)
                else:
                    answering = self._in_turn(message, ticket, asked, held)
                    await self._telling(answering, message.reply, message.tell)
        finally:
            await ticket.leave()

    async def _obey_typed(self, message: Incoming, call: Call) -> None:
        if message.takes_commands:
            await self._desk.serve(message, call)
        elif await self._admitted(message):
            await message.notice(f"Use {call.command.usage}, so that only you see the answer.")

    async def _admitted(self, message: Incoming) -> bool:
        refusal = (
            await self._access.refusal(message)
            or await self._access.too_fast(message, "messages")
            or (BUSY if len(self._jobs) > MOST_WAITING else None)
        )
        if refusal:
            await self._refuse(message, refusal)
        return not refusal

    async def _refuse(self, message: Incoming, refusal: str) -> None:
        if await self._access.is_news(message, refusal):
            await message.notice(refusal)

    async def _in_turn(self, message: Incoming, ticket: Ticket, asked: Asked, held: Held) -> None:
        async with ticket.turn():
            await self._answer(message, ticket, asked, held)

    async def _answer(self, message: Incoming, ticket: Ticket, asked: Asked, held: Held) -> None:
        working = started(_show_work(message), self._signs)
        replied = False
        try:
            async with self._room:
                # A pause or a block also stops what was waiting when it came.
                if refusal := await self._access.refusal(message):
                    await self._refuse(message, refusal)
                    return
                text = await self._answerer.answer(message)
            if text and not await self._promises.was_taken(held):
                posts = await message.reply(text)
                replied = True
                with suppress(StoreError):
                    await self._claims.posted(ticket, posts)
        except Exception as error:  # Told here, so that it too comes in the thread's order.
            await tell(explained(error), message.reply, message.tell)
        finally:
            working.cancel()
            if not (replied or await self._promises.was_taken(held)):
                with suppress(StoreError):
                    await self._threads.discard(message.channel, asked)

    async def _amend(self, message: Incoming) -> None:
        if asked := await self._threads.asked(message.channel, message.id):
            await self._threads.word(message.channel, asked, await message.read())

    async def _unsay(self, channel: Channel, message: str) -> None:
        if asked := await self._threads.asked(channel, message):
            await self._threads.discard(channel, asked)


async def _show_work(message: Incoming) -> None:
    try:
        await message.show_work()
    except Exception as error:
        _log.warning("The bot could not show that it is working: %s", type(error).__name__)
