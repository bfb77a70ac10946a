"""Who is talking, and what is kept about them in Redis."""

from persona.conversations import Conversation, Turn
from persona.errors import StoreError
from persona.person import Person
from persona.profile import Choices
from persona.store import Store

__all__ = ["Choices", "Conversation", "Person", "Store", "StoreError", "Turn"]
