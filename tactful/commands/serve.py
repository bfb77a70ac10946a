"""`tactful serve`."""

from typing import Annotated

import typer


def serve(
    host: Annotated[str, typer.Option(help="A loopback address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
    workers: Annotated[int, typer.Option(min=1, max=64, help="Processes; they share a model.")] = 1,
) -> None:
    """Serve the OpenAI-compatible HTTP API on this machine."""
    from tactful.listening import reserve

    with reserve(host, port) as listener:
        from tactful.serving import run

        run(listener, workers)
