"""Telling someone why they get no answer."""

import logging
from collections.abc import Awaitable, Callable

from agent.errors import AgentError, BadRequest, ModelBusy, ModelTimeout
from persona import StoreError
from persona.errors import Busy

BUSY = "I have too much to answer just now. Please send that again in a while."
STOPPING = "I am being restarted and could not answer that. Please send it again in a minute."
# The first that fits is said. An error's own words may name hosts, so they go to the log.
_FAILURES: dict[type[Exception], str] = {
    ModelTimeout: "My language model took too long, so I have no answer. Please try again.",
    ModelBusy: BUSY,
    Busy: BUSY,
    AgentError: "My language model failed, so I have no answer. Please try again.",
    StoreError: "I cannot reach my storage, so I could not do that. Please try again.",
    Exception: "Something went wrong on my side, and I could not finish that. Please try again.",
}

Way = Callable[[str], Awaitable[object]]

_log = logging.getLogger(__name__)


def explained(error: Exception) -> str:
    """Logs an error, and gives the words for whoever it befell."""
    if isinstance(error, BadRequest):
        return str(error)
    if isinstance(error, AgentError | StoreError):
        _log.warning("A message was not answered: %s", error)
    else:
        _log.error("A message was not answered.", exc_info=error)
    return next(words for kind, words in _FAILURES.items() if isinstance(error, kind))


async def tell(text: str, *ways: Way) -> None:
    """In the first of these ways that works."""
    for way in ways:
        try:
            await way(text)
        except Exception:
            _log.exception("A failure could not be told.")
        else:
            return
