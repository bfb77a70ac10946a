"""Who is talking, and what is kept about them in Redis."""

from persona.person import Person

__all__ = ["Person"]
