"""The API's description of itself."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel

from server.errors import Failure

_REFERENCE = "#/components/schemas/{model}"
_SUMMARY = (
    "Chat completions as OpenAI's clients know them, with the reasoning behind each reply, and "
    "the routes to see, correct and erase what is remembered. If the server has keys, send one as "
    "`Authorization: Bearer KEY`. Percent-encode every id in a path."
)
FAILURES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Failure, "description": "The request was refused. `message` says why."},
    "5XX": {"model": Failure, "description": "Tactful is busy, or the model or Redis failed."},
}


def takes(kind: type[BaseModel], *, headers: Mapping[str, str] | None = None) -> dict[str, Any]:
    """`openapi_extra` for a route that reads its own body, within the limits, by `bodies.read`."""
    content = {"application/json": {"schema": kind.model_json_schema(ref_template=_REFERENCE)}}
    parameters = [
        {"name": name, "in": "header", "description": meaning, "schema": {"type": "string"}}
        for name, meaning in (headers or {}).items()
    ]
    return {"requestBody": {"required": True, "content": content}, "parameters": parameters}


def events_of(kind: type[BaseModel]) -> dict[str, Any]:
    """The media type of server-sent events, whose data are each one of these."""
    schema = kind.model_json_schema(ref_template=_REFERENCE, mode="serialization")
    return {"schema": {"type": "string"}, "x-event-data": schema}


def document(app: FastAPI) -> dict[str, Any]:
    """Only the API: the web chat's routes are its own affair."""
    found = get_openapi(
        title="Tactful", version=version("tactful"), description=_SUMMARY, routes=app.routes
    )
    found["paths"] = {
        path: operations
        for path, operations in found["paths"].items()
        if path.startswith(("/v1/", "/healthz", "/metrics"))
    }
    components = found["components"]
    components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path, operations in found["paths"].items():
        for operation in operations.values():
            if path != "/healthz":
                operation["security"] = [{"key": []}, {}]
            for part in (operation.get("requestBody", {}), *operation["responses"].values()):
                for media in part.get("content", {}).values():
                    own = media.get("x-event-data", media["schema"]).pop("$defs", {})
                    components["schemas"] = own | components["schemas"]
    _tuples_as_lists(found)
    return found


def _tuples_as_lists(node: object) -> None:
    """`prefixItems` is valid, but tools such as Schemathesis fail on it."""
    if isinstance(node, dict):
        if places := node.pop("prefixItems", None):
            alike = all(place == places[0] for place in places)
            node["items"] = places[0] if alike else {"anyOf": places}
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        _tuples_as_lists(child)
