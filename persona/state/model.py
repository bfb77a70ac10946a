"""The recurrent user state of HuLM and HaRT (Soni et al. 2022): U = tanh(W_U·U + W_H·h)."""

import numpy as np

from persona.database import Record
from persona.state.features import own_voice, view
from persona.state.mood import Mood, read_mood, remaining
from persona.state.style import style_of, words
from persona.state.traits import Average, Trait, big_five_traits, rounded, style_traits
from persona.state.weights import Array, Weights, apply, shipped
from reading import Reading

SENTIMENTS = ("curious", "neutral", "happy", "surprised", "sad", "disgusted", "fearful", "angry")


class UserState(Record, frozen=True):
    """It holds no text, and is the same size after any number of messages."""

    model: str
    vector: tuple[float, ...]
    time: float | None = None
    """Of the latest message, in seconds since the epoch."""
    style: Average = Average()
    big_five: Average | None = None


class StateModel:
    """A state that another model made means nothing here, and counts as blank."""

    def __init__(self, reader_version: str, weights: Weights | None = None) -> None:
        self._weights = weights or shipped()
        self.name = f"{self._weights.version}-{reader_version}"

    def blank(self) -> UserState:
        return UserState(model=self.name, vector=(0.0,) * len(self._weights.recurrent))

    def update(
        self, state: UserState, message: str, reading: Reading, time: float, *, big_five: bool
    ) -> UserState:
        """The state after one more of the person's messages, which may be an old one."""
        state, weights = self._ours(state), self._weights
        h = view(weights.view_head, message, reading)
        last = time if state.time is None else state.time
        before = np.array(state.vector) * remaining(time - last)
        after = step(weights.recurrent, weights.incoming, before, h)
        # A message from before the latest has already faded.
        vector = before + remaining(last - time) * (after - before)

        style, personality = state.style, (state.big_five or Average()) if big_five else None
        if words(own := own_voice(message, reading)):
            written = style_of(weights.style_head, own, reading)
            style = style.including(written)
            if personality is not None:
                evidence = apply(weights.big_five_head, np.append(h, written))
                personality = personality.including(evidence)
        return UserState(
            model=self.name,
            vector=rounded(vector, 3),
            time=max(time, last),
            style=style,
            big_five=personality,
        )

    def mood(self, state: UserState, now: float) -> Mood:
        state = self._ours(state)
        if state.time is None:
            return Mood()
        return read_mood(self._weights.mood_head, np.array(state.vector), now - state.time)

    def traits(self, state: UserState) -> dict[str, Trait]:
        """Style and directness, and the Big Five only if they are being gathered."""
        state = self._ours(state)
        traits = style_traits(self._weights, state.style)
        if state.big_five is not None:
            traits |= big_five_traits(self._weights, state.big_five)
        return traits

    def _ours(self, state: UserState) -> UserState:
        return state if state.model == self.name else self.blank()


def step(recurrent: Array, incoming: Array, vector: Array, h: Array) -> Array:
    return np.tanh(vector @ recurrent + h @ incoming)
