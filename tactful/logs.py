"""The log, on standard error: JSON lines, or plain ones on a terminal.

Exceptions and libraries quote what they were handed, which may be a message or a key. So of an
exception only the type and the frames are written, and of a library's record only the template.
"""

import json
import logging
import sys
import traceback
from datetime import UTC, datetime
from typing import Any

_OURS = ("agent", "evaluation", "persona", "reading", "server", "tactful")


def configure_logging(level: str) -> None:
    """`level` is for Tactful's own records. Libraries never log more than their warnings."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Plain() if sys.stderr.isatty() else JsonLines())
    handler.setLevel(level.upper())
    # A library may turn its own logger up, as OpenAI's does for an inherited OPENAI_LOG.
    handler.addFilter(lambda record: _is_ours(record) or record.levelno >= logging.WARNING)
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for package in _OURS:
        logging.getLogger(package).setLevel(level.upper())


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": _message(record),
            **_fields(record),
        }
        if exception := _exception(record):
            entry["exception"] = exception
        return json.dumps(entry)


class _Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        words = [self.formatTime(record, "%H:%M:%S"), record.levelname, _message(record)]
        words += [
            f"{name}={value}"
            for name, value in _fields(record).items()
            if isinstance(value, str | int | float)
        ]
        return f"{' '.join(words)}\n{_exception(record)}".rstrip()


def _is_ours(record: logging.LogRecord) -> bool:
    return record.name.partition(".")[0] in _OURS


def _message(record: logging.LogRecord) -> str:
    # uvicorn's errors are about the protocol, and never quote a request.
    if _is_ours(record) or record.name == "uvicorn.error":
        return record.getMessage().strip()
    template = f": {record.msg}" if record.args else ""
    return f"From {record.name}, at {record.filename}:{record.lineno}{template}"


def _fields(record: logging.LogRecord) -> dict[str, Any]:
    """What was logged with `extra={"fields": ...}`."""
    return getattr(record, "fields", {}) if _is_ours(record) else {}


def _exception(record: logging.LogRecord) -> str:
    kind, _, frames = record.exc_info or (None, None, None)
    return f"{''.join(traceback.format_tb(frames))}{kind.__name__}" if kind else ""
