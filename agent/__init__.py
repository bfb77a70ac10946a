"""One turn, from message to chosen reply."""

from agent.agent import Agent

__all__ = ["Agent"]
