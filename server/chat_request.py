"""What a chat completion request means: a turn for the agent, or one to pass through."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from agent.exchange import Message, Request
from agent.relay import Verbatim
from persona import Person
from persona.audience import PRIVATE
from persona.person import digest
from server import access
from server.bodies import MAX_ID_CHARACTERS
from server.chat_body import ChatBody, ChatMessage, Options, unsupported
from server.errors import ApiError

Reason = Literal["tools", "images", "response_format", "task"]

_TASK = "### Task:"
_SAMPLING = ("temperature", "top_p", "frequency_penalty", "presence_penalty", "seed")
_ABOUT_TOOLS = ("tools", "tool_choice", "parallel_tool_calls")


@dataclass(frozen=True)
class ChatRequest:
    body: ChatBody
    headers: Mapping[str, str]
    tenant: str

    @property
    def person(self) -> Person | None:
        given = (self.body.user, self.body.safety_identifier, self._header("x-openwebui-user-id"))
        name = next((name for name in given if name and name.strip()), None)
        return access.person(self.tenant, name) if name else None

    @property
    def stops(self) -> list[str]:
        return [stop for stop in self.body.stop or () if stop]

    def passed_through(self) -> Reason | None:
        """Why this is not a turn of conversation, if it is not."""
        body = self.body
        if body.tools or any(m.role == "tool" or m.tool_calls for m in body.messages):
            return "tools"
        if any(message.has_images for message in body.messages):
            return "images"
        if self._wants_json:
            return "response_format"
        # Open WebUI asks for titles, tags and follow-ups in the user's name.
        last = body.messages[-1]
        return "task" if last.role == "user" and last.text.lstrip().startswith(_TASK) else None

    def ignored(self) -> list[str]:
        """The fields that were sent and have no effect."""
        body, options = self.body, self.body.tactful or Options()
        names = body.unknown
        if self.passed_through():
            names += [f"tactful.{name}" for name, value in options if value is not None]
        else:
            names += [name for name in _SAMPLING if getattr(body, name) is not None]
        return sorted(name[:MAX_ID_CHARACTERS] for name in names[:64])

    def turn(self) -> Request:
        body, options, person = self.body, self.body.tactful or Options(), self.person
        dialogue = [m for m in body.messages if m.role in ("user", "assistant")]
        if not dialogue or dialogue[-1].role != "user" or not dialogue[-1].text.strip():
            problem = "The messages must end with one from the user that is not blank."
            raise ApiError(400, problem, code="invalid_value", param="messages")
        names = {m.name or "" for m in dialogue if m.role == "user"}
        several = len(names) > 1
        history = tuple(
            Message("user" if m.role == "user" else "assistant", m.text, (m.name or "") * several)
            for m in dialogue[:-1]
            if m.text.strip()
        )
        # Open WebUI always sends the whole history, so none means that there is none.
        chat = None if options.conversation else self._header("x-openwebui-chat-id")
        if chat and chat.partition(":")[0] == "local":  # Its name for a temporary chat.
            person = None
        instructions = (m.text for m in body.messages if m.role in ("system", "developer"))
        return Request(
            message=dialogue[-1].text,
            person=person,
            conversation=options.conversation or (chat if person else None),
            history=history if chat else history or None,
            character=body.model,
            instructions="\n\n".join(instructions).strip(),
            tone=options.tone,
            verdict=options.verdict,
            reason=options.reason or "",
            rubric=options.rubric or "",
            max_tokens=body.max_completion_tokens or body.max_tokens,
            stops=tuple(self.stops),
            speaker=(dialogue[-1].name or "") * several,
            audience=f"group:{digest(*sorted(names))}" if several else PRIVATE,
            in_community=several,
            regenerate=self._regenerates(options),
            key=self._header("idempotency-key"),
            retried=self.headers.get("x-stainless-retry-count", "").lstrip("0").isdecimal(),
        )

    def verbatim(self) -> Verbatim:
        body = self.body
        for name in ("verdict", "reason", "rubric"):
            if getattr(body.tactful, name, None) is not None:
                why = f"a turn with {self.passed_through()} goes straight to the model, unjudged"
                raise unsupported(f"tactful.{name}", why)
        wanted = {*_SAMPLING, *(_ABOUT_TOOLS if body.tools else ())}
        if self._wants_json:
            wanted.add("response_format")
        parameters = body.model_dump(include=wanted, exclude_none=True, by_alias=True)
        return Verbatim(
            [_as_sent(message) for message in body.messages],
            parameters | ({"stop": self.stops} if self.stops else {}),
            max_tokens=body.max_completion_tokens or body.max_tokens,
            stream=bool(body.stream),
        )

    @property
    def _wants_json(self) -> bool:
        return self.body.response_format is not None and self.body.response_format.type != "text"

    def _regenerates(self, options: Options) -> bool:
        if options.regenerate and not options.conversation:
            raise unsupported("tactful.regenerate", "it needs `tactful.conversation`")
        return bool(options.regenerate)

    def _header(self, name: str) -> str | None:
        value = self.headers.get(name, "").strip()
        if len(value) > MAX_ID_CHARACTERS:
            problem = f"The header {name} may have at most {MAX_ID_CHARACTERS} characters."
            raise ApiError(400, problem, code="invalid_value", param=name)
        return value or None


def _as_sent(message: ChatMessage) -> dict[str, Any]:
    """Text alone goes as a string, which every server takes."""
    sent = message.model_dump(exclude_none=True)
    if not message.tool_calls:
        sent.pop("tool_calls", None)
    return sent if message.has_images else {**sent, "content": message.text}
