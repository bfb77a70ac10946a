"""Ways in. They translate, and leave the dialogue to the agent."""

from server.app import create_app

__all__ = ["create_app"]
