"""Every failure, in the shape that OpenAI's clients expect."""

import logging
import math
import traceback
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from agent.errors import AgentError, BadRequest, ModelBusy, ModelTimeout, TooLong
from persona import StoreError

_log = logging.getLogger(__name__)


class ApiError(Exception):
    """A request that failed, with a message fit for its sender."""

    def __init__(
        self,
        status: int,
        message: str,
        *,
        code: str,
        param: str | None = None,
        headers: dict[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.param = param
        self.headers = headers or {}

    @property
    def body(self) -> dict[str, Any]:
        kind = "invalid_request_error" if self.status < 429 else "server_error"
        details = {"message": str(self), "type": kind, "param": self.param, "code": self.code}
        return {"error": details}

    @property
    def response(self) -> JSONResponse:
        # Left to itself, OpenAI's client would run a failed turn three times.
        return JSONResponse(self.body, self.status, {**self.headers, "x-should-retry": "false"})


def report(error: Exception) -> ApiError:
    """What to tell the caller. A failure that is not the caller's doing is also logged."""
    known = _recognise(error)
    if known is None:
        # Without the exception's own words, which may quote a message.
        frames = "".join(traceback.format_tb(error.__traceback__))
        _log.error("Unexpected %s:\n%s", type(error).__name__, frames)
        return ApiError(500, "Tactful hit a bug. Its log says where.", code="internal_error")
    if known.status >= 429:
        _log.warning("%s", known)
    return known


def _recognise(error: Exception) -> ApiError | None:
    message = str(error)
    match error:
        case ApiError():
            return error
        case TooLong():
            return ApiError(400, message, code="context_length_exceeded", param=error.param)
        case BadRequest():
            return ApiError(400, message, code="invalid_value", param=error.param)
        case ModelBusy(retry_after=seconds):
            headers = {} if seconds is None else {"retry-after": str(math.ceil(seconds))}
            return ApiError(429, message, code="model_busy", headers=headers)
        case ModelTimeout():
            return ApiError(504, message, code="model_timeout")
        case AgentError():
            return ApiError(502, message, code="model_error")
        case StoreError():
            return ApiError(503, message, code="store_unavailable")
        case HTTPException(status_code=status, detail=detail):
            code = detail.lower().replace(" ", "_")
            message = f"{detail}. GET / lists what is here."
            return ApiError(status, message, code=code, headers=dict(error.headers or {}))
    return None
