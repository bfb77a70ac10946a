"""Who is talking, and what is kept about them in Redis."""

from persona.person import Person
from persona.store import Conversation, Store, StoreError, Turn

__all__ = ["Conversation", "Person", "Store", "StoreError", "Turn"]
