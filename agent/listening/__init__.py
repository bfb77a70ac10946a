"""The pragmatic listener: what the person meant, and what that allows in reply."""

from agent.listening.heard import Heard, Intent
from agent.listening.listener import listen

__all__ = ["Heard", "Intent", "listen"]
