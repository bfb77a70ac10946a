"""The small process that keeps a shared service running for as long as anyone leases it.

It runs in the service's home folder, in a session of its own, out of reach of a terminal's Ctrl-C.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from tactful.embedded.locks import ServiceLocks

POLL_SECONDS = 0.05
_STOP_SECONDS = 10
_LONGEST_BACKOFF_SECONDS = 5


@dataclass(frozen=True)
class Launch:
    """How a service is run and reached. It is kept in the service's home while the service runs."""

    command: list[str]
    settings: dict[str, Any]
    temporary_folder: str | None = None

    @classmethod
    def read(cls, home: Path) -> Self:
        return cls(**json.loads((home / "launch.json").read_bytes()))

    def write(self, home: Path) -> None:
        file = home / "launch.json"
        file.touch(mode=0o600)
        file.write_text(json.dumps(asdict(self)))

    def remove(self, home: Path) -> None:
        (home / "launch.json").unlink(missing_ok=True)
        if self.temporary_folder is not None:
            shutil.rmtree(self.temporary_folder, ignore_errors=True)


class _Service:
    """One command, started again whenever it ends."""

    def __init__(self, command: list[str], locks: ServiceLocks, running_lock: int) -> None:
        self._command = command
        self._locks = locks
        self._running_lock = running_lock
        self._process: subprocess.Popen[bytes] | None = None
        self._next_start = 0.0
        self._backoff = POLL_SECONDS

    def keep_running(self) -> None:
        now = time.monotonic()
        if self._process is None:
            if now >= self._next_start:
                # With the lock inherited, no second copy can start while this one lives.
                self._process = subprocess.Popen(self._command, pass_fds=[self._running_lock])
        elif (status := self._process.poll()) is not None:
            print(f"It ended with status {status}.", flush=True)
            self._locks.count_death()
            self._process = None
            ran_well = now - self._next_start > 60
            doubled = min(2 * self._backoff, _LONGEST_BACKOFF_SECONDS)
            self._backoff = POLL_SECONDS if ran_well else doubled
            self._next_start = now + self._backoff

    def stop(self) -> None:
        if self._process is None:
            return
        self._process.terminate()
        try:
            self._process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


def _dead_mans_switch() -> subprocess.Popen[bytes]:
    """End this process group if the supervisor is killed: its death closes the shell's pipe."""
    return subprocess.Popen(["/bin/sh", "-c", "read line; kill 0"], stdin=subprocess.PIPE)


def supervise(home: Path, running_lock: int) -> None:
    terminated = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: terminated.set())
    launch = Launch.read(home)
    locks = ServiceLocks(home)
    service = _Service(launch.command, locks, running_lock)
    switch = _dead_mans_switch()
    while True:
        with locks.gate():
            if terminated.is_set() or not locks.leased():
                service.stop()
                launch.remove(home)
                switch.kill()
                switch.wait()
                # Exiting inside the gate means that whoever is let in next finds nothing left.
                os.close(running_lock)
                os._exit(0)
        service.keep_running()
        time.sleep(POLL_SECONDS)


if __name__ == "__main__":
    os.umask(0o077)
    # The user that started the supervisor may leave first, and could then never reap it.
    if os.fork() == 0:
        try:
            supervise(Path.cwd(), int(sys.argv[1]))
        except OSError as error:
            sys.exit(str(error))
