"""Several processes on one socket: started together, replaced when they die, stopped together."""

import logging
import multiprocessing
import os
import signal
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import wait

from prometheus_client.multiprocess import mark_process_dead

from tactful.errors import TactfulError
from tactful.serving.process import CLEAN_UP_SECONDS, Duty, work

_POLL_SECONDS = 0.1
# Between attempts to replace a worker with one that cannot start.
_PAUSE_SECONDS = 1

_log = logging.getLogger(__name__)


class _Worker:
    def __init__(self, duty: Duty) -> None:
        self.ready = False
        self.problem: str | None = None
        spawn = multiprocessing.get_context("spawn")
        self._pipe, theirs = spawn.Pipe()
        self.process = spawn.Process(target=work, args=(duty, theirs))
        with theirs, _out_of_the_terminals_reach():
            self.process.start()

    def look(self) -> None:
        """Bring `ready` and `problem` up to date."""
        status = self.process.exitcode
        with suppress(EOFError, OSError):
            if self._pipe.poll():
                self.problem = self._pipe.recv()
                self.ready = self.problem is None
        if status is not None and self.problem is None:
            self.problem = f"Worker {self.process.pid} ended with status {status}."

    def tell(self, word: int | None) -> None:
        with suppress(OSError):  # It has died, which `look` will find.
            self._pipe.send(word)

    def bury(self) -> None:
        self.process.kill()
        self.process.join()
        self._pipe.close()
        mark_process_dead(self.process.pid)  # type: ignore[no-untyped-call]


def run_workers(duty: Duty, count: int, take_over: Callable[[], None]) -> None:
    """`take_over` is called when all are ready, and before any takes a request."""
    workers: list[_Worker] = []
    with _shared_metrics(), _noted_signals() as signals:
        try:
            workers.extend(_Worker(duty) for _ in range(count))
            if _all_ready(workers, signals):
                take_over()
                for worker in workers:
                    worker.tell(None)
                _keep_up(workers, duty, signals)
                # Once the workers have closed theirs too, a load balancer is refused at once.
                duty.listener.close()
                _drain(workers, duty.shutdown_seconds + 2 * CLEAN_UP_SECONDS, signals)
        finally:
            for worker in workers:
                worker.bury()


def _all_ready(workers: list[_Worker], signals: list[int]) -> bool:
    while not (signals or all(worker.ready for worker in workers)):
        time.sleep(_POLL_SECONDS / 5)
        for worker in workers:
            worker.look()
            if worker.problem and not signals:
                raise TactfulError(worker.problem)
    return not signals


def _keep_up(workers: list[_Worker], duty: Duty, signals: list[int]) -> None:
    while not signals:
        for place, worker in enumerate(workers):
            was_ready = worker.ready
            worker.look()
            if worker.problem and not signals:
                _log.error("%s Starting another.", worker.problem)
                worker.bury()
                time.sleep(0 if was_ready else _PAUSE_SECONDS)
                workers[place] = _Worker(duty)
            elif worker.ready and not was_ready:
                worker.tell(None)
                _log.info("Worker %d is ready.", worker.process.pid)
        time.sleep(_POLL_SECONDS)


def _drain(workers: list[_Worker], seconds: float, signals: list[int]) -> None:
    deadline = time.monotonic() + seconds
    for worker in workers:
        if not worker.ready:
            worker.process.kill()
    while time.monotonic() < deadline and (alive := [w for w in workers if w.process.is_alive()]):
        while signals:
            number = signals.pop(0)
            for worker in alive:
                worker.tell(number)
        wait([worker.process.sentinel for worker in alive], _POLL_SECONDS)


@contextmanager
def _shared_metrics() -> Iterator[None]:
    """Each worker keeps its figures in this folder, and any of them can add them all up."""
    with tempfile.TemporaryDirectory(prefix="tactful-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        try:
            yield
        finally:
            del os.environ["PROMETHEUS_MULTIPROC_DIR"]


@contextmanager
def _noted_signals() -> Iterator[list[int]]:
    signals: list[int] = []
    before = {
        number: signal.signal(number, lambda number, _: signals.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield signals
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _out_of_the_terminals_reach() -> Iterator[None]:
    """A process started here never sees Ctrl-C, which it would count twice: its parent tells it."""
    resource_tracker.ensure_running()  # Starting it later would unblock the signal.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
