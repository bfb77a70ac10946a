"""`tactful discord`."""

from typing import Annotated

import typer


def discord(
    invite: Annotated[
        bool, typer.Option("--invite", help="Only print the link that adds the bot to a server.")
    ] = False,
) -> None:
    """Run the Discord bot. It needs TACTFUL_DISCORD_TOKEN."""
    from tactful.bots import run_discord

    run_discord(only_invite=invite)
