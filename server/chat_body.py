"""A chat completion request as OpenAI's clients write it."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, JsonValue, model_validator

from agent.explanation import Tone
from server.bodies import MAX_MESSAGE_CHARACTERS, Body, Id, State, not_blank
from server.errors import ApiError

MAX_MESSAGES = 1000
MAX_TOOLS = 128
MAX_STOPS = 16
MAX_STOP_CHARACTERS = 256

# Parameters that change what a reply must be, each with a test for asking nothing by it.
_UNSUPPORTED: dict[str, tuple[Callable[[Any], bool], str]] = {
    "n": (lambda value: value == 1, "it gives one reply"),
    "functions": (lambda value: not value, "send `tools` in its place"),
    "function_call": (lambda value: value in ("none", "auto"), "send `tool_choice` in its place"),
    "modalities": (lambda value: value == ["text"], "it replies in text"),
    "audio": (lambda _: False, "it replies in text"),
    "web_search_options": (lambda _: False, "it does not search the web"),
    "logit_bias": (lambda value: not value, "token ids belong to one model"),
    "logprobs": (lambda value: not value, "a reply is put together from several calls"),
    "top_logprobs": (lambda value: not value, "a reply is put together from several calls"),
}
_EXAMPLE: JsonValue = {"model": "tactful", "messages": [{"role": "user", "content": "Hello!"}]}

Text = Annotated[str, Field(max_length=MAX_MESSAGE_CHARACTERS)]
TokenLimit = Annotated[int, Field(ge=1, le=10**9, strict=True)]
ToolName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.:/-]{1,128}$")]


class Image(Body):
    url: str = Field(pattern=r"^(data:|https?://)")
    detail: str | None = None


class ContentPart(Body):
    type: Literal["text", "image_url", "refusal"]
    text: str | None = None
    image_url: Image | None = None
    refusal: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _can_be_read(cls, part: object) -> object:
        if isinstance(part, dict) and isinstance(kind := part.get("type"), str):
            if kind not in ("text", "image_url", "refusal"):
                raise ValueError(f"Tactful takes text and images, and not {kind[:40]!r}")
            if part.get(kind) is None:
                raise ValueError(f"A part of type {kind!r} needs the field {kind!r}")
        return part


class CalledFunction(Body):
    name: str
    arguments: str


class Call(Body):
    id: str
    type: Literal["function"] = "function"
    function: CalledFunction


def _as_parts(content: object) -> object:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


class ChatMessage(Body):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: Annotated[
        list[ContentPart],
        Field(fail_fast=True),
        BeforeValidator(_as_parts, json_schema_input_type=str | list[ContentPart] | None),
    ] = Field(default_factory=list)
    name: Id | None = Field(None, description="Who is speaking, where several people are.")
    tool_calls: Annotated[list[Call], Field(fail_fast=True)] | None = None
    tool_call_id: str | None = None

    @property
    def text(self) -> str:
        parts = (part for part in self.content if part.type != "image_url")
        return "\n".join(part.text or part.refusal or "" for part in parts)

    @property
    def has_images(self) -> bool:
        return any(part.type == "image_url" for part in self.content)

    @model_validator(mode="after")
    def _is_whole(self) -> "ChatMessage":
        if len(self.text) > MAX_MESSAGE_CHARACTERS:
            raise ValueError(f"A message may have at most {MAX_MESSAGE_CHARACTERS:,} characters")
        if self.role == "tool" and self.tool_call_id is None:
            raise ValueError("A tool message needs a `tool_call_id`")
        if self.tool_calls and self.role != "assistant":
            raise ValueError("Only an assistant message may have `tool_calls`")
        return self


class Function(Body, extra="allow"):
    name: ToolName
    description: str | None = None
    parameters: dict[str, JsonValue] | None = None


class Tool(Body):
    type: Literal["function"]
    function: Function


class Schema(Body, extra="allow"):
    name: str | None = None
    schema_: dict[str, JsonValue] | None = Field(None, alias="schema")


class ResponseFormat(Body):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: Schema | None = None


class Options(Body, extra="forbid"):
    tone: Tone | None = None
    verdict: State | None = Field(None, description="The truth, from 0 terrible to 3 amazing.")
    reason: Text | None = Field(None, description="Why that is the verdict.")
    rubric: Text | None = Field(None, description="What to judge the work against.")
    conversation: Annotated[Id, AfterValidator(not_blank)] | None = Field(
        None, description="A stored conversation of this user. Send only the new message."
    )
    regenerate: bool | None = Field(None, description="Replace that conversation's last reply.")


class StreamOptions(Body):
    include_usage: bool | None = None


Stop = Annotated[str, Field(max_length=MAX_STOP_CHARACTERS)]
Stops = Annotated[
    list[Stop],
    Field(max_length=MAX_STOPS),
    BeforeValidator(
        lambda stop: [stop] if isinstance(stop, str) else stop,
        json_schema_input_type=Stop | list[Stop],
    ),
]


class ChatBody(Body):
    """Sampling settings such as `temperature` reach the model only in a turn passed through."""

    model_config = ConfigDict(extra="allow", json_schema_extra={"examples": [_EXAMPLE]})

    model: Id = Field(description="The character. `GET /v1/models` lists them.")
    messages: list[ChatMessage] = Field(min_length=1, max_length=MAX_MESSAGES, fail_fast=True)
    user: Id | None = Field(None, description="Who is talking. Without one, no text is stored.")
    safety_identifier: Id | None = Field(None, description="Taken if there is no `user`.")
    tactful: Options | None = None
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    max_tokens: TokenLimit | None = None
    max_completion_tokens: TokenLimit | None = None
    stop: Stops | None = None
    tools: Annotated[list[Tool], Field(max_length=MAX_TOOLS)] | None = None
    tool_choice: Literal["none", "auto", "required"] | Tool | None = None
    parallel_tool_calls: bool | None = None
    response_format: ResponseFormat | None = None
    temperature: float | None = None
    top_p: float | None = None
    frequency_penalty: float | None = None
    presence_penalty: float | None = None
    seed: int | None = None

    @property
    def unknown(self) -> list[str]:
        """The other fields that were sent with a value."""
        extra = (self.model_extra or {}).items()
        return [name for name, value in extra if value is not None and name not in _UNSUPPORTED]

    @model_validator(mode="after")
    def _can_be_honoured(self) -> "ChatBody":
        for name, (harmless, why) in _UNSUPPORTED.items():
            value = (self.model_extra or {}).get(name)
            if value is not None and not harmless(value):
                raise unsupported(name, why)
        names, choice = {tool.function.name for tool in self.tools or ()}, self.tool_choice
        if (
            choice.function.name not in names
            if isinstance(choice, Tool)
            else (choice == "required" and not names)
        ):
            raise unsupported("tool_choice", "`tools` has no such function")
        return self


def unsupported(name: str, why: str) -> ApiError:
    message = f"Tactful cannot honour {name!r}: {why}."
    return ApiError(400, message, code="unsupported_parameter", param=name)
