"""Tools and JSON formats for a model that is served with a bare chat template.

Such a template drops both, so they are spelled out in the prompt and held to by a grammar.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any

from agent.errors import Unsupported
from agent.model.verbatim import ToolCall, Verbatim, text_of
from agent.prompts import relay as prompts

ONE_LINE = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}

_ANY_OBJECT = {"type": "object"}
_NOT_HELD = "The embedded model could not be held to this. Check that it is valid JSON Schema."
_CALL = re.compile(r'\{"name": ("[^"]*"), "arguments": (.*)\}')
_SPELLED = ("tools", "tool_choice", "parallel_tool_calls", "response_format")
# Anything that does not open as a call does, whether bare, in a fence or in the model's own tags.
_WORDS = r"/[^{<`\s](.|\n)*/"


def spelled_out(request: Verbatim) -> Verbatim:
    if request.has_images:
        raise Unsupported(
            "The embedded model reads only text. For images, set TACTFUL_MODEL to one that sees.",
            param="messages",
        )
    functions, schema = _functions(request), _schema(request)
    notes = [
        prompts.TOOLS.format(tools="\n".join(map(_json, functions))) if functions else "",
        prompts.ANY_FORMAT
        if schema == _ANY_OBJECT
        else schema and prompts.FORMAT.format(schema=_json(schema)),
    ]
    said = [*map(_plain, request.messages), *(("system", note) for note in notes if note)]
    said.sort(key=lambda message: message[0] != "system")
    messages = [
        {"role": role, "content": "\n\n".join(text for _, text in run)}
        for role, run in groupby(said, key=lambda message: message[0])
    ]
    parameters = {name: v for name, v in request.parameters.items() if name not in _SPELLED}
    if functions or schema is not None:
        parameters["grammar"] = _grammar(request, functions, schema)
    # Only a stream is stopped at once when the client hangs up.
    return replace(request, messages=messages, parameters=parameters, stream=True)


def may_call(request: Verbatim) -> bool:
    return bool(_functions(request))


def calls_in(text: str, request: Verbatim) -> list[ToolCall]:
    """The calls that the text consists of, one a line, or none if it is anything else."""
    names = {_json(function["name"]) for function in _functions(request)}
    calls = []
    for index, line in enumerate(text.strip().split("\n")):
        if not (call := _CALL.fullmatch(line)) or call[1] not in names:
            return []
        calls.append(ToolCall(index, "", json.loads(call[1]), call[2]))
    return calls


def check_answer(text: str, request: Verbatim) -> None:
    """llama.cpp drops a grammar that it cannot compile, and does not say so."""
    if _must_call(request):
        raise Unsupported(_NOT_HELD, param="tools")
    if _schema(request) is not None:
        try:
            json.loads(text)
        except ValueError:
            raise Unsupported(_NOT_HELD, param="response_format") from None


def _must_call(request: Verbatim) -> bool:
    return request.parameters.get("tool_choice", "auto") not in ("auto", "none")


def _functions(request: Verbatim) -> list[Mapping[str, Any]]:
    """Those that may be called now."""
    choice = request.parameters.get("tool_choice")
    functions = [tool["function"] for tool in request.parameters.get("tools", ())]
    if isinstance(choice, Mapping):
        return [each for each in functions if each["name"] == choice["function"]["name"]]
    return [] if choice == "none" else functions


def _schema(request: Verbatim) -> Mapping[str, Any] | None:
    if not (wanted := request.parameters.get("response_format")):
        return None
    return wanted.get("json_schema", {}).get("schema") or _ANY_OBJECT


def _plain(message: Mapping[str, Any]) -> tuple[str, str]:
    role, text = message["role"], text_of(message)
    if role == "tool":
        return "user", prompts.RESULT.format(result=text)
    functions = (call["function"] for call in message.get("tool_calls", ()))
    calls = (f"{_opening(each['name'])}{each['arguments']}}}" for each in functions)
    return "system" if role == "developer" else role, "\n".join(filter(None, [text, *calls]))


def _grammar(
    request: Verbatim, functions: list[Mapping[str, Any]], schema: Mapping[str, Any] | None
) -> str:
    choice = request.parameters.get("tool_choice", "auto")
    several = request.parameters.get("parallel_tool_calls", True) and isinstance(choice, str)
    ways, rules = [], []
    if functions:
        ways.append(r'call ("\n" call){0,7}' if several else "call")
        rules.append("call: " + " | ".join(f"call_{n}" for n in range(len(functions))))
    for n, function in enumerate(functions):
        # Left open, a small model makes up arguments.
        closed = {"type": "object", "additionalProperties": False} | function.get("parameters", {})
        rules.append(f'call_{n}: {_json(_opening(function["name"]))} {_rule(closed)} "}}"')
    if not _must_call(request):
        ways.append("answer")
        rules.append(f"answer: {_WORDS if schema is None else _rule(schema)}")
    return "\n".join(["%llguidance {}", f"start: {' | '.join(ways)}", *rules])


def _opening(name: str) -> str:
    return f'{{"name": {_json(name)}, "arguments": '


def _rule(schema: Mapping[str, Any]) -> str:
    return f"%json {_json({**schema, 'x-guidance': {**ONE_LINE, 'lenient': True}})}"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
