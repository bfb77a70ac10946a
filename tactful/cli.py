"""The `tactful` command. Each subcommand imports what it needs when it runs, so help is quick."""

import sys
from typing import Annotated

import typer

from tactful.commands.chat import chat
from tactful.commands.discord import discord
from tactful.commands.eval import evaluate
from tactful.commands.link import link
from tactful.commands.read import read
from tactful.commands.rsa import rsa
from tactful.commands.serve import serve
from tactful.commands.slack import slack
from tactful.commands.user import user
from tactful.errors import TactfulError

app = typer.Typer(
    help="A chat service that is honest and kind at once. Settings are TACTFUL_* variables.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (chat, serve, slack, discord, read, rsa, link):
    app.command()(command)
app.command("eval")(evaluate)
app.add_typer(user, name="user")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"tactful {version('tactful')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    try:
        app(prog_name="tactful")
    except TactfulError as error:
        sys.exit(f"tactful: {error}")
