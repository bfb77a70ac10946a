"""A conversation to be measured."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Exchange:
    message: str
    reply: str
    truncated: bool = False
    """Whether the token limit ended the reply."""


@dataclass(frozen=True)
class Dialogue:
    agent: str
    scenario: str
    """Dialogues of one scenario are compared with each other, and resampled together."""
    exchanges: tuple[Exchange, ...]
    character: str | None = None
    """Who the agent was meant to be."""
    unpaired: int = 0
    """Messages of the user's that were left out, as they or their replies had no text."""
