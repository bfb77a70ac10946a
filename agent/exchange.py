"""What a way in hands to the agent, and what it gets back."""

from dataclasses import dataclass
from typing import Literal

from agent.explanation import Explanation, Tone
from persona import Person


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    """One message to answer."""

    message: str
    person: Person | None = None
    """Without one, no text is stored."""
    conversation: str | None = None
    history: tuple[Message, ...] = ()
    """Earlier user and assistant messages. If empty, `conversation` supplies the stored ones."""
    instructions: str = ""
    """The client's system message. It takes the place of the default voice."""
    tone: Tone = Tone.BALANCED
    verdict: float | None = None
    reason: str = ""
    rubric: str = ""
    max_tokens: int | None = None


@dataclass
class Usage:
    """Tokens spent so far, over all the model calls of a turn."""

    prompt_tokens: int = 0
    completion_tokens: int = 0


@dataclass(frozen=True)
class Progress:
    """The step that the turn has reached."""

    step: Literal["reading", "assessing", "proposing", "continuing"]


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
    explanation: Explanation | None
    """None once it has expired."""
