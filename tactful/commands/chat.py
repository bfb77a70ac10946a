"""`tactful chat`."""

from typing import Annotated

import typer


def chat(
    new: Annotated[
        bool, typer.Option("--new", help="Do not resume the last conversation.")
    ] = False,
    character: Annotated[str | None, typer.Option(help="Who to talk to, such as tutor.")] = None,
) -> None:
    """Chat in this terminal. With piped input, each line is a message."""
    from rich.console import Console

    with Console(stderr=True).status("Starting"):
        from tactful.terminal.session import run

    if not run(resume=not new, character=character):
        raise typer.Exit(1)
