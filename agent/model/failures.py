"""A back end's exception, as an error fit to show.

A server's own words are never repeated: they may hold the key or the conversation.
"""

import re

import openai
from langchain_core.exceptions import (
    ContextOverflowError,
    IncompleteStreamError,
    ModelConnectionError,
)

from agent.errors import (
    AgentError,
    GarbledReply,
    ModelBusy,
    ModelError,
    TooLong,
    Unsupported,
)

_OVERFLOW = re.compile(r"context[ _](length|size|window)|prompt is too long", re.IGNORECASE)
# llama.cpp's words when requests that would each fit have filled its context between them.
_CROWDED = "Context size has been exceeded"
_BUSY = (429, 503, 529)
_LONGEST_PAUSE = 2.0
_USUAL_PAUSE = 0.25

CONTEXT_ADVICE = (
    "Shorten the message, or give the model a larger context and set TACTFUL_CONTEXT_TOKENS to it."
)


def unsupported(subject: str, needs: str | None) -> Unsupported:
    """For a client's own request that the server refused."""
    cause = f"It may not support {needs}, or a" if needs else "A"
    return Unsupported(
        f"{subject} refused this request, which was passed to it as it stood. "
        f"{cause} field may be wrong. Its own log should say which.",
        param=needs if needs in ("tools", "response_format") else "messages",
    )


def is_refusal(error: Exception) -> bool:
    """Whether the server objected to something in the request other than its length."""
    return _status(error) in (400, 422) and not _overflowed(error)


def pause_before_retry(error: Exception) -> float | None:
    """Seconds to wait if the failure may pass at once; otherwise None."""
    status = _status(error) or 0
    passing = status == 429 or status >= 500 or isinstance(error, ModelConnectionError)
    pause = _retry_after(error) or _USUAL_PAUSE
    if passing and pause <= _LONGEST_PAUSE and not _overflowed(error) and not _unpaid(error):
        return pause
    return None


def explain(error: Exception, subject: str, *, embedded: bool, midway: bool) -> AgentError:
    """`subject` names the model; `midway` says that part of the reply had arrived."""
    status = _status(error)
    if _CROWDED in str(error):
        return ModelBusy(f"{subject} has too many long messages at once. Try again shortly.")
    if _overflowed(error):
        return TooLong(f"{subject} cannot read this much. {CONTEXT_ADVICE}", param="messages")
    if midway or isinstance(error, IncompleteStreamError):
        return ModelError(f"{subject} broke off in the middle of its reply. Try again.")
    if isinstance(error, ModelConnectionError | openai.APIConnectionError):
        if embedded:
            return ModelError(f"{subject} has stopped, and should restart by itself. Try again.")
        return ModelError(f"{subject} cannot be reached. Is it running? Check TACTFUL_BASE_URL.")
    if status in (401, 403):
        return ModelError(f"{subject} refused the key (HTTP {status}). Set TACTFUL_MODEL_API_KEY.")
    if status == 404:
        return ModelError(
            f"{subject} was not found (HTTP 404). Check TACTFUL_MODEL, that the server has that "
            "model, and that TACTFUL_BASE_URL ends where its API begins, usually in /v1."
        )
    if _unpaid(error):
        return ModelError(f"{subject} has no credit left. Check the account's billing.")
    if status in _BUSY:
        message = f"{subject} is busy (HTTP {status}). Try again shortly."
        return ModelBusy(message, retry_after=_retry_after(error))
    if status is not None:
        outcome = "failed" if status >= 500 else "refused the request"
        return ModelError(f"{subject} {outcome} (HTTP {status}). Its own log should say why.")
    if isinstance(error, openai.APIError):
        return ModelError(f"{subject} reported an error. Its own log should say why.")
    return GarbledReply(
        f"{subject} sent something other than a chat reply ({type(error).__name__}). "
        "Check TACTFUL_BASE_URL."
    )


def _status(error: Exception) -> int | None:
    status = getattr(error, "status_code", None)
    return status if isinstance(status, int) else None


def _overflowed(error: Exception) -> bool:
    return (
        isinstance(error, ContextOverflowError)
        or _status(error) == 413
        or bool(_OVERFLOW.search(str(error)))
    )


def _unpaid(error: Exception) -> bool:
    return _status(error) == 402 or getattr(error, "code", None) == "insufficient_quota"


def _retry_after(error: Exception) -> float | None:
    headers = getattr(getattr(error, "response", None), "headers", {})
    seconds = headers.get("retry-after", "")
    return float(seconds) if re.fullmatch(r"\d{1,6}(\.\d+)?", seconds) else None
