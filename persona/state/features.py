"""A message as the state sees it."""

import numpy as np

from persona.state.weights import Array, apply
from reading import Move, Reading, Role, heads

_SCALES = (
    "valence", "arousal", "politeness", "sarcasm", "empathy", "warmth",
    "hostility", "upset", "hedged",
)  # fmt: skip
FORM = len(Move) + 5
"""How many features, from the first, say what kind of message it is and nothing of its feeling."""


def own_voice(message: str, reading: Reading) -> str:
    """The message without what was pasted or quoted in it."""
    own = (message[each.start : each.end] for each in reading.segments if each.role is Role.OWN)
    return "".join(own).strip()


def features(message: str, reading: Reading) -> Array:
    """The form, the encoder's named outputs, and last the embedding."""
    own = own_voice(message, reading)
    return np.concatenate(
        [
            [_presence(message, reading), min(np.log1p(len(own.split())), 5)],
            ["?" in own, "!" in own, own[:1].islower()],
            [reading.moves[move] for move in Move],
            # Most emotions are faint most of the time, and the root keeps those apart.
            np.sqrt([reading.emotions[name] for name in heads.EMOTIONS]),
            [getattr(reading, name) for name in _SCALES],
            reading.embedding,
        ]
    )


def view(head: Array, message: str, reading: Reading) -> Array:
    """h. Feeling counts as far as it is the person's own, and not that of something they pasted."""
    h = apply(head, features(message, reading))
    h[FORM:] *= _presence(message, reading)
    return np.append(h, 1)


def _presence(message: str, reading: Reading) -> float:
    share = len(own_voice(message, reading)) / max(len(message.strip()), 1)
    return share * (1 - reading.moves[Move.WORK])
