"""What callers may send, and its meaning for the agent."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    model_validator,
)

from agent.exchange import Message, Request
from agent.explanation import Tone
from server.access import person
from server.bodies import Body, Id, State, not_blank
from server.errors import ApiError

MAX_MESSAGES = 1000

# Parameters that change what a reply must be, each with a test for asking nothing by it.
_UNSUPPORTED: dict[str, Callable[[Any], bool]] = {
    "n": lambda value: value == 1,
    "tools": lambda value: not value,
    "tool_choice": lambda value: value in ("none", "auto"),
    "functions": lambda value: not value,
    "function_call": lambda value: value in ("none", "auto"),
    "response_format": lambda value: value == {"type": "text"},
    "modalities": lambda value: value == ["text"],
    "audio": lambda _: False,
    "web_search_options": lambda _: False,
    "stop": lambda value: not value,
    "logit_bias": lambda value: not value,
    "logprobs": lambda value: not value,
    "top_logprobs": lambda value: not value,
}


def _join_parts(content: object) -> object:
    if not isinstance(content, list):
        return "" if content is None else content
    for part in content:
        kind = part.get("type") if isinstance(part, dict) else None
        if isinstance(kind, str) and kind != "text":
            raise ValueError(f"Tactful reads only text, and this has a part of type {kind[:40]!r}")
        if kind is None or not isinstance(part.get("text"), str):
            raise ValueError('Each part must be {"type": "text", "text": "..."}')
    return "\n".join(part["text"] for part in content)


TokenLimit = Annotated[int, Field(ge=1, strict=True)]


class ChatMessage(Body):
    role: Literal["system", "developer", "user", "assistant"]
    content: Annotated[str, BeforeValidator(_join_parts)] = ""
    tool_calls: list[object] | None = None


class Options(Body, extra="forbid"):
    tone: Tone | None = None
    verdict: State | None = None
    reason: str | None = None
    rubric: str | None = None
    conversation: Annotated[Id, AfterValidator(not_blank)] | None = None


class StreamOptions(Body):
    include_usage: bool | None = None


class ChatBody(Body, extra="allow"):
    model: Id
    messages: list[ChatMessage] = Field(min_length=1, max_length=MAX_MESSAGES)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    max_tokens: TokenLimit | None = None
    max_completion_tokens: TokenLimit | None = None
    user: Id | None = None
    safety_identifier: Id | None = None
    tactful: Options | None = None

    @model_validator(mode="after")
    def _can_be_honoured(self) -> "ChatBody":
        for name, value in (self.model_extra or {}).items():
            if name in _UNSUPPORTED and value is not None and not _UNSUPPORTED[name](value):
                raise _unsupported(name)
        for index, message in enumerate(self.messages):
            if message.tool_calls:
                raise _unsupported(f"messages[{index}].tool_calls")
        return self

    def as_request(self, tenant: str) -> Request:
        instructions, dialogue = [], []
        for message in self.messages:
            if message.role == "user" or message.role == "assistant":
                dialogue.append(Message(message.role, message.content))
            else:
                instructions.append(message.content)
        if not dialogue or dialogue[-1].role != "user" or not dialogue[-1].content.strip():
            problem = "The messages must end with one from the user that is not blank."
            raise ApiError(400, problem, code="invalid_value", param="messages")
        options = self.tactful or Options()
        return Request(
            message=dialogue[-1].content,
            person=person(tenant, name) if (name := self.user or self.safety_identifier) else None,
            character=self.model,
            conversation=options.conversation,
            history=tuple(message for message in dialogue[:-1] if message.content.strip()) or None,
            instructions="\n\n".join(instructions).strip(),
            tone=options.tone,
            verdict=options.verdict,
            reason=options.reason or "",
            rubric=options.rubric or "",
            max_tokens=self.max_completion_tokens or self.max_tokens,
        )


def _unsupported(name: str) -> ApiError:
    message = f"Tactful cannot honour {name!r}: it gives one reply, in plain text. Leave it out."
    return ApiError(400, message, code="unsupported_parameter", param=name)
