"""`tactful user`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

if TYPE_CHECKING:
    from tactful.account import Account

T = TypeVar("T")

user = typer.Typer(
    help="See, correct, export or erase what is held about a person: by default you, as "
    "`tactful chat` knows you.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
FactId = Annotated[str, typer.Argument(help="The fact's id, as `show` lists it.")]


@dataclass(frozen=True)
class _Who:
    name: str | None
    platform: str
    tenant: str


@user.callback()
def _choose_person(
    context: typer.Context,
    name: Annotated[str | None, typer.Option("--id", help="Someone else's id.")] = None,
    platform: Annotated[
        str, typer.Option(help="With --id: api, web, terminal, slack or discord.")
    ] = "api",
    tenant: Annotated[
        str,
        typer.Option(
            help="With --id: a key's name, a workspace's or server's id, or direct for Discord DMs."
        ),
    ] = "local",
) -> None:
    if name is None and (platform, tenant) != ("api", "local"):
        raise typer.BadParameter("--platform and --tenant need --id.")
    if platform not in ("api", "web", "terminal", "slack", "discord"):
        raise typer.BadParameter(f"There is no platform {platform!r}.")
    context.obj = _Who(name, platform, tenant)


@user.command()
def show(context: typer.Context) -> None:
    """Facts, mood, traits and choices."""
    from rich.console import Console

    from persona import dossier
    from tactful.terminal.about import about

    Console().print(about(_run(context, lambda it: dossier.about(it.store, it.person))))


@user.command()
def export(context: typer.Context) -> None:
    """Print everything that is held, as JSON."""
    typer.echo(_run(context, lambda account: account.exported()))


@user.command("import")
def import_(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help='JSON: an export, or {"messages": [...]}.')],
) -> None:
    """Add earlier messages, so that they can be recalled."""
    from tactful.history_file import read_history

    messages = read_history(file)
    ids = _run(context, lambda it: it.store.import_messages(it.person, messages))
    typer.echo(f"Imported {len(ids):,} messages.")


@user.command()
def correct(context: typer.Context, fact: FactId, value: str) -> None:
    """Give a fact a new value."""
    typer.echo(_run(context, lambda account: account.correct(fact, value)))


@user.command()
def forget(context: typer.Context, fact: FactId) -> None:
    """Remove a fact."""
    _run(context, lambda account: account.forget(fact))


@user.command("set")
def set_(context: typer.Context, choice: str, value: str) -> None:
    """Choose: memory off, tone candid, length short, teasing off, big_five on, or a trait."""
    _run(context, lambda account: account.set(choice, value))


@user.command()
def erase(
    context: typer.Context,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase everything that is held."""
    if not yes:
        typer.confirm("This cannot be undone. Erase everything?", abort=True)

    typer.echo(f"Erased, with {_run(context, lambda account: account.erase()):,} messages.")


def _run(context: typer.Context, work: Callable[["Account"], Awaitable[T]]) -> T:
    import asyncio
    from contextlib import aclosing

    from persona import Person
    from reading import Reader
    from tactful.account import Account, at_this_terminal
    from tactful.settings import load_settings
    from tactful.storage import running_storage

    who: _Who = context.obj
    person = at_this_terminal() if who.name is None else Person(who.tenant, who.platform, who.name)

    async def opened() -> T:
        async with aclosing(storage.open(Reader())) as store:
            return await work(Account(store, person))

    with running_storage(load_settings()) as storage:
        return asyncio.run(opened())
