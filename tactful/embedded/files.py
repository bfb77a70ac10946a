"""Filling the cache so that an interruption, or a second process, does no harm."""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from tactful.embedded.progress import waiting
from tactful.errors import TactfulError


class NoSpace(TactfulError):
    """The work that was done so far is worth keeping."""


def build_once(target: Path, build: Callable[[Path], None]) -> Path:
    """Have `build` write the file or folder `target`, which appears whole or not at all."""
    if target.exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(target.with_name(f"{target.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        with waiting(f"Waiting for another Tactful process to prepare {target.name}"):
            lock.acquire()
    scratch = target.with_name(f"{target.name}.partial")
    try:
        if not target.exists():
            # A killed process leaves its scratch folder behind.
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            build(scratch / target.name)
            (scratch / target.name).rename(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        lock.release()
    return target


def downloads_for(target: Path) -> Path:
    """Where its downloads wait between attempts. Only its builder may use this folder."""
    return target.with_name(f"{target.name}.downloads")


def fingerprint(value: object) -> str:
    """A short, stable file name for a value."""
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def require_space(folder: Path, needed_bytes: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed_bytes:
        raise NoSpace(
            f"Too little disk space in {folder}: the model needs {needed_bytes / 1e9:.1f} GB "
            f"and {free / 1e9:.1f} GB is free."
        )


@contextmanager
def file_errors(task: str) -> Iterator[None]:
    """Put a full disk, a missing permission and the like into words."""
    try:
        yield
    except OSError as error:
        raise TactfulError(f"Could not {task}: {error}") from error
