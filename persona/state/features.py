"""A message as the state sees it."""

import numpy as np

from persona.state.weights import Array
from reading import Move, Reading, Role, heads

_SCALES = (*heads.SCALES, "hostility", "upset", "hedged")


def own_voice(message: str, reading: Reading) -> str:
    """The message without what was pasted or quoted in it."""
    own = (message[each.start : each.end] for each in reading.segments if each.role is Role.OWN)
    return "".join(own).strip()


def presence(message: str, reading: Reading) -> float:
    """How far the reading describes the person, 0 to 1, and not something that they pasted."""
    share = len(own_voice(message, reading)) / max(len(message.strip()), 1)
    return min(share, 1.0) * (1 - reading.moves[Move.WORK])


def features(message: str, reading: Reading) -> Array:
    """The encoder's named outputs, a little punctuation, and last the embedding."""
    own = own_voice(message, reading)
    return np.concatenate(
        [
            # Most emotions are faint most of the time, and the root keeps those apart.
            np.sqrt([reading.emotions[name] for name in heads.EMOTIONS]),
            [getattr(reading, name) for name in _SCALES],
            [reading.moves[move] for move in Move],
            [min(np.log1p(len(own.split())), 5), "?" in own, "!" in own],
            reading.embedding,
        ]
    )
