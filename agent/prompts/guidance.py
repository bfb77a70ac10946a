"""The guidance for a turn, and the form in which the model is given it.

It follows the person's message, in brackets: some servers take no system message but the first,
and everything before the guidance stays in the prefix cache.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.listening import Heard

ECHO = "[Private "
"""How guidance starts. A model that echoes it has finished its reply."""
NOTE = f"{ECHO}note for your reply:"

RESUME = f"{NOTE} go on from where you stopped, without repeating. If done, say nothing.]"


@dataclass(frozen=True)
class Brief:
    """What the reply must do, and the registers in which to try opening it."""

    guidance: str
    registers: tuple[str, ...]
    enough: int | None = None
    """The reply ends with the sentence that takes it past this many characters."""
    background: str = ""

    def prompt(self, message: str, register: str) -> str:
        note = joined(self.guidance, register)
        return "\n\n".join(filter(None, (self.background, message, note and f"{NOTE} {note}]")))

    def after(self, faults: Sequence[str]) -> "Brief":
        """For a second try, saying what was wrong with the first."""
        complaint = f"Your first try failed. {' '.join(dict.fromkeys(faults))} Do not do that."
        return replace(self, guidance=joined(self.guidance, complaint))


def resume_without(fault: str) -> str:
    return f"{RESUME} {NOTE} your last try at the next sentence failed. {fault}]"


def begin(heard: Heard, words: str) -> str:
    return f"Begin with {their_words(heard, words)}."


def their_words(heard: Heard, words: str) -> str:
    """A small model softens a verdict that it is only told to convey, and keeps one it can copy."""
    return f"their language's words for “{words}”" if heard.reading.is_foreign else f"“{words}”"


def joined(*parts: str) -> str:
    return " ".join(part for part in parts if part)
