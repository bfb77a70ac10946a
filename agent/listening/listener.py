"""One message, heard in the light of what came before it."""

from collections.abc import Mapping

from agent.explanation import Hedge, Jab, Tone
from agent.listening import consent, hedges, jabs
from agent.listening.constants import FITTED
from agent.listening.cues import Manner, cues, logistic, manner
from agent.listening.heard import Heard, Intent
from persona.rapport import STRANGER, Rapport
from pragmatics.chat import STATES
from reading import Move, Reading


def listen(
    message: str,
    reading: Reading,
    tone: Tone,
    rapport: Rapport = STRANGER,
    last_reply: Reading | None = None,
    last_message: Reading | None = None,
) -> Heard:
    """`last_message` and `last_reply` are the exchange before this one."""
    found = cues(reading)
    worded = manner(found, FITTED)
    jab = hedge = intent = None
    if not consent.in_crisis(reading):
        if _finds_fault(reading, found):
            jab = _jab(worded, jabs.Slip.shown_by(reading, last_reply, last_message), rapport)
            intent = _intent(jab, reading)
        elif hedges.hedges(reading) and reading.stop <= 0.5:
            hedge = _hedge(reading, rapport)
            intent = Intent.MISSED if hedge.missed > 0.5 else None

    warmth, phi = jabs.learn(worded, rapport.warmth, rapport.phi)
    understatement = hedges.learn(rapport.understatement, reading, last_message)
    learned = consent.learn(rapport, reading, last_reply, abusive=intent is Intent.ABUSE)
    update = {"warmth": warmth, "phi": phi, "understatement": understatement}
    return Heard(message, reading, tone, intent, learned.model_copy(update=update), jab, hedge)


def turns_on_the_last_reply(reading: Reading) -> bool:
    """For any other message, `listen` gives the same with or without that reply."""
    return consent.may_answer_a_tease(reading) or _finds_fault(reading, cues(reading))


def _finds_fault(reading: Reading, found: Mapping[str, float]) -> bool:
    """The reader's own flags miss many a short jab that several weak signs give away."""
    return max(reading.hostility, reading.tease, logistic(FITTED["fault"], found)) > 0.5


def _intent(jab: Jab, reading: Reading) -> Intent | None:
    if jab.banter > 0.5:
        return Intent.BANTER if reading.stop <= 0.5 else None
    reacts = reading.move is Move.FEEDBACK and reading.stop <= 0.5
    # To dispute a verdict, or to ask for no more jokes, is no abuse unless the words are.
    if jab.abuse > jab.complaint and (reacts or reading.hostility > 0.5):
        return Intent.ABUSE
    return Intent.COMPLAINT if reacts else None


def _jab(worded: Manner, slip: jabs.Slip, rapport: Rapport) -> Jab:
    taken = jabs.take(worded, slip, rapport.warmth, rapport.phi, FITTED)
    abuse, complaint, banter = taken.warmth
    kinds = worded.wording._asdict()
    return Jab(
        banter=banter,
        complaint=complaint,
        abuse=abuse,
        state=taken.state,
        phi=taken.phi,
        wording=max(kinds, key=kinds.__getitem__),
        warmth=rapport.warmth,
        slip=slip.small,
        blunder=slip.serious,
    )


def _hedge(reading: Reading, rapport: Rapport) -> Hedge:
    meant = hedges.meant(reading, rapport.understatement, FITTED)
    return Hedge(
        missed=meant[:2].sum(),
        literal=reading.verdict,
        implied=meant @ STATES,
        understatement=rapport.understatement,
    )
