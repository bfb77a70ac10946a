"""What a way in hands to the agent, and what it gets back."""

from dataclasses import dataclass
from typing import Literal

from agent.explanation import Explanation, Tone
from persona import Person
from persona.audience import PRIVATE
from persona.characters import DEFAULT


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str
    name: str = ""
    """Who said it, in a group."""


@dataclass(frozen=True)
class Request:
    """One message to answer."""

    message: str
    person: Person | None = None
    """Without one, no text is stored."""
    conversation: str | None = None
    history: tuple[Message, ...] | None = None
    """All the earlier user and assistant messages. If None, `conversation` supplies them."""
    character: str = DEFAULT
    instructions: str = ""
    """The client's system message. It takes the place of the default character."""
    tone: Tone | None = None
    """If None: the person's choice, else the character's, else the operator's."""
    verdict: float | None = None
    reason: str = ""
    rubric: str = ""
    max_tokens: int | None = None
    stops: tuple[str, ...] = ()
    """The reply ends before the first of these."""
    speaker: str = ""
    """The person's name, where `history` has several people in it."""
    audience: str = PRIVATE
    """Who else can read this. See `persona.audience`."""
    in_community: bool = False
    """The people who are talked about may be members too, so none is mocked on request."""
    remember: bool = True
    """Whether memory is on for a person who has not chosen."""
    regenerate: bool = False
    """Replace the stored conversation's last turn, whose message this must be."""
    key: str | None = None
    """An idempotency key. A request that repeats one gets the stored answer."""
    retried: bool = False
    """The client may have sent this before. If it was the last turn, that is the answer."""


@dataclass
class Usage:
    """Tokens spent so far, over all the model calls of a turn."""

    prompt_tokens: int = 0
    completion_tokens: int = 0


@dataclass(frozen=True)
class Progress:
    """The step that the turn has reached."""

    step: Literal["waiting", "reading", "assessing", "proposing", "continuing", "remembering"]


@dataclass(frozen=True)
class Text:
    """The next piece of the reply. It is never taken back."""

    text: str


@dataclass(frozen=True)
class Done:
    """The last event of a turn, sent once it is stored."""

    reply: str
    explanation: Explanation
    usage: Usage
    finish_reason: Literal["stop", "length"] = "stop"


Event = Progress | Text | Done


@dataclass(frozen=True)
class PastTurn:
    message: str
    reply: str
    character: str
    explanation: Explanation | None
    """None once it has expired."""
