"""One message, heard in the light of what came before it."""

from agent.explanation import Hedge, Jab, Tone
from agent.listening import consent, hedges, jabs
from agent.listening.constants import FITTED
from agent.listening.cues import Manner, cues, manner
from agent.listening.heard import Heard, Intent
from persona.rapport import STRANGER, Rapport
from pragmatics.chat import STATES
from reading import Move, Reading

# Below a half: a jab in sarcastic praise or in one word is easy for the reader to pass over.
_MAYBE_A_JAB = 0.25


def listen(
    message: str,
    reading: Reading,
    tone: Tone,
    rapport: Rapport = STRANGER,
    last_reply: Reading | None = None,
    last_message: Reading | None = None,
) -> Heard:
    """`last_message` and `last_reply` are the exchange before this one."""
    worded = manner(cues(reading), FITTED)
    jab = hedge = intent = None
    if not consent.in_crisis(reading):
        if _finds_fault(reading):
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


def _finds_fault(reading: Reading) -> bool:
    pointed = max(reading.hostility, reading.tease)
    if reading.move is Move.FEEDBACK:
        return pointed > _MAYBE_A_JAB or hedges.criticises(reading)
    return pointed > 0.5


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
    meant = hedges.meant(reading, rapport.understatement)
    return Hedge(
        missed=meant[:2].sum(),
        literal=reading.verdict,
        implied=meant @ STATES,
        understatement=rapport.understatement,
    )
