"""Request bodies: their limits, and the types that several routes share."""

import asyncio
from itertools import accumulate
from typing import Annotated, TypeVar
from urllib.parse import unquote

from fastapi import Path
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError
from starlette.requests import Request

from server.errors import ApiError, invalid

MAX_BODY_BYTES = 2**20
BODY_SECONDS = 120
MAX_DEPTH = 64
MAX_VALUES = 200_000
MAX_ID_CHARACTERS = 256
MAX_MESSAGE_CHARACTERS = 200_000

_NOT_BRACKETS = bytes(byte for byte in range(256) if byte not in b"[]{}")


def not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("Must not be blank")
    return text


def _decoded(segment: str) -> str:
    try:
        name = not_blank(unquote(segment.encode("latin-1"), errors="strict"))
    except UnicodeError:
        raise ValueError("Must be percent-encoded UTF-8") from None
    if len(name) > MAX_ID_CHARACTERS:
        raise ValueError(f"Must have at most {MAX_ID_CHARACTERS} characters")
    return name


Words = Annotated[
    str, Field(min_length=1, max_length=MAX_MESSAGE_CHARACTERS), AfterValidator(not_blank)
]
Id = Annotated[str, Field(max_length=MAX_ID_CHARACTERS)]
Segment = Annotated[str, AfterValidator(_decoded), Path(description="Any text, percent-encoded.")]
State = Annotated[float, Field(ge=0, le=3, strict=True)]


class Body(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


B = TypeVar("B", bound=BaseModel)


async def read(request: Request, kind: type[B], *, limit: int = MAX_BODY_BYTES) -> B:
    return parse(await received(request, limit), kind)


async def received(request: Request, limit: int) -> bytes:
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and float(declared) > limit:
        raise too_large(limit)
    raw = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                raw += chunk
                if len(raw) > limit:
                    raise too_large(limit)
    except TimeoutError:
        message = f"The body did not arrive within {BODY_SECONDS} seconds."
        raise ApiError(408, message, code="request_timeout") from None
    return bytes(raw)


def parse(raw: bytes, kind: type[B]) -> B:
    """Pydantic's parser, unlike the standard library's, refuses half a surrogate pair."""
    _check_shape(raw)
    try:
        return kind.model_validate_json(raw.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as error:
        raise invalid(error.errors(include_input=False)[0]) from None


def too_large(limit: int, what: str = "bytes") -> ApiError:
    message = f"The request is larger than the limit of {limit:,} {what}."
    return ApiError(413, message, code="request_too_large")


def _check_shape(raw: bytes) -> None:
    """Before parsing, which would spend many bytes of memory on each byte of `[[],[],…]`."""
    unescaped = raw.replace(b"\\\\", b"").replace(b'\\"', b"")
    if unescaped.count(b'"') > 4 * MAX_VALUES:
        raise too_large(MAX_VALUES, "JSON values")
    outside_strings = b"".join(unescaped.split(b'"')[::2])
    brackets = outside_strings.translate(None, _NOT_BRACKETS)
    if outside_strings.count(b",") + len(brackets) // 2 > MAX_VALUES:
        raise too_large(MAX_VALUES, "JSON values")
    if max(accumulate(1 if byte in b"[{" else -1 for byte in brackets), default=0) > MAX_DEPTH:
        message = f"The body is nested deeper than the limit of {MAX_DEPTH} levels."
        raise ApiError(400, message, code="invalid_value")
