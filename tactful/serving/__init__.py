"""Runs the web chat and the HTTP API until it is told to stop."""

import socket

from server.app import directions
from tactful.logs import configure_logging
from tactful.serving.process import Duty, Server
from tactful.serving.stand_in import StandIn
from tactful.serving.workers import run_workers
from tactful.settings import load_settings
from tactful.wiring import running_services, worker_app


def run(listener: socket.socket, address: str, workers: int) -> None:
    """The first line on standard output says that a turn can be served."""
    settings = load_settings()
    configure_logging(settings.log_level)
    with (
        StandIn(listener, address, settings.access()) as stand_in,
        running_services(settings) as services,
    ):

        def take_over() -> None:
            stand_in.step_aside()
            print(directions(address), flush=True)

        if workers == 1:
            server = Server(worker_app(services), settings.shutdown_seconds, take_over)
            server.run([listener])
        else:
            duty = Duty(services, listener, settings.shutdown_seconds, settings.log_level)
            run_workers(duty, workers, take_over)
