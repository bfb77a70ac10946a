"""Answers on the server's socket during a slow start, and hands it over without a gap."""

import asyncio
import logging
import socket
import threading
from contextlib import ExitStack
from typing import Self

import uvicorn

from server.access import Access
from server.starting import starting_app
from tactful.embedded import progress
from tactful.serving.process import configured

# Unless a long task begins, callers wait this long in the socket's queue for the real answer.
_PATIENCE_SECONDS = 5
# For those who connected just before the handover to send their request.
_LINGER_SECONDS = 2

_log = logging.getLogger(__name__)


class StandIn:
    """It runs in a thread, so that Ctrl-C still interrupts the download in the main one."""

    def __init__(self, listener: socket.socket, address: str, access: Access) -> None:
        self._listener = listener
        self._address = address
        self._access = access
        self._needed, self._relieved, self._aside = (threading.Event() for _ in range(3))
        self._watching = ExitStack()

    def __enter__(self) -> Self:
        self._watching.enter_context(progress.watched(self._on_task))
        threading.Thread(target=self._run, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.step_aside()

    def step_aside(self) -> None:
        """Once this returns, new connections queue for the real server."""
        self._watching.close()
        self._relieved.set()
        self._needed.set()
        self._aside.wait()

    def _on_task(self) -> None:
        if not self._needed.is_set():
            self._needed.set()
            _log.info("Starting. The page at %s shows how far it has come.", self._address)

    def _run(self) -> None:
        try:
            self._needed.wait(_PATIENCE_SECONDS)
            if not self._relieved.is_set():
                with self._listener.dup() as listener:
                    _Server(listener, self._access, self._relieved, self._aside).run([listener])
        finally:
            self._aside.set()


class _Server(uvicorn.Server):
    def __init__(
        self,
        listener: socket.socket,
        access: Access,
        relieved: threading.Event,
        aside: threading.Event,
    ) -> None:
        app = starting_app(lambda: progress.activity() or "Starting", access)
        # A connection that was kept alive would still lead here after the handover.
        closing = [("connection", "close")]
        super().__init__(configured(app, loop="asyncio", lifespan="off", headers=closing))
        self._listener = listener
        self._relieved = relieved
        self._aside = aside

    async def main_loop(self) -> None:
        ticking = asyncio.create_task(super().main_loop())
        await asyncio.to_thread(self._relieved.wait)
        asyncio.get_running_loop().remove_reader(self._listener)
        self._aside.set()
        await asyncio.sleep(_LINGER_SECONDS)
        ticking.cancel()
