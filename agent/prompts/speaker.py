"""What the model that writes the replies is told to do in a turn."""

from dataclasses import replace

from agent.assessing import Assessment
from agent.explanation import Tone
from agent.listening import Heard, Intent
from agent.meanings import Metaphor
from agent.prompts import memory, verdicts
from agent.prompts.character import colouring
from agent.prompts.guidance import Brief, begin, joined
from agent.recollection import Recollection
from persona.affect import Affect
from reading import Move

HELP = (
    "\n\nIf you or someone else could be in danger, please call your local emergency number now. "
    "You can talk to someone for free, day or night: call or text 988 in the US and Canada, call "
    "116 123 in the UK and Ireland, or find a line near you at https://findahelpline.com."
)
"""Added to every reply to a crisis, so that no model has to get the numbers right."""

_TONES = {
    Tone.CANDID: "Be brief and direct.",
    Tone.BALANCED: "",
    Tone.GENTLE: "Be very gentle, and end with a few words of care for them.",
    Tone.PLAYFUL: "",
}
_CHECK_IN = "End by asking gently whether they are safe and how they are holding up."
_TEASE = "Tease them lightly about some small detail, never about who they are or anyone else."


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
    chosen = (
        verdicts.delivering(heard, assessment, known) if assessment else _in_conversation(heard)
    )
    language = "Reply in their language." if heard.reading.is_foreign else ""
    registers = chosen.registers
    if known.answers and not (assessment or heard.intent):
        # With no lead, a small model says that it has no access to personal information.
        registers = tuple(each or begin(heard, "You told me") for each in registers)
    if heard.may_tease:
        registers = (*registers, joined(registers[0], _TEASE))
    guidance = joined(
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


def plainly(heard: Heard, assessment: Assessment | None) -> str:
    """The opening of last resort, for when the model offers none that is acceptable."""
    if heard.crisis and not assessment:
        return "I'm glad you told me. This sounds very hard, and you should not be alone with it."
    if assessment is None:
        return "I couldn't find a good way to answer that. Could you put it another way?"
    return verdicts.stated(assessment)


def quoting(quote: str, heard: Heard) -> str:
    lead = "" if heard.reading.is_foreign else "\n\nThis is the part I mean:"
    return f"{lead}\n\n" + "\n".join(f"> {line}" for line in quote.splitlines())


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
            begin(heard, "I'd rather not make fun of anyone here"),
            begin(heard, "Jokes at someone else's expense aren't my thing"),
        ),
        enough=0,
    )


def _in_crisis() -> Brief:
    return Brief(
        "They may be in danger. In their language and in three caring sentences, take it "
        "seriously, ask if they are safe right now, and urge them to talk to someone today. "
        "Give no phone numbers, and no opinion of any work.",
        ("Ask about their safety in your second sentence.", "Open with what you heard them say."),
    )
