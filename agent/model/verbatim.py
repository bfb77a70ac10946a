"""A client's own request, which goes to the model as it was written."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, convert_to_messages

from agent.errors import Unsupported
from agent.model.quirks import Quirks


@dataclass(frozen=True)
class Verbatim:
    """`messages` and `parameters` are in OpenAI's form."""

    messages: Sequence[Mapping[str, Any]]
    parameters: Mapping[str, Any] = field(default_factory=dict)
    max_tokens: int | None = None
    stream: bool = False

    @property
    def has_images(self) -> bool:
        lists = (m["content"] for m in self.messages if isinstance(m["content"], list))
        return any(part["type"] == "image_url" for parts in lists for part in parts)

    @property
    def needs(self) -> str | None:
        """What it asks of the model beyond plain text: `tools`, `images` or `response_format`."""
        used = any(m["role"] == "tool" or m.get("tool_calls") for m in self.messages)
        if used or "tools" in self.parameters:
            return "tools"
        if self.has_images:
            return "images"
        return "response_format" if "response_format" in self.parameters else None


@dataclass(frozen=True)
class ToolCall:
    """A call, or the next piece of the call that has this index."""

    index: int
    id: str
    name: str
    arguments: str


def text_of(message: Mapping[str, Any]) -> str:
    if isinstance(content := message["content"], str):
        return content
    return "\n".join(part["text"] for part in content if part["type"] == "text")


def for_openai(request: Verbatim, quirks: Quirks) -> tuple[list[BaseMessage], dict[str, Any]]:
    """The messages, and the rest of the request's body."""
    messages: list[BaseMessage] = []
    for message in _with_roles(request, quirks):
        if calls := message.get("tool_calls"):
            # As `tool_calls`, LangChain would parse the arguments and write them out anew.
            messages.append(AIMessage(text_of(message), additional_kwargs={"tool_calls": calls}))
        else:
            messages += convert_to_messages([message])
    body = dict(request.parameters)
    if request.max_tokens:
        body[quirks.length_parameter] = request.max_tokens
    if not quirks.temperature:
        body.pop("temperature", None)
    return messages, body


def for_provider(request: Verbatim, quirks: Quirks) -> tuple[list[BaseMessage], dict[str, Any]]:
    """The messages, and the arguments of `bind_tools`, which is all that providers agree on."""
    if "response_format" in request.parameters:
        raise Unsupported(
            "`response_format` needs a model that is reached by OpenAI's protocol: "
            "TACTFUL_MODEL=openai:NAME, with the provider's compatible TACTFUL_BASE_URL.",
            param="response_format",
        )
    tools = {"tools": request.parameters["tools"]} if "tools" in request.parameters else {}
    choice = request.parameters.get("tool_choice", "auto")
    if isinstance(choice, Mapping):
        tools["tool_choice"] = choice["function"]["name"]
    elif choice == "required":
        tools["tool_choice"] = "any"
    try:
        return convert_to_messages(_with_roles(request, quirks)), {} if choice == "none" else tools
    except ValueError:
        raise Unsupported("A tool call's arguments must be JSON.", param="messages") from None


def tool_calls(reply: AIMessage) -> list[ToolCall]:
    """Those in a whole reply, or their pieces in a chunk."""
    if isinstance(reply, AIMessageChunk):
        return [
            ToolCall(
                piece["index"] or 0, piece["id"] or "", piece["name"] or "", piece["args"] or ""
            )
            for piece in reply.tool_call_chunks
        ]
    calls = [(c["id"], c["name"], json.dumps(c["args"])) for c in reply.tool_calls]
    calls += [(c["id"], c["name"] or "", c["args"] or "") for c in reply.invalid_tool_calls]
    return [ToolCall(index, id or "", *call) for index, (id, *call) in enumerate(calls)]


def _with_roles(request: Verbatim, quirks: Quirks) -> list[dict[str, Any]]:
    """Few servers know `developer`, and OpenAI takes `system` for it."""
    role = "system" if quirks.system_role else "user"
    return [
        {**message, "role": role} if message["role"] in ("system", "developer") else dict(message)
        for message in request.messages
    ]
