"""A chat completion as OpenAI's clients read it, for the API's description."""

from typing import Literal

from pydantic import BaseModel, Field

from agent.explanation import Candidate, Explanation
from server.chat_request import Reason

FinishReason = Literal["stop", "length", "tool_calls"]
_IGNORED = "Fields of the request that had no effect."


class Explained(Explanation):
    """Everything behind one reply."""

    ignored: list[str] = Field([], description=_IGNORED, exclude_if=lambda names: not names)


class PassedThrough(BaseModel):
    """The request went straight to the model. Nothing was judged, chosen or stored."""

    passthrough: Literal[True] = True
    reason: Reason
    ignored: list[str] = Field(description=_IGNORED)
    listener: None = None
    verdict: None = None
    candidates: tuple[Candidate, ...] = ()


class FunctionCall(BaseModel):
    name: str | None = None
    arguments: str


class ToolUse(BaseModel):
    index: int | None = Field(None, description="In a stream, which call this is a piece of.")
    id: str | None = None
    type: Literal["function"] | None = None
    function: FunctionCall


class Said(BaseModel):
    role: Literal["assistant"] | None = None
    content: str | None = None
    refusal: None = None
    tool_calls: list[ToolUse] | None = None


class Tokens(BaseModel):
    """Over all the model calls of the turn."""

    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class _Choice(BaseModel):
    index: int
    logprobs: None
    finish_reason: FinishReason | None


class WholeChoice(_Choice):
    message: Said


class PartialChoice(_Choice):
    delta: Said


class _Completion(BaseModel):
    id: str
    created: int
    model: str


class ChatCompletion(_Completion):
    object: Literal["chat.completion"]
    choices: list[WholeChoice]
    usage: Tokens
    tactful: Explained | PassedThrough


class ChatCompletionChunk(_Completion):
    """One server-sent event. `tactful` comes with the finish reason, and `usage` after it."""

    object: Literal["chat.completion.chunk"]
    choices: list[PartialChoice]
    usage: Tokens | None = None
    tactful: Explained | PassedThrough | None = None
