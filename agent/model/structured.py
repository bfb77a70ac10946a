"""JSON replies: the schema to send, the object in the text, and the odds behind a choice."""

import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

T = TypeVar("T", bound=BaseModel)
T_co = TypeVar("T_co", bound=BaseModel, covariant=True)

_ANNOTATIONS = ("title", "description", "default", "examples")
_LEAST_MASS = 0.01
_DECODER = json.JSONDecoder(strict=False)


@dataclass(frozen=True)
class Answer(Generic[T_co]):
    value: T_co
    logprobs: Sequence[dict[str, Any]] = field(default=(), repr=False)

    def odds(self, field: str) -> dict[str, float] | None:
        """The probability of each value that a Literal, enum or bool field allows, if known.

        They are read at the value's first token, so give the values different first letters.
        """
        values = choices(type(self.value)).get(field, [])
        text = "".join(token["token"] for token in self.logprobs)
        key = re.search(rf'"{re.escape(field)}"\s*:(\s*("?))', text)
        if key is None or key.end() == len(text):
            return None
        if key[2]:
            return self._odds_at(key.end(), values, str)
        # With no quotation mark, the space is part of the choice: " true" is a rival of "false".
        first, then = (self._odds_at(at, values, str.lstrip) for at in key.span(1))
        return first or then

    def _odds_at(
        self, offset: int, values: list[str], trim: Callable[[str], str]
    ) -> dict[str, float] | None:
        for token in self.logprobs:
            if offset < len(token["token"]):
                break
            offset -= len(token["token"])
        lead = token["token"][:offset]
        mass = dict.fromkeys(values, 0.0)
        for rival in token.get("top_logprobs") or ():
            if rival["token"].startswith(lead):
                start = trim(rival["token"][offset:])
                matches = [value for value in values if _begins(value, start)]
                for value in matches:
                    mass[value] += math.exp(rival["logprob"]) / len(matches)
        total = sum(mass.values())
        return {value: p / total for value, p in mass.items()} if total >= _LEAST_MASS else None


@cache
def json_schema(schema: type[BaseModel]) -> dict[str, Any]:
    """Short, since some servers bill for it. Requiring every field fixes their order."""
    return _strict(schema.model_json_schema())


@cache
def choices(schema: type[BaseModel]) -> dict[str, list[str]]:
    """The values allowed in each field that has a closed set of them."""
    document = json_schema(schema)
    found = {}
    for name, node in document["properties"].items():
        if "$ref" in node:
            node = document["$defs"][node["$ref"].rpartition("/")[2]]
        if values := [True, False] if node.get("type") == "boolean" else node.get("enum"):
            found[name] = [v if isinstance(v, str) else json.dumps(v) for v in values]
    return found


def find(text: str, schema: type[T]) -> T | None:
    """The first JSON object in the text that fits the schema."""
    for brace in re.finditer(r"\{(?=\s*\")", text):
        try:
            data, _ = _DECODER.raw_decode(text, brace.start())
            return schema.model_validate_json(json.dumps(data))
        except (json.JSONDecodeError, ValidationError, RecursionError):
            continue
    return None


def _begins(value: str, token: str) -> bool:
    word = re.split(r'[",}]', token.lower())[0]
    ended = len(word) < len(token)
    return bool(word) and (value.lower() == word if ended else value.lower().startswith(word))


def _strict(node: dict[str, Any]) -> dict[str, Any]:
    strict: dict[str, Any] = {}
    for keyword, value in node.items():
        if keyword in ("properties", "$defs"):
            strict[keyword] = {name: _strict(child) for name, child in value.items()}
        elif keyword in ("anyOf", "oneOf", "prefixItems"):
            strict[keyword] = [_strict(child) for child in value]
        elif keyword == "items":
            strict[keyword] = _strict(value)
        elif keyword not in _ANNOTATIONS:
            strict[keyword] = value
    if "properties" in strict:
        strict |= {"required": list(strict["properties"]), "additionalProperties": False}
    return strict
