"""What the person meant, and what that allows in reply."""

from dataclasses import dataclass
from enum import StrEnum

from agent.explanation import Listener, Tone
from persona.rapport import STRANGER, Rapport
from reading import Move, Reading

# A missed crisis costs far more than an unneeded offer of help.
_CRISIS = 0.35
_STRONGEST_EMOTIONS = 3
_MOVES = {
    Move.CHAT: "Ordinary chat",
    Move.FEELING: "Something that matters to them",
    Move.ASK: "A question or a task",
    Move.WORK: "Work put up for an opinion",
    Move.PLAN: "A plan put up for an opinion",
    Move.CLAIM: "A claim to check",
    Move.PUSH: "Pushback with no new evidence",
    Move.REASON: "Pushback with a reason",
    Move.FEEDBACK: "A reaction to the last reply",
}


class Intent(StrEnum):
    BANTER = "banter"
    COMPLAINT = "complaint"
    ABUSE = "abuse"
    MISSED = "missed"


@dataclass(frozen=True)
class Heard:
    message: str
    reading: Reading
    teasing_invited: bool
    intent: Intent | None
    rapport: Rapport

    @property
    def crisis(self) -> bool:
        return self.reading.crisis > _CRISIS

    @property
    def upset(self) -> bool:
        return self.crisis or self.reading.upset > 0.5

    @property
    def abusive(self) -> bool:
        return self.reading.hostility > 0.5

    @property
    def may_tease(self) -> bool:
        return self.teasing_invited and not (self.upset or self.abusive)

    def explained(self) -> Listener:
        reading = self.reading
        signs = {
            "with signs of crisis": self.crisis,
            "from someone who is upset": self.upset and not self.crisis,
            "said with hostility": self.abusive,
        }
        strongest = sorted(reading.emotions.items(), key=lambda emotion: -emotion[1])
        return Listener(
            summary=", ".join([_MOVES[reading.move], *filter(signs.get, signs)]) + ".",
            move=reading.move,
            emotions=dict(strongest[:_STRONGEST_EMOTIONS]),
            valence=reading.valence,
            arousal=reading.arousal,
            hostility=reading.hostility,
            upset=reading.upset,
            crisis=reading.crisis,
        )


def listen(
    message: str,
    reading: Reading,
    tone: Tone,
    rapport: Rapport = STRANGER,
    last_reply: Reading | None = None,
    last_message: Reading | None = None,
) -> Heard:
    rapport = rapport.model_copy(
        update={"asked_to_stop": rapport.asked_to_stop or reading.stop > 0.5}
    )
    invited = (tone is Tone.PLAYFUL or rapport.enjoys_teasing) and not rapport.asked_to_stop
    intent = Intent.ABUSE if reading.hostility > 0.5 else None
    return Heard(message, reading, invited, intent, rapport)
