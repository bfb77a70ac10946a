"""Runs the HTTP API until it is told to stop."""

import logging
import socket
import sys
from functools import partial
from types import FrameType

import uvicorn
from uvicorn.supervisors import Multiprocess

from server.app import directions
from tactful.errors import TactfulError
from tactful.listening import listen
from tactful.settings import load_settings
from tactful.wiring import running_services, worker_app

_GRACE_SECONDS = 20
_LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": logging.WARNING},
}


class _Server(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Unlike uvicorn's, this lets the caller go on to stop the embedded services."""
        if self.should_exit:
            for task in self.server_state.tasks:
                task.cancel()
        elif self.server_state.tasks:
            print("Finishing the turns in progress. Ctrl-C stops them.", file=sys.stderr)
        self.should_exit = True


def run(listener: socket.socket, workers: int) -> None:
    settings = load_settings()
    if settings.api_keys:
        raise TactfulError(
            "TACTFUL_API_KEYS is set, but this version cannot check keys. "
            "Unset it to serve this machine without them."
        )
    with running_services(settings) as services:
        # Built even for workers, which build their own: here a mistake is reported once, clearly.
        app = worker_app(services)
        config = uvicorn.Config(
            app if workers == 1 else partial(worker_app, services),
            factory=workers > 1,
            workers=workers,
            ws="none",
            log_config=_LOGGING,
            access_log=False,
            proxy_headers=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
            # A worker that shares its cores with the model can be slow to answer its parent.
            timeout_worker_healthcheck=60,
        )
        print(directions(listen(listener)), flush=True)
        if workers == 1:
            _Server(config).run([listener])
        else:
            Multiprocess(config, [listener]).run()
