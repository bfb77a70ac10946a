"""A private Redis server for one data folder."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import redis

from tactful.embedded.files import build_once, file_errors
from tactful.embedded.lease import Service, lease
from tactful.embedded.progress import waiting
from tactful.embedded.supervisor import Launch
from tactful.errors import TactfulError

_CHANNEL = "conda-forge"
_PACKAGE = "redis-server >=8,<9"
# sun_path holds 104 bytes on macOS and 108 on Linux, with the closing NUL.
_LONGEST_SOCKET_PATH = 103


def embedded_redis(*, data_dir: Path, cache_dir: Path) -> AbstractContextManager[str]:
    """Run, or join, the Redis server of `data_dir`, and give its unix:// URL."""
    home = data_dir.resolve() / "redis"
    return lease(
        Service("Redis server", home, partial(_plan, redis_server(cache_dir), home), _ping)
    )


def redis_server(cache_dir: Path) -> Path:
    """The redis-server on PATH, or else conda-forge's, which is fetched on first use."""
    if installed := shutil.which("redis-server"):
        return Path(installed).absolute()
    prefix = cache_dir.resolve() / "programs" / "redis"
    with file_errors("install Redis"):
        return build_once(prefix, partial(_fetch, final_prefix=prefix)) / "bin" / "redis-server"


def _fetch(prefix: Path, *, final_prefix: Path) -> None:
    # Imported here because only a first start needs it.
    import rattler
    from rattler import exceptions

    async def install() -> None:
        records = await rattler.solve(
            [_CHANNEL],
            [_PACKAGE],
            gateway=rattler.Gateway(cache_dir=prefix.with_name("index")),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records,
            prefix,
            cache_dir=prefix.with_name("packages"),
            alternative_target_prefix=final_prefix,
            show_progress=False,
        )

    try:
        with waiting("Fetching Redis from conda-forge"):
            _run(install())
    except (exceptions.GatewayError, exceptions.SolverError, exceptions.InstallerError) as error:
        raise TactfulError(
            "Could not fetch Redis from conda-forge. Check the network, install redis-server, "
            f"or set TACTFUL_REDIS_URL. ({error})"
        ) from error


def _run(work: Coroutine[None, None, None]) -> None:
    """Like asyncio.run, but also for a caller that is itself inside an event loop."""
    with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
        task = loop.create_task(work)
        try:
            thread.submit(loop.run_until_complete, task).result()
        finally:
            loop.call_soon_threadsafe(task.cancel)


def _plan(program: Path, home: Path) -> Launch:
    socket, temporary_folder = home / "redis.sock", None
    if len(os.fsencode(socket)) > _LONGEST_SOCKET_PATH:
        # Not TMPDIR, which may be just as deep.
        temporary_folder = tempfile.mkdtemp(prefix="tactful-", dir="/tmp")
        socket = Path(temporary_folder, socket.name)
    options = {
        "port": "0",
        "unixsocket": str(socket),
        "unixsocketperm": "600",
        "appendonly": "yes",
        "appendfsync": "always",
        "save": "",
    }
    arguments = [word for name, value in options.items() for word in (f"--{name}", value)]
    url = f"unix://{quote(os.fsencode(socket))}"
    return Launch([str(program), *arguments], {"url": url}, temporary_folder)


def _ping(settings: dict[str, Any]) -> str | None:
    url: str = settings["url"]
    try:
        with redis.Redis.from_url(url) as client:
            client.ping()
    except redis.RedisError:
        return None
    return url
