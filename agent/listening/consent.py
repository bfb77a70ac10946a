"""Whether this person wants to be teased, and whether now is the time."""

from persona.rapport import Rapport
from reading import Move, Reading

# A missed crisis costs far more than an unneeded offer of help.
_CRISIS = 0.35
# But poems are often bleak, and an alarm costs their writer the opinion that they asked for.
_CRISIS_IN_WORK = 0.8
_CLEAR_INVITATION = 0.8
_QUIET_AFTER_UPSET = 3
_QUIET_AFTER_CRISIS = 20


def in_crisis(reading: Reading) -> bool:
    return reading.crisis > (_CRISIS_IN_WORK if reading.move is Move.WORK else _CRISIS)


def is_upset(reading: Reading) -> bool:
    return in_crisis(reading) or reading.upset > 0.5


def is_tender(reading: Reading) -> bool:
    """Upset, grieving, or sharing something that matters."""
    sorrow = max(reading.emotions.get(name, 0.0) for name in ("grief", "sadness", "fear"))
    return is_upset(reading) or reading.move is Move.FEELING or sorrow > 0.5


def may_answer_a_tease(reading: Reading) -> bool:
    return is_upset(reading) or _laughs(reading)


def _laughs(reading: Reading) -> bool:
    return reading.emotions.get("amusement", 0.0) > 0.5


def learn(
    rapport: Rapport, reading: Reading, last_reply: Reading | None, *, abusive: bool
) -> Rapport:
    stops = reading.stop > 0.5
    teased = last_reply is not None and last_reply.tease > 0.5
    recoils = stops or abusive or (teased and is_upset(reading))
    willing = not (recoils or is_tender(reading))
    laughs = teased and _laughs(reading)
    # "Ha, good one" enjoys a joke. Only words that ask for teasing, and judge nothing, lift a stop.
    invites = willing and reading.invite > _CLEAR_INVITATION and min(reading.true_of) > 0.5
    stopped = stops or (rapport.asked_to_stop and not invites)
    enjoys = rapport.enjoys_teasing or (willing and (reading.invite > 0.5 or laughs))
    return rapport.model_copy(
        update={
            "asked_to_stop": stopped,
            "enjoys_teasing": enjoys and not (stopped or recoils),
            "quiet_turns": _quiet_turns(rapport.quiet_turns, reading, invites=invites),
        }
    )


def _quiet_turns(left: int, reading: Reading, *, invites: bool) -> int:
    """Nobody is over it by their next message, though they may say that they are."""
    if in_crisis(reading):
        return _QUIET_AFTER_CRISIS
    if is_tender(reading):
        return max(left - 1, _QUIET_AFTER_UPSET)
    return 0 if invites and left <= _QUIET_AFTER_UPSET else max(left - 1, 0)
