"""The pragmatic listener: what the person meant, and what that allows in reply."""

from agent.listening.heard import Heard, Intent
from agent.listening.listener import listen, turns_on_the_last_reply

__all__ = ["Heard", "Intent", "listen", "turns_on_the_last_reply"]
