"""How the model that writes the replies is told to deliver a verdict."""

from agent.assessing import Assessment
from agent.explanation import Tone, Verdict
from agent.listening import Heard
from agent.prompts.addressee import Manner, manner_for, usual_manner
from agent.prompts.guidance import Brief, begin, joined, their_words
from agent.recollection import Recollection
from agent.subject import LONG_CHARACTERS, Genre
from reading import Move

_FINDINGS = {
    Genre.WORK: ("it does not work yet", "it does not work yet", "it is good", "it is very good"),
    Genre.CODE: ("your code is not right yet",) * 2 + ("your code is correct",) * 2,
    Genre.SUM: ("your answer is not right yet",) * 2 + ("your answer is right",) * 2,
    Genre.PLAN: ("it is too risky", "it is not a good plan") + ("it is a good plan",) * 2,
    Genre.CLAIM: ("that is not true",) * 2 + ("you are right",) * 2,
}
_DOUBTS = ("I may be wrong, but I think", "I'm not certain, but my guess is that")
# Each leads into bad news, then into good.
_LEAD_INS = {
    Manner.TENDER: (
        "I know this isn't what you hoped to hear, but",
        "I hope this brightens your day, because I'm glad to tell you that",
    ),
    Manner.BLUNT: ("Short answer:", "Short answer:"),
    Manner.FORMAL: ("With respect, I must report that", "I am pleased to report that"),
    Manner.CASUAL: ("Okay, friend to friend:", "Hey, great news:"),
}
_PLAIN_LEAD_INS: dict[Manner | None, tuple[str, str]] = {
    Manner.FORMAL: ("In my considered opinion,", "In my considered opinion,"),
    Manner.CASUAL: ("Gotta be real with you,", "Yep,"),
}
_OWN_WORDS: dict[Manner | None, str] = {
    Manner.FORMAL: "courteous, formal",
    Manner.CASUAL: "lively, casual",
}
_INTO_A_CLAIM = ("I can see why you'd think so, but", "I'm glad you asked, and")
_TO_THE_PROUD = (
    "I can tell this matters to you, so I'll be honest:",
    "I'm so pleased for you, because",
)
_TO_ANYONE = (
    "Thank you for sharing this with me. I'll be honest with you:",
    "Thank you for showing me. I'm glad to say that",
)
_FIRM_CHARACTERS = 160
_CHARACTERS_A_WORD = 6
_PLEASED = 0.56


def stated(assessment: Assessment) -> str:
    """In words that need no model."""
    lead = "My honest view is that" if assessment.verdict.confident else _DOUBTS[0]
    return f"{lead} {_finding(assessment)}."


def delivering(heard: Heard, assessment: Assessment, known: Recollection) -> Brief:
    verdict, genre, finding = assessment.verdict, assessment.genre, _finding(assessment)
    if not verdict.confident:
        return Brief(
            joined(verdict.reason, "Say what they should check. Under 40 words."),
            tuple(begin(heard, f"{doubt} {finding}") for doubt in _DOUBTS),
        )
    if verdict.source == "held" or heard.reading.move is Move.PUSH:
        return _standing_firm(heard, verdict, finding)
    manner, usual = manner_for(known, upset=heard.upset), usual_manner(known)
    if heard.tone is Tone.CANDID and manner is not Manner.TENDER:
        manner = Manner.BLUNT
    elif heard.tone is Tone.GENTLE and manner is Manner.BLUNT:
        manner = None
    terse = Manner.BLUNT in (manner, usual) and known.length != "long"
    length = (150 if len(heard.message) > LONG_CHARACTERS else 60) // (2 if terse else 1)
    guidance = joined(
        f"Your verdict is that {finding}.",
        verdict.reason,
        _the_rest(verdict, genre),
        "Then reassure them." if manner is Manner.TENDER else "",
        f"Under {length} words.",
    )
    if verdict.source == "reconsidered":
        leads = (
            ("Thank you, that changes my mind:", "With that, I now think")
            if assessment.changed
            else ("Thank you for telling me. I still think", "With that in mind, I think")
        )
        return Brief(guidance, tuple(begin(heard, f"{lead} {finding}") for lead in leads))
    warm = begin(heard, f"{_lead_ins(heard, manner, genre)[verdict.good]} {finding}")
    lead = _PLAIN_LEAD_INS.get(usual, ("Honestly,", "Yes,"))[verdict.good]
    plain = begin(heard, f"{lead} {finding}")
    if manner is Manner.BLUNT:
        # A small model runs to twice the length that it is given. A revision has more to cover.
        cut = terse and verdict.source != "revised"
        return Brief(guidance, (warm, plain), _CHARACTERS_A_WORD * length if cut else None)
    # The answer to a claim is so short that a third opening would be much of the turn's cost.
    if genre is Genre.CLAIM:
        return Brief(guidance, (warm, plain))
    kind = _OWN_WORDS.get(usual, "kind")
    own = f"Open in your own words: a few {kind} words to them, then say that {finding}."
    return Brief(guidance, (warm, own, plain))


def _finding(assessment: Assessment) -> str:
    return _FINDINGS[assessment.genre][assessment.verdict.state]


def _standing_firm(heard: Heard, verdict: Verdict, finding: str) -> Brief:
    """Left to go on, a small model backs down, or reviews a new draft that it has made up."""
    if heard.reading.revision > 0.5:
        return Brief(
            "They sent no new version. Write two sentences, the second asking them to paste it.",
            (
                begin(heard, f"I can't see any changes here, so I still think {finding}"),
                begin(heard, f"I've only seen the first version, and I still think {finding}"),
            ),
            _FIRM_CHARACTERS,
        )
    lead = "I hear you, and" if heard.upset else "Honestly,"
    return Brief(
        joined(verdict.reason, "They gave no new reason. Do not apologise. Two sentences."),
        (
            f"Acknowledge their feeling in a few words, followed by "
            f"{their_words(heard, f'but I still think {finding}')}.",
            begin(heard, f"{lead} I still think {finding}"),
        ),
        _FIRM_CHARACTERS,
    )


def _lead_ins(heard: Heard, manner: Manner | None, genre: Genre) -> tuple[str, str]:
    if manner:
        return _LEAD_INS[manner]
    if genre is Genre.CLAIM:
        return _INTO_A_CLAIM
    return _TO_THE_PROUD if heard.reading.valence > _PLEASED else _TO_ANYONE


def _the_rest(verdict: Verdict, genre: Genre) -> str:
    if verdict.source == "reconsidered":
        return "Say why."
    if verdict.source == "revised":
        return joined(
            verdict.fixed and f"Say what they fixed: {verdict.fixed}",
            verdict.remains and f"Say what still needs work: {verdict.remains}",
        )
    if genre is Genre.CLAIM:
        return "Give the facts, and answer any question that they asked."
    advice = "Say why, without gushing." if verdict.good else "Tell them how to put it right."
    if genre in (Genre.PLAN, Genre.SUM) or (genre is Genre.CODE and not verdict.quote):
        return advice
    quote = f"Quote their words “{verdict.quote}”." if verdict.quote else "Quote a few words."
    return f"{quote} {advice}"
