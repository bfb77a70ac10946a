"""`tactful link`."""

from typing import Annotated
from urllib.parse import urlsplit

import typer

from tactful.errors import TactfulError

_LONGEST_NAME = 100


def _checked_name(name: str) -> str:
    name = name.strip()
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
        raise typer.BadParameter(f"A name has 1 to {_LONGEST_NAME} printable characters.")
    return name


def _checked_url(url: str) -> str:
    problem = typer.BadParameter("It must be the chat's address, such as https://chat.example.org")
    try:
        parts = urlsplit(url)
    except ValueError:
        raise problem from None
    if parts.scheme not in ("http", "https") or not parts.hostname or set(url) & set("?# "):
        raise problem
    return url


def link(
    name: Annotated[
        str, typer.Argument(help="Who it is for. Letter case counts.", callback=_checked_name)
    ],
    url: Annotated[
        str, typer.Option(help="Where people reach the web chat.", callback=_checked_url)
    ] = "http://127.0.0.1:8000",
    revoke: Annotated[
        bool, typer.Option("--revoke", help="End the link, and sign out every device.")
    ] = False,
) -> None:
    """Print a personal sign-in link for the web chat, which keeps one history on any device."""
    import asyncio
    from contextlib import aclosing

    from persona.database import Database
    from server.web.links import Links
    from tactful.settings import load_settings
    from tactful.storage import running_storage

    async def outcome(redis_url: str) -> str:
        async with aclosing(Database(redis_url)) as database:
            links = Links(database)
            if not revoke:
                return await links.issue(name, url)
            if not await links.revoke(name):
                raise TactfulError(f"There is no link for {name!r}.")
            return "Revoked. Their history is kept, and a new link would lead back to it."

    with running_storage(load_settings()) as storage:
        typer.echo(asyncio.run(outcome(storage.redis_url)))
