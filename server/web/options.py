"""What the operator decides about the web chat."""

from dataclasses import dataclass, field

from agent.explanation import Tone
from server.errors import ApiError


@dataclass(frozen=True)
class WebOptions:
    access_code: str | None = field(default=None, repr=False)
    open: bool = False
    """Anyone who can reach the address may chat."""
    character: str | None = None
    """If set, the only one that visitors can talk to."""
    tone: Tone | None = None
    """If set, the tone of every reply."""
    exposed: bool = False
    """Whether the service is meant to be reached from other machines."""


def check_lock(setting: str, locked: str | None, asked: str | None) -> None:
    if locked and asked not in (None, locked):
        message = f"The {setting} is fixed here, and cannot be changed."
        raise ApiError(403, message, code="locked", param=setting)
