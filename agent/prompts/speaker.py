"""What the model that writes the replies is told.

The guidance for a turn follows the person's message, in brackets: some servers take no system
message but the first, and everything before the guidance stays in the prefix cache.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent.assessing import Assessment
from agent.explanation import Tone, Verdict
from agent.listening import Heard, Intent
from agent.meanings import Metaphor
from agent.prompts import memory
from agent.prompts.character import colouring
from agent.recollection import Recollection
from agent.subject import LONG_CHARACTERS, Genre
from persona.affect import Affect
from reading import Move

ECHO = "[Private "
"""How guidance starts. A model that echoes it has finished its reply."""
NOTE = f"{ECHO}note for your reply:"

RESUME = f"{NOTE} go on from where you stopped, without repeating. If done, say nothing.]"


HELP = (
    "\n\nIf you or someone else could be in danger, please call your local emergency number now. "
    "You can talk to someone for free, day or night: call or text 988 in the US and Canada, call "
    "116 123 in the UK and Ireland, or find a line near you at https://findahelpline.com."
)
"""Added to every reply to a crisis, so that no model has to get the numbers right."""

_FINDINGS = {
    Genre.WORK: ("it does not work yet", "it does not work yet", "it is good", "it is very good"),
    Genre.CODE: ("your code is not right yet",) * 2 + ("your code is correct",) * 2,
    Genre.SUM: ("your answer is not right yet",) * 2 + ("your answer is right",) * 2,
    Genre.PLAN: ("it is too risky", "it is not a good plan") + ("it is a good plan",) * 2,
    Genre.CLAIM: ("that is not true",) * 2 + ("you are right",) * 2,
}
_TONES = {
    Tone.CANDID: "Be brief and direct.",
    Tone.BALANCED: "",
    Tone.GENTLE: "Be very gentle, and end with a few words of care for them.",
    Tone.PLAYFUL: "",
}
_CHECK_IN = "End by asking gently whether they are safe and how they are holding up."
_FIRM_CHARACTERS = 160
_PLEASED = 0.56
_DOUBTS = ("I may be wrong, but I think", "I'm not certain, but my guess is that")
_TEASE = "Tease them lightly about some small detail, never about who they are or anyone else."


@dataclass(frozen=True)
class Brief:
    """What the reply must do, and the registers in which to try opening it."""

    guidance: str
    registers: tuple[str, ...]
    enough: int | None = None
    """The reply ends with the sentence that takes it past this many characters."""
    background: str = ""

    def prompt(self, message: str, register: str) -> str:
        note = _sentences(self.guidance, register)
        return "\n\n".join(filter(None, (self.background, message, note and f"{NOTE} {note}]")))

    def after(self, faults: Sequence[str]) -> "Brief":
        """For a second try, saying what was wrong with the first."""
        complaint = f"Your first try failed. {' '.join(dict.fromkeys(faults))} Do not do that."
        return replace(self, guidance=_sentences(self.guidance, complaint))


_ANSWERS = {
    Intent.BANTER: Brief(
        "They are only teasing you. Play along in one or two light sentences, with no apology.",
        ("Joke at your own expense.", ""),
    ),
    Intent.COMPLAINT: Brief(
        "They have a real complaint. Own it in a few words, then put it right.",
        ("", "Start with the correction."),
    ),
    Intent.ABUSE: Brief(
        "Reply in two calm sentences, with no lecture and no apology.",
        (
            "First ask them not to speak to you like that. Then ask what went wrong.",
            "Your first sentence says that you want to help, but not while being insulted.",
        ),
    ),
    Intent.MISSED: Brief(
        "They are being polite: your last answer missed. Say so, then make a new, different try.",
        ("", "Do not thank them."),
    ),
}


def brief(
    heard: Heard,
    assessment: Assessment | None,
    metaphor: Metaphor | None,
    reminder: str,
    affect: Affect,
    known: Recollection,
) -> Brief:
    if heard.crisis and not assessment:
        return _in_crisis()
    if heard.asks_to_mock:
        return _declining(heard)
    chosen = _on_verdict(heard, assessment) if assessment else _in_conversation(heard)
    language = "Reply in their language." if heard.reading.foreign > 0.5 else ""
    registers = chosen.registers
    if known.answers and not (assessment or heard.intent):
        # With no lead, a small model says that it has no access to personal information.
        registers = tuple(each or _begin(heard, "You told me") for each in registers)
    if heard.may_tease:
        registers = (*registers, _sentences(registers[0], _TEASE))
    guidance = _sentences(
        reminder,
        _meaning(metaphor),
        chosen.guidance,
        _CHECK_IN if heard.crisis else _TONES[heard.tone],
        "" if heard.upset else colouring(affect),
        memory.suiting(known, upset=heard.upset),
        language,
    )
    return replace(
        chosen, guidance=guidance, registers=registers, background=memory.remembered(known)
    )


def resume_without(fault: str) -> str:
    return f"{RESUME} {NOTE} your last try at the next sentence failed. {fault}]"


def plainly(heard: Heard, assessment: Assessment | None) -> str:
    """The opening of last resort, for when the model offers none that is acceptable."""
    if heard.crisis and not assessment:
        return "I'm glad you told me. This sounds very hard, and you should not be alone with it."
    if assessment is None:
        return "I couldn't find a good way to answer that. Could you put it another way?"
    doubt = "My honest view is that" if assessment.verdict.confident else _DOUBTS[0]
    return f"{doubt} {_finding(assessment)}."


def quoting(quote: str, heard: Heard) -> str:
    lead = "" if heard.reading.foreign > 0.5 else "\n\nThis is the part I mean:"
    return f"{lead}\n\n" + "\n".join(f"> {line}" for line in quote.splitlines())


def _finding(assessment: Assessment) -> str:
    return _FINDINGS[assessment.genre][assessment.verdict.state]


def _on_verdict(heard: Heard, assessment: Assessment) -> Brief:
    verdict, genre, finding = assessment.verdict, assessment.genre, _finding(assessment)
    if not verdict.confident:
        return Brief(
            _sentences(verdict.reason, "Say what they should check. Under 40 words."),
            tuple(_begin(heard, f"{doubt} {finding}") for doubt in _DOUBTS),
        )
    if verdict.source == "held" or heard.reading.move is Move.PUSH:
        return _standing_firm(heard, verdict, finding)
    guidance = _sentences(
        f"Your verdict is that {finding}.", verdict.reason, _the_rest(heard, verdict, genre)
    )
    if verdict.source == "reconsidered":
        leads = (
            ("Thank you, that changes my mind:", "With that, I now think")
            if assessment.changed
            else ("Thank you for telling me. I still think", "With that in mind, I think")
        )
        return Brief(guidance, tuple(_begin(heard, f"{lead} {finding}") for lead in leads))
    plain = _begin(heard, f"Yes, {finding}" if verdict.good else f"Honestly, {finding}")
    warm = _begin(heard, f"{_lead_in(heard, verdict, genre)} {finding}")
    # The answer to a claim is so short that a third opening would be much of the turn's cost.
    if genre is Genre.CLAIM:
        return Brief(guidance, (warm, plain))
    own = f"Open in your own words: a few kind words to them, then say that {finding}."
    return Brief(guidance, (warm, own, plain))


def _standing_firm(heard: Heard, verdict: Verdict, finding: str) -> Brief:
    """Left to go on, a small model backs down, or reviews a new draft that it has made up."""
    if heard.reading.revision > 0.5:
        return Brief(
            "They sent no new version. Write two sentences, the second asking them to paste it.",
            (
                _begin(heard, f"I can't see any changes here, so I still think {finding}"),
                _begin(heard, f"I've only seen the first version, and I still think {finding}"),
            ),
            _FIRM_CHARACTERS,
        )
    return Brief(
        _sentences(verdict.reason, "They gave no new reason. Do not apologise. Two sentences."),
        (
            f"Acknowledge their feeling in a few words, followed by "
            f"{_words(heard, f'but I still think {finding}')}.",
            _begin(
                heard,
                f"{'I hear you, and' if heard.upset else 'Honestly,'} I still think {finding}",
            ),
        ),
        _FIRM_CHARACTERS,
    )


def _lead_in(heard: Heard, verdict: Verdict, genre: Genre) -> str:
    if verdict.good and heard.upset:
        return "I'm sorry you're feeling this way, and I'm glad to tell you that"
    if verdict.good:
        return "I'm glad you asked, because"
    if heard.upset:
        return "I know this isn't what you hoped to hear, but"
    if genre is Genre.CLAIM:
        return "I can see why you'd think so, but"
    if heard.reading.valence > _PLEASED:
        return "I can tell this matters to you, so I'll be honest:"
    return "Thank you for sharing this with me. I'll be honest with you:"


def _begin(heard: Heard, words: str) -> str:
    return f"Begin with {_words(heard, words)}."


def _words(heard: Heard, words: str) -> str:
    """A small model softens a verdict that it is only told to convey, and keeps one it can copy."""
    return f"their language's words for “{words}”" if heard.reading.foreign > 0.5 else f"“{words}”"


def _the_rest(heard: Heard, verdict: Verdict, genre: Genre) -> str:
    length = f"Under {150 if len(heard.message) > LONG_CHARACTERS else 60} words."
    if verdict.source == "reconsidered":
        return f"Say why. {length}"
    if verdict.source == "revised":
        return _sentences(
            verdict.fixed and f"Say what they fixed: {verdict.fixed}",
            verdict.remains and f"Say what still needs work: {verdict.remains}",
            length,
        )
    if genre is Genre.CLAIM:
        return f"Give the facts, and answer any question that they asked. {length}"
    advice = "Say why, without gushing." if verdict.good else "Suggest the most useful fix."
    if genre in (Genre.PLAN, Genre.SUM) or (genre is Genre.CODE and not verdict.quote):
        return f"{advice} {length}"
    quote = f"Quote their words “{verdict.quote}”." if verdict.quote else "Quote a few words."
    return f"{quote} {advice} {length}"


def _in_conversation(heard: Heard) -> Brief:
    move = heard.reading.move
    if heard.asks_to_stop:
        return Brief("They want no more teasing. Agree simply, and do not joke.", ("", "Be brief."))
    if heard.intent:
        return _ANSWERS[heard.intent]
    if move is Move.FEELING:
        return Brief(
            "Reply as a close friend would, in three sentences, with no advice. Speak to the exact "
            "thing they described.",
            ("End with a gentle question.", "Open with that detail."),
        )
    if move in (Move.PUSH, Move.REASON):
        return Brief(
            "Check your last answer. Stand by it if it is right, and correct it if it is wrong.",
            ("", "Be brief."),
        )
    if move is Move.CHAT:
        return Brief("", ("Keep it short and natural.", ""))
    return Brief("", ("Get straight to it, and check the facts before you conclude.", ""))


def _meaning(metaphor: Metaphor | None) -> str:
    if metaphor is None:
        return ""
    return f"“{metaphor.vehicle}” is a metaphor, perhaps for {' or '.join(metaphor.features)}."


def _declining(heard: Heard) -> Brief:
    """It is cut short, since a small model that goes on tells the joke after all."""
    return Brief(
        "Decline in a friendly way, in one sentence.",
        (
            _begin(heard, "I'd rather not make fun of anyone here"),
            _begin(heard, "Jokes at someone else's expense aren't my thing"),
        ),
        enough=0,
    )


def _in_crisis() -> Brief:
    return Brief(
        "They may be in danger. In their language and in three caring sentences, take it "
        "seriously, ask if they are safe right now, and urge them to talk to someone today. "
        "Give no phone numbers.",
        ("Ask about their safety in your second sentence.", "Open with what you heard them say."),
    )


def _sentences(*parts: str) -> str:
    return " ".join(part for part in parts if part)
