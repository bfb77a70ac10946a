"""Using a service that is shared between processes: start it or join it, and leave it."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from tactful.embedded.files import file_errors
from tactful.embedded.locks import ServiceLocks
from tactful.embedded.progress import waiting
from tactful.embedded.supervisor import POLL_SECONDS, Launch
from tactful.errors import TactfulError

Address = TypeVar("Address")

_START_SECONDS = 600
# A start shorter than this passes without a word.
_QUIET_SECONDS = 1
# One death may have happened just before this user arrived; a second is a failed start.
_DEATHS_TO_GIVE_UP = 2


@dataclass(frozen=True)
class Service(Generic[Address]):
    """A program that is shared by all who name the same `home` folder.

    `plan` is called by whoever starts it. `probe` is given that plan's settings, and returns the
    service's address once it answers there.
    """

    title: str
    home: Path
    plan: Callable[[], Launch]
    probe: Callable[[dict[str, Any]], Address | None]

    @property
    def log(self) -> Path:
        return self.home / "service.log"


@contextmanager
def lease(service: Service[Address]) -> Iterator[Address]:
    """Keep the service up for the block. The last user to leave waits until it has gone."""
    with ExitStack() as stack:
        with file_errors(f"start the embedded {service.title}"):
            service.home.mkdir(parents=True, exist_ok=True)
            service.home.chmod(0o700)
            locks = stack.enter_context(closing(ServiceLocks(service.home)))
            stack.callback(_leave, locks)
            with locks.gate():
                locks.take_lease()
            address = _join(service, locks)
        yield address


def _join(service: Service[Address], locks: ServiceLocks) -> Address:
    began = time.monotonic()
    give_up_at = locks.deaths() + _DEATHS_TO_GIVE_UP
    launched = announced = False
    with ExitStack() as spinner:
        while (waited := time.monotonic() - began) < _START_SECONDS:
            with locks.gate():
                running = locks.running()
                if locks.deaths() >= give_up_at or (launched and not running):
                    raise _failure(service, f"{service.title} failed to start")
                if not running:
                    _launch(service, locks)
                    launched = True
                settings = Launch.read(service.home).settings
            if (address := service.probe(settings)) is not None:
                return address
            if waited > _QUIET_SECONDS and not announced:
                spinner.enter_context(waiting(f"Starting the {service.title}"))
                announced = True
            time.sleep(POLL_SECONDS)
    raise _failure(service, f"{service.title} did not answer within {_START_SECONDS} seconds")


def _launch(service: Service[Address], locks: ServiceLocks) -> None:
    service.plan().write(service.home)
    with locks.claim_running() as running_lock, service.log.open("wb") as log:
        subprocess.run(
            [sys.executable, "-m", "tactful.embedded.supervisor", str(running_lock)],
            cwd=service.home,
            # Redis refuses to start under a locale that is named but not installed.
            env=os.environ | {"LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[running_lock],
            start_new_session=True,
            check=False,
        )


def _leave(locks: ServiceLocks) -> None:
    with locks.gate():
        locks.drop_lease()
    while True:
        with locks.gate():
            if locks.leased() or not locks.running():
                return
        time.sleep(POLL_SECONDS)


def _failure(service: Service[Address], problem: str) -> TactfulError:
    lines = service.log.read_text(errors="backslashreplace").splitlines()[-10:]
    ending = "".join(f"\n  {line}" for line in lines if line.isprintable())
    return TactfulError(f"The embedded {problem}. {service.log} ends:{ending}")
