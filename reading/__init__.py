"""Text to numbers: what a text literally says, how it feels, and which part of it is the work."""

import os

# onnxruntime reports its use to its makers unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from reading.labels import Move, Reading, Role, Segment
from reading.reader import Reader, ReadingError

__all__ = ["Move", "Reader", "Reading", "ReadingError", "Role", "Segment"]
