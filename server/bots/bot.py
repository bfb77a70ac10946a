"""The life of a message or a command, from its arrival to its answer or to the reason for none."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress

from agent import Agent
from agent.errors import AgentError, BadRequest, ModelBusy, ModelTimeout
from persona import StoreError
from persona.errors import Busy
from server.bots import commands
from server.bots.access import Access
from server.bots.answering import Answerer
from server.bots.commands import Call, Desk
from server.bots.incoming import Caller, Channel, Incoming
from server.bots.order import Claims, Ticket
from server.bots.rules import Rules
from server.bots.tasks import started, stop
from server.bots.threads import Asked, Threads

TURNS_AT_ONCE = 8
MOST_WAITING = 1000
GRACE_SECONDS = 20
_LAST_WORDS_SECONDS = 5

_BUSY = "I have too much to answer just now. Please send that again in a while."
_STOPPING = "I am being restarted and could not answer that. Please send it again in a minute."
# The first that fits is said. An error's own words may name hosts, so they go to the log.
_FAILURES: dict[type[Exception], str] = {
    ModelTimeout: "My language model took too long, so I have no answer. Please try again.",
    ModelBusy: _BUSY,
    Busy: _BUSY,
    AgentError: "My language model failed, so I have no answer. Please try again.",
    StoreError: "I cannot reach my storage, so I could not do that. Please try again.",
    Exception: "Something went wrong on my side, and I could not finish that. Please try again.",
}

_log = logging.getLogger(__name__)


class Bot:
    """`hear`, `obey`, `amend` and `unsay` return at once, so events are acknowledged in time."""

    def __init__(self, agent: Agent, rules: Rules, *, grace: float = GRACE_SECONDS) -> None:
        database = agent.store.database
        self._access = Access(database, rules)
        self._threads = Threads(database, 60 * rules.thread_minutes)
        self._claims = Claims(database)
        self._desk = Desk(agent.store, self._threads, self._access)
        self._answerer = Answerer(agent, self._threads, self._access)
        self._room = asyncio.Semaphore(TURNS_AT_ONCE)
        self._jobs: set[asyncio.Task[None]] = set()
        self._signs: set[asyncio.Task[None]] = set()
        self._grace = grace
        self.open = True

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
            with suppress(TimeoutError):
                await asyncio.wait_for(
                    asyncio.gather(*self._signs, return_exceptions=True), _LAST_WORDS_SECONDS
                )

    def _take_up(self, work: Coroutine[None, None, None]) -> None:
        started(work, self._jobs)

    async def _telling(
        self, work: Coroutine[None, None, None], *ways: Callable[[str], Awaitable[object]]
    ) -> None:
        """A failure is told in the first of these ways that works."""
        task = asyncio.create_task(work)
        try:
            await asyncio.shield(task)
        except asyncio.CancelledError:
            await stop(task)
            with suppress(TimeoutError):
                async with asyncio.timeout(_LAST_WORDS_SECONDS):
                    await _tell(_STOPPING, *ways)
            raise
        except Exception as error:
            await _tell(_explained(error), *ways)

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
                await asyncio.sleep(hold)
                async with ticket.turn():
                    await self._answer(message, ticket, asked)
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
            or (_BUSY if len(self._jobs) > MOST_WAITING else None)
        )
        if refusal:
            await self._refuse(message, refusal)
        return not refusal

    async def _refuse(self, message: Incoming, refusal: str) -> None:
        if await self._access.is_news(message, refusal):
            await message.notice(refusal)

    async def _answer(self, message: Incoming, ticket: Ticket, asked: Asked) -> None:
        working = started(_show_work(message), self._signs)
        replied = False
        try:
            async with self._room:
                # A pause or a block also stops what was waiting when it came.
                if refusal := await self._access.refusal(message):
                    await self._refuse(message, refusal)
                    return
                text = await self._answerer.answer(message)
            if text:
                posts = await message.reply(text)
                replied = True
                with suppress(StoreError):
                    await self._claims.posted(ticket, posts)
        except Exception as error:  # Told here, so that it too comes in the thread's order.
            await _tell(_explained(error), message.reply, message.tell)
        finally:
            working.cancel()
            if not replied:
                with suppress(StoreError):
                    await self._threads.discard(message.channel, asked)

    async def _amend(self, message: Incoming) -> None:
        if asked := await self._threads.asked(message.channel, message.id):
            await self._threads.word(message.channel, asked, await message.read())

    async def _unsay(self, channel: Channel, message: str) -> None:
        if asked := await self._threads.asked(channel, message):
            await self._threads.discard(channel, asked)


def _explained(error: Exception) -> str:
    """Logs an error, and gives the words for whoever it befell."""
    if isinstance(error, BadRequest):
        return str(error)
    if isinstance(error, AgentError | StoreError):
        _log.warning("A message was not answered: %s", error)
    else:
        _log.error("A message was not answered.", exc_info=error)
    return next(words for kind, words in _FAILURES.items() if isinstance(error, kind))


async def _tell(text: str, *ways: Callable[[str], Awaitable[object]]) -> None:
    for way in ways:
        try:
            await way(text)
        except Exception:
            _log.exception("A failure could not be told.")
        else:
            return


async def _show_work(message: Incoming) -> None:
    try:
        await message.show_work()
    except Exception as error:
        _log.warning("The bot could not show that it is working: %s", type(error).__name__)
