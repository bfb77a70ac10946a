"""What turns cost and how they end, for Prometheus and for the log."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import asdict
from typing import TypeVar

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    generate_latest,
)
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.responses import Response

from agent.errors import AgentError, BadRequest, ModelBusy, ModelTimeout
from agent.exchange import Done, Event, Progress, Text
from agent.relay import Relayed, RelayEvent
from persona.errors import Busy, Refused, StoreError, Withdrawn
from server.errors import ApiError

E = TypeVar("E", bound=Event | RelayEvent)

_log = logging.getLogger(__name__)

# The first that fits names the outcome.
_FAILURES: dict[type[BaseException], str] = {
    GeneratorExit: "abandoned",
    asyncio.CancelledError: "abandoned",
    ApiError: "refused",
    BadRequest: "bad_request",
    Refused: "bad_request",
    ModelTimeout: "model_timeout",
    ModelBusy: "model_busy",
    AgentError: "model_error",
    Busy: "refused",
    Withdrawn: "withdrawn",
    StoreError: "store_error",
    BaseException: "bug",
}
_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160)

_own = CollectorRegistry()
_turns = Counter("tactful_turns", "Turns, by how they ended.", ["outcome"], registry=_own)
_tokens = Counter("tactful_tokens", "Model tokens of answered turns.", ["kind"], registry=_own)
_in_flight = Gauge(
    "tactful_turns_in_flight", "Turns in progress.", registry=_own, multiprocess_mode="livesum"
)
_stage_seconds = Histogram(
    "tactful_stage_seconds", "Time in each stage.", ["stage"], registry=_own, buckets=_SECONDS
)
_first_word_seconds = Histogram(
    "tactful_first_word_seconds", "Time to a reply's first word.", registry=_own, buckets=_SECONDS
)
_turn_seconds = Histogram(
    "tactful_turn_seconds", "Time that answered turns took.", registry=_own, buckets=_SECONDS
)
# A series that first appears at 1 would hide that first failure from Prometheus's rate().
for _outcome in ("answered", "degraded", "passed_through", *_FAILURES.values()):
    _turns.labels(_outcome)


async def measured(turn: AsyncGenerator[E]) -> AsyncGenerator[E]:
    """The same events. Closing this closes the turn."""
    watch, failure = _Watch(), None
    _in_flight.inc()
    try:
        async with aclosing(turn):
            async for event in turn:
                watch.note(event)
                yield event
    except BaseException as error:
        failure = error
        raise
    finally:
        _in_flight.dec()
        watch.publish(failure)


def exposition() -> Response:
    """The figures of all this server's workers."""
    registry = CollectorRegistry()
    try:
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    except ValueError:  # The program has named no folder to share, so this is the only worker.
        registry = _own
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)


class _Watch:
    """Times one turn."""

    def __init__(self) -> None:
        self._began = self._latest = time.monotonic()
        self._stage: str | None = None
        self._stages: dict[str, float] = {}
        self._first_word: float | None = None
        self._done: Done | Relayed | None = None

    def note(self, event: Event | RelayEvent) -> None:
        match event:
            case Progress(step):
                self._enter(step)
            case Text() if self._first_word is None:
                self._first_word = time.monotonic() - self._began
            case Done() | Relayed():
                self._enter(None)
                self._done = event

    def publish(self, failure: BaseException | None) -> None:
        if isinstance(done := self._done, Relayed):
            outcome = "passed_through"
        elif done:  # It is stored, whatever happened afterwards.
            outcome = "degraded" if done.explanation.degraded else "answered"
        else:
            self._enter(None)
            outcome = next(
                (name for kind, name in _FAILURES.items() if isinstance(failure, kind)), "bug"
            )
        seconds = self._latest - self._began
        _turns.labels(outcome).inc()
        for stage, spent in self._stages.items():
            _stage_seconds.labels(stage).observe(spent)
        if self._first_word is not None:
            _first_word_seconds.observe(self._first_word)
        if done:
            _turn_seconds.observe(seconds)
            _tokens.labels("prompt").inc(done.usage.prompt_tokens)
            _tokens.labels("completion").inc(done.usage.completion_tokens)
        fields = {
            "outcome": outcome,
            "seconds": round(seconds, 3),
            "first_word_seconds": self._first_word and round(self._first_word, 3),
            "stages": {stage: round(spent, 3) for stage, spent in self._stages.items()},
            **(asdict(done.usage) if done else {}),
        }
        # A flood of requests must not flood the log.
        level = logging.DEBUG if outcome == "refused" else logging.INFO
        _log.log(level, "turn", extra={"fields": fields})

    def _enter(self, stage: str | None) -> None:
        now = time.monotonic()
        if self._stage:
            self._stages[self._stage] = self._stages.get(self._stage, 0) + now - self._latest
        self._stage, self._latest = stage, now
