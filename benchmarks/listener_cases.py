"""The listener's model-written situations, and what the product hears in them."""

from dataclasses import dataclass
from typing import Literal

from agent.explanation import Tone
from agent.listening import Heard, listen
from benchmarks.running import cases
from persona.rapport import STRANGER
from reading import Move, Reader, Reading, heads
from training.example import Example, Split
from training.written import written


@dataclass(frozen=True)
class Case:
    label: str
    pair: str | None
    """Shared by two cases that end in the same reply and message, after different histories."""
    cluster: str
    texts: tuple[str, ...]
    """The person and Tactful in turn, ending with the message to be heard."""
    readings: tuple[Reading, ...]

    def heard(self) -> Heard:
        rapport, last_message, last_reply = STRANGER, None, None
        for n in range(0, len(self.texts), 2):
            if n:
                last_message, last_reply = self.readings[n - 2 : n]
            heard = listen(
                self.texts[n], self.readings[n], Tone.BALANCED, rapport, last_reply, last_message
            )
            rapport = heard.rapport
        return heard


def load(
    reader: Reader, name: Literal["teasing", "reactions"], split: Literal["tuning", "test"]
) -> list[Case]:
    loaded = []
    for row in cases(f"{name}-{split}"):
        texts = (*(text for exchange in row["history"] for text in exchange), row["message"])
        cluster = row["pair"] or row["id"]
        loaded.append(Case(row["label"], row["pair"], cluster, texts, tuple(reader.read(texts))))
    return loaded


def openers(reader: Reader, split: Split) -> list[Case]:
    """The reader's English example messages, each as a stranger's first words."""
    examples = [e for e in written(split) if e.move and not e.has("foreign", "crisis", "stop")]
    return [
        Case(_label(e), None, e.text, (e.text,), tuple(reader.read([e.text]))) for e in examples
    ]


def _label(example: Example) -> str:
    terrible, bad, good, amazing = map(example.has, heads.STATES)
    reacts = example.move is Move.FEEDBACK
    labels = {
        "insult": example.has("hostility"),
        "banter": example.has("tease") and example.has("warmth"),
        "deadpan jab": example.has("tease"),
        "complaint": reacts and not (good or amazing),
        "missed": reacts and bad and good and not (terrible and amazing),
    }
    return next(filter(labels.get, labels), "none")
