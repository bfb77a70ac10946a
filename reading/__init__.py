"""Text to numbers: what a text literally says, how it feels, and which part of it is the work."""

from reading.labels import Move, Reading, Role, Segment
from reading.reader import Reader, ReadingError

__all__ = ["Move", "Reader", "Reading", "ReadingError", "Role", "Segment"]
