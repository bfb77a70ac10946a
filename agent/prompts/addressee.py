"""How to speak to this person. It describes the reply and never them, so it is safe if echoed."""

from collections.abc import Mapping
from enum import Enum, auto

from agent.recollection import Recollection

_REMARKABLE = 0.2
_MOST = 3

# For a low value, and for a high one.
_ADVICE = {
    "wordiness": ("Keep it brief.", "Give a full answer, with detail."),
    "formality": ("Use casual, everyday words.", "Use a formal register, without slang."),
    "directness": ("Lead in gently, but stay clear.", "Say things plainly."),
    "openness": ("Stay concrete and practical.", "Offer a fresh angle where it fits."),
    "conscientiousness": ("Suggest one easy step, not a plan.", "Be orderly and precise."),
    "extraversion": ("Keep it low-key, with little small talk.", "Be lively and conversational."),
    "agreeableness": ("Give reasons and skip the pleasantries.", "Be warm and cooperative."),
    "neuroticism": ("Skip the reassurance.", "Sound calm and steady."),
}


class Manner(Enum):
    """How to break news to someone."""

    TENDER = auto()
    BLUNT = auto()
    FORMAL = auto()
    CASUAL = auto()


def manner_for(known: Recollection, *, upset: bool) -> Manner | None:
    """How they feel comes before how they usually are."""
    return Manner.TENDER if upset or known.mood in ("low", "tense") else usual_manner(known)


def usual_manner(known: Recollection) -> Manner | None:
    direct, formal = (known.traits.get(name, 0.5) - 0.5 for name in ("directness", "formality"))
    fits = {
        Manner.BLUNT: direct >= _REMARKABLE and known.length != "long",
        Manner.FORMAL: formal >= _REMARKABLE,
        Manner.CASUAL: formal <= -_REMARKABLE,
    }
    return next(filter(fits.get, fits), None)


def addressing(traits: Mapping[str, float]) -> str:
    """A few words for the traits that stand out most, or none. Values run from 0 to 1."""
    standing_out = {name: abs(traits[name] - 0.5) for name in _ADVICE if name in traits}
    most = sorted(standing_out, key=standing_out.__getitem__, reverse=True)[:_MOST]
    return " ".join(
        advice[traits[name] > 0.5]
        for name, advice in _ADVICE.items()
        if name in most and round(standing_out[name], 3) >= _REMARKABLE
    )
