"""`tactful serve`."""

import os
from typing import Annotated

import typer

_HOST_HELP = "The address to listen on. Any but loopback needs TACTFUL_API_KEYS."


def serve(
    host: Annotated[str, typer.Option(help=_HOST_HELP)] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
    workers: Annotated[int, typer.Option(min=1, max=64, help="Processes; they share a model.")] = 1,
) -> None:
    """Serve the web chat and the OpenAI-compatible HTTP API."""
    from tactful.listening import listen, reserve

    # Set for some other program, it would mix that one's metrics with ours. It is read on import.
    os.environ.pop("PROMETHEUS_MULTIPROC_DIR", None)
    with reserve(host, port) as listener:
        address = listen(listener)
        from tactful.serving import run

        run(listener, address, workers)
