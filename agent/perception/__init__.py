"""Mutual persona perception, after P2Bot: is this reply like this character, and for this user?"""

from agent.perception.perception import Perception

__all__ = ["Perception"]
