"""The Slack and Discord bots' settings, and running one until it is told to stop."""

import asyncio
import gc
import signal
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from pydantic import SecretStr

from persona.characters import CharacterError, load_characters
from server.bots.bot import Bot
from server.bots.incoming import SetupError
from server.bots.rules import Platform, Rules, load_rules
from tactful.errors import TactfulError
from tactful.logs import configure_logging
from tactful.settings import BotSettings, Settings, load_settings
from tactful.wiring import Services, Wiring, running_services

Serve = Callable[[Bot], Coroutine[None, None, None]]


def run_slack() -> None:
    from server.bots.slack import connection, workspace

    with _starting("slack") as (settings, own, rules):
        no_app = (
            "With no app yet, make one from the manifest that `tactful slack --manifest` prints."
        )
        credentials = workspace.Credentials(
            _token("SLACK_BOT_TOKEN", own.slack_bot_token, f"{workspace.BOT_TOKEN_IS_AT} {no_app}"),
            _token("SLACK_APP_TOKEN", own.slack_app_token, workspace.APP_TOKEN_IS_AT),
            _address("SLACK_API_URL", own.slack_api_url, "http") or workspace.API_URL,
        )
        signed_in = asyncio.run(workspace.sign_in(credentials, rules))
        ready = _announcing(f"Connected to {signed_in.name}. Mention the bot, or message it.")
        _run(
            settings,
            rules,
            lambda bot: connection.serve(bot, signed_in, credentials.app_token, ready),
        )


def run_discord(*, only_invite: bool) -> None:
    from server.bots.discord import connection

    with _starting("discord") as (settings, own, rules):
        api = _address("DISCORD_API_URL", own.discord_api_url, "http")
        gateway = _address("DISCORD_GATEWAY_URL", own.discord_gateway_url, "ws")
        if bool(api) != bool(gateway):  # The token would go to two different services.
            raise TactfulError(
                "Set TACTFUL_DISCORD_API_URL and TACTFUL_DISCORD_GATEWAY_URL together."
            )
        credentials = connection.Credentials(
            _token("DISCORD_TOKEN", own.discord_token, connection.TOKEN_IS_AT),
            api or connection.API_URL,
            gateway or connection.GATEWAY_URL,
        )
        application = asyncio.run(connection.sign_in(credentials))
        print(f"Add the bot to a server: {application.invite}", flush=True)
        if only_invite:
            return
        ready = _announcing(
            f"Connected as {application.name}. Mention the bot, or message it.\n"
            "Discord's Developer Policy forbids profiling users, so a profile is kept only for "
            "someone who asks for one with /tactful remember."
        )
        _run(settings, rules, lambda bot: connection.serve(bot, credentials, application, ready))


@contextmanager
def _starting(platform: Platform) -> Iterator[tuple[Settings, BotSettings, Rules]]:
    settings, own = load_settings(), BotSettings()
    configure_logging(settings.log_level)
    try:
        characters, path = load_characters(settings.characters_dir), own.bots_file
        yield (
            settings,
            own,
            load_rules(path.expanduser(), platform, characters) if path else Rules(),
        )
    except (CharacterError, SetupError) as error:
        raise TactfulError(str(error)) from error


def _token(name: str, secret: SecretStr | None, where: str) -> str:
    token = secret.get_secret_value().strip() if secret else ""
    if not token:
        raise TactfulError(f"TACTFUL_{name} is not set. {where}")
    if not all("!" <= letter <= "~" for letter in token):
        raise TactfulError(f"TACTFUL_{name} has spaces or odd characters in it. {where}")
    return token


def _address(name: str, url: str | None, scheme: str) -> str | None:
    with suppress(ValueError):
        parts = urlsplit(url or "")
        if not url or (parts.scheme in (scheme, f"{scheme}s") and parts.hostname):
            return url
    raise TactfulError(
        f"TACTFUL_{name} must be a URL that starts with {scheme}s:// or {scheme}://."
    )


def _announcing(text: str) -> Callable[[], None]:
    return lambda: print(text, flush=True)


def _run(settings: Settings, rules: Rules, serve: Serve) -> None:
    """This comes after signing in, since the model may be a long download."""
    with running_services(settings) as services:
        asyncio.run(_until_stopped(services, rules, serve))


async def _until_stopped(services: Services, rules: Rules, serve: Serve) -> None:
    async with Wiring(services) as wiring:
        gc.freeze()  # Or each full collection would stop every turn to look through the libraries.
        serving = asyncio.create_task(serve(Bot(wiring.agent, rules)))

        def stop() -> None:
            if not serving.cancelling():
                print("Finishing the turns in progress. Ctrl-C stops them.", file=sys.stderr)
            serving.cancel()

        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop)
        with suppress(asyncio.CancelledError):
            await serving
