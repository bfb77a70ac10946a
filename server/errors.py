"""Every failure, in the shape that OpenAI's clients expect."""

import logging
import math
import traceback
from collections.abc import Mapping
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from agent.errors import (
    AgentError,
    BadRequest,
    ModelBusy,
    ModelTimeout,
    TooLong,
    UnknownCharacter,
    Unsupported,
)
from persona.errors import Busy, Refused, StoreError, Withdrawn

_log = logging.getLogger(__name__)
_USUAL_PAUSE_SECONDS = 5
_LONGEST_PARAM = 200


class Problem(BaseModel):
    message: str
    type: str
    param: str | None = Field(description="The field at fault, if it is one.")
    code: str


class Failure(BaseModel):
    error: Problem


class ApiError(Exception):
    """A request that failed, with a message fit for its sender.

    `retry_after` is for a refusal that cost nothing, which a client may safely send again.
    """

    def __init__(
        self,
        status: int,
        message: str,
        *,
        code: str,
        param: str | None = None,
        headers: dict[str, str] | None = None,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.param = param
        self.headers = headers or {}
        self.retry_after = retry_after
        if retry_after is not None:
            self.headers |= _pause(retry_after)

    @property
    def body(self) -> dict[str, Any]:
        usual = "invalid_request_error" if self.status < 500 else "server_error"
        kind = {401: "authentication_error", 429: "rate_limit_error"}.get(self.status, usual)
        problem = Problem(message=str(self), type=kind, param=self.param, code=self.code)
        return Failure(error=problem).model_dump()

    @property
    def response(self) -> JSONResponse:
        # Left to itself, OpenAI's client would run a failed turn three times.
        retry = {"x-should-retry": "false"} if self.retry_after is None else {}
        return JSONResponse(self.body, self.status, self.headers | retry)


def invalid(detail: Mapping[str, Any]) -> ApiError:
    """From one of pydantic's errors."""
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in detail["loc"])
    param = "".join(steps).removeprefix(".")[:_LONGEST_PARAM] or None
    message = f"{param or 'The body'}: {detail['msg'].removeprefix('Value error, ')}."
    return ApiError(400, message, code="invalid_value", param=param)


def report(error: Exception) -> ApiError:
    """What to tell the caller. A failure that is not the caller's doing is also logged."""
    known = _recognise(error)
    if known is None:
        # Without the exception's own words, which may quote a message.
        frames = "".join(traceback.format_tb(error.__traceback__))
        _log.error("Unexpected %s:\n%s", type(error).__name__, frames)
        return ApiError(500, "Tactful hit a bug. Its log says where.", code="internal_error")
    if known.status >= 429 and known.retry_after is None:  # A flood must not flood the log.
        _log.warning("%s", known)
    return known


def _recognise(error: Exception) -> ApiError | None:
    message = str(error)
    match error:
        case ApiError():
            return error
        case RequestValidationError():
            first = error.errors()[0]
            return invalid({**first, "loc": first["loc"][1:]})
        case UnknownCharacter():
            return ApiError(404, message, code="model_not_found", param="model")
        case Unsupported():
            return ApiError(400, message, code="unsupported_parameter", param=error.param)
        case TooLong():
            return ApiError(400, message, code="context_length_exceeded", param=error.param)
        case BadRequest():
            return ApiError(400, message, code="invalid_value", param=error.param)
        case ModelBusy(retry_after=seconds):
            return ApiError(429, message, code="model_busy", headers=_pause(seconds))
        case ModelTimeout():
            return ApiError(504, message, code="model_timeout")
        case AgentError():
            return ApiError(502, message, code="model_error")
        case Busy():
            return ApiError(429, message, code="user_busy", retry_after=_USUAL_PAUSE_SECONDS)
        case Withdrawn():
            return ApiError(409, message, code="withdrawn")
        case Refused():
            return ApiError(400, message, code="invalid_value")
        case StoreError():
            return ApiError(503, message, code="store_unavailable", headers=_pause())
        case HTTPException(status_code=status, detail=detail):
            code = detail.lower().replace(" ", "_")
            message = f"{detail}. GET /docs lists what is here."
            return ApiError(status, message, code=code, headers=dict(error.headers or {}))
    return None


def _pause(seconds: float | None = None) -> dict[str, str]:
    return {"retry-after": str(math.ceil(seconds or _USUAL_PAUSE_SECONDS))}
