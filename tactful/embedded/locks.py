"""The file locks through which a shared service's users and its supervisor agree.

The kernel drops a lock when its holder dies, however it dies, so none of this goes stale.
"""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class ServiceLocks:
    """One process's handles on the locks in a service's home folder.

    `users` is held, shared, by every user. `running` is held by the supervisor and the service.
    Either is taken or tested only inside `gate`, so joining never races with shutting down.
    """

    def __init__(self, home: Path) -> None:
        self._home = home
        self._gate, self._users, self._running = map(self._open, ("gate", "users", "running"))

    def close(self) -> None:
        for descriptor in (self._users, self._running, self._gate):
            os.close(descriptor)

    @contextmanager
    def gate(self) -> Iterator[None]:
        fcntl.flock(self._gate, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(self._gate, fcntl.LOCK_UN)

    def take_lease(self) -> None:
        fcntl.flock(self._users, fcntl.LOCK_SH)

    def drop_lease(self) -> None:
        fcntl.flock(self._users, fcntl.LOCK_UN)

    def leased(self) -> bool:
        """Whether anyone holds a lease. Not for a caller that holds one itself."""
        return _held(self._users)

    def running(self) -> bool:
        return _held(self._running)

    @contextmanager
    def claim_running(self) -> Iterator[int]:
        """A locked descriptor, which stays locked in a process that inherits it."""
        descriptor = self._open("running")
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield descriptor
        finally:
            os.close(descriptor)

    def count_death(self) -> None:
        os.write(self._running, b".")

    def deaths(self) -> int:
        """How often the service has ever ended without being asked to."""
        return os.fstat(self._running).st_size

    def _open(self, name: str) -> int:
        return os.open(self._home / f"{name}.lock", os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)


def _held(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    fcntl.flock(descriptor, fcntl.LOCK_UN)
    return False
