"""What the listener made of a message, and how it explains that."""

from dataclasses import dataclass
from enum import StrEnum

from agent.explanation import Hedge, Jab, Listener, Tone
from agent.listening import consent
from persona.rapport import Rapport
from reading import Move, Reading


class Intent(StrEnum):
    """What a message that finds fault with Tactful, or seems to, is doing."""

    BANTER = "banter"
    COMPLAINT = "complaint"
    ABUSE = "abuse"
    MISSED = "missed"
    """A polite hedge which means that the last answer missed."""


_STRONGEST_EMOTIONS = 3
_FRIENDLY, _UNFRIENDLY = 0.65, 0.35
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
_INTENTS = {
    Intent.BANTER: "banter",
    Intent.COMPLAINT: "a real complaint",
    Intent.ABUSE: "an insult",
    Intent.MISSED: "a polite way to say that it missed",
}


@dataclass(frozen=True)
class Heard:
    message: str
    reading: Reading
    tone: Tone
    intent: Intent | None
    """None when the message finds no fault with Tactful."""
    rapport: Rapport
    """As it stands after this message."""
    jab: Jab | None
    hedge: Hedge | None
    may_concern_others: bool = False
    asks_to_mock: bool = False
    """Whether they want someone else in their community made fun of."""

    @property
    def crisis(self) -> bool:
        return consent.in_crisis(self.reading)

    @property
    def upset(self) -> bool:
        return consent.is_upset(self.reading)

    @property
    def abusive(self) -> bool:
        return self.intent is Intent.ABUSE

    @property
    def asks_to_stop(self) -> bool:
        """Whether this very message asks for no more teasing."""
        return self.reading.stop > 0.5

    @property
    def teasing_invited(self) -> bool:
        rapport = self.rapport
        return (self.tone is Tone.PLAYFUL or rapport.enjoys_teasing) and not rapport.asked_to_stop

    @property
    def may_tease(self) -> bool:
        return self.why_not_tease is None

    @property
    def why_not_tease(self) -> str | None:
        """The end of the sentence "It teases someone who …"."""
        disputes = self.reading.move in (Move.PUSH, Move.REASON) or self.reading.blunder > 0.5
        reasons = {
            "is upset": self.upset,
            "asked it to stop": self.rapport.asked_to_stop,
            "has not invited it": not self.teasing_invited,
            "has something serious on their mind": self.rapport.quiet_turns > 0,
            "may not be the one who asked": self.may_concern_others or self.asks_to_mock,
            "is not happy with it": self.intent is not Intent.BANTER and (self.intent or disputes),
        }
        return next(filter(reasons.get, reasons), None)

    def explained(self) -> Listener:
        reading = self.reading
        strongest = sorted(reading.emotions.items(), key=lambda emotion: -emotion[1])
        return Listener(
            summary=self._summary(),
            move=reading.move,
            emotions=dict(strongest[:_STRONGEST_EMOTIONS]),
            valence=reading.valence,
            arousal=reading.arousal,
            hostility=reading.hostility,
            upset=reading.upset,
            crisis=reading.crisis,
            intent=self.intent,
            jab=self.jab,
            hedge=self.hedge,
            may_tease=self.may_tease,
        )

    def _summary(self) -> str:
        signs = {
            "with signs of crisis": self.crisis,
            "from someone who is upset": self.upset and not self.crisis,
            "asking it to mock someone": self.asks_to_mock,
            "asking for no more teasing": self.asks_to_stop,
        }
        summary = ", ".join([_MOVES[self.reading.move], *filter(signs.get, signs)]) + "."
        if self.intent and self.jab:
            return f"{summary} {_on_jab(self.intent, self.jab)}"
        if self.hedge:
            taken = _INTENTS[self.intent] if self.intent else "mild approval"
            chance = self.hedge.missed if self.intent else 1 - self.hedge.missed
            habit = ", from someone who understates" if self.hedge.understatement > 0.4 else ""
            return f"{summary} Heard as {taken} ({chance:.0%}){habit}."
        return summary


def _on_jab(intent: Intent, jab: Jab) -> str:
    grounds = {
        f"{jab.wording} words": True,
        "from someone who has been friendly": jab.warmth > _FRIENDLY,
        "from someone who has been hostile": jab.warmth < _UNFRIENDLY,
        "after a serious mistake": jab.blunder > 0.5,
        "after a small slip": jab.slip > 0.5 >= jab.blunder,
    }
    chance = getattr(jab, intent)
    return f"Heard as {_INTENTS[intent]} ({chance:.0%}): {', '.join(filter(grounds.get, grounds))}."
