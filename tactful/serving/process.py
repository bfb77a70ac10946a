"""One process that answers requests, alone or as a worker, and how it stops."""

import asyncio
import gc
import logging
import resource
import signal
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from types import FrameType
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from agent.errors import AgentError
from persona import StoreError
from reading import ReadingError
from tactful.errors import TactfulError
from tactful.logs import configure_logging
from tactful.wiring import Services, worker_app

# For a turn that was stopped to tell its caller, and to give up its place in line.
CLEAN_UP_SECONDS = 5
_MOST_FILES_ON_MACOS = 10240

_log = logging.getLogger(__name__)


def configured(app: ASGIApp, **options: Any) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        workers=1,
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        **options,
    )


class Server(uvicorn.Server):
    """`take_over` is called just before the first request is taken."""

    def __init__(self, app: ASGIApp, shutdown_seconds: int, take_over: Callable[[], None]) -> None:
        longest = shutdown_seconds + CLEAN_UP_SECONDS
        super().__init__(configured(app, timeout_graceful_shutdown=longest))
        self._shutdown_seconds = shutdown_seconds
        self._take_over = take_over
        self._impatient = False

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Unlike uvicorn's, this lets the caller go on to stop the embedded services."""
        # Not a second SIGTERM: some programs send one to the process and one to its group.
        self._impatient |= self.should_exit and sig == signal.SIGINT
        self.should_exit = True

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        # Otherwise each full collection stops every turn while it looks through the libraries.
        gc.freeze()
        _allow_connections()
        await asyncio.to_thread(self._take_over)
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if requests := len(self.server_state.tasks):
            hint = " Ctrl-C stops them." if sys.stderr.isatty() else ""
            _log.info("Finishing the requests in progress: %d.%s", requests, hint)
        cutting_short = asyncio.create_task(self._cut_short())
        await super().shutdown(sockets)
        cutting_short.cancel()

    async def _cut_short(self) -> None:
        """uvicorn's own deadline would close Redis under the turns that it had just cancelled."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self._shutdown_seconds):
                while not self._impatient:  # noqa: ASYNC110
                    await asyncio.sleep(0.1)
        if requests := self.server_state.tasks:
            _log.warning("Stopping the requests in progress: %d.", len(requests))
        for request in requests:
            request.cancel()


def _allow_connections() -> None:
    """A turn holds up to four sockets, so a full queue needs more than the usual 1,024 files."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_FILES_ON_MACOS if most == resource.RLIM_INFINITY else most
    if 0 < allowed < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


@dataclass(frozen=True)
class Duty:
    """All that a worker is handed."""

    services: Services
    listener: socket.socket
    shutdown_seconds: int
    log_level: str


def work(duty: Duty, parent: Connection) -> None:
    """Send the parent None when ready, or else what is wrong. Then obey it.

    Its first word lets this worker begin, and each later one is a signal to stop by.
    """
    configure_logging(duty.log_level)
    try:
        app = worker_app(duty.services)
    except (TactfulError, AgentError, ReadingError, StoreError) as error:
        return parent.send(str(error))
    cleared = threading.Event()

    def wait_for_clearance() -> None:
        threading.Thread(target=obey, daemon=True).start()
        cleared.wait()

    def obey() -> None:
        with suppress(EOFError, OSError):
            parent.send(None)
            parent.recv()
            cleared.set()
            while True:
                server.handle_exit(parent.recv(), None)
        # The parent was killed. Without this, the worker would hold the port for ever.
        server.should_exit = True
        cleared.set()

    server = Server(app, duty.shutdown_seconds, wait_for_clearance)
    return server.run([duty.listener])
