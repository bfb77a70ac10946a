"""What a run measured, and with what, so that it can be repeated. It holds no secrets."""

import hashlib
import platform
import subprocess
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, JsonValue

Description = dict[str, JsonValue]

_ROOT = Path(__file__).parents[1]
_TURN_PACKAGES = ("agent", "persona", "pragmatics", "reading")


@cache
def source_digest() -> str:
    """Changes with the code, prompts and weights that take a turn, committed or not."""
    digest = hashlib.sha256()
    for path in sorted(path for name in _TURN_PACKAGES for path in (_ROOT / name).rglob("*")):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def revision() -> str | None:
    """The commit, if Tactful is run from a clone."""
    command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    if not (_ROOT / ".git").exists():
        return None
    try:
        described = subprocess.run(command, cwd=_ROOT, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return described.stdout.strip()


def public_url(url: str) -> str:
    """Without the password and the query, either of which may be a key."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


class RunRecord(BaseModel, frozen=True):
    started: datetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    tactful: str = Field(default_factory=lambda: version("tactful"))
    revision: str | None = Field(default_factory=revision)
    source: str = Field(default_factory=source_digest)
    python: str = Field(default_factory=platform.python_version)
    reader: str
    settings: Description
    targets: dict[str, Description]
    """By agent. The first is the baseline."""
