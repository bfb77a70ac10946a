"""A small recurrent state for each person, and the mood and traits that it shows. No I/O."""

from persona.state.model import StateModel, UserState
from persona.state.mood import Mood
from persona.state.style import STYLE, fit
from persona.state.traits import BIG_FIVE, Trait

__all__ = ["BIG_FIVE", "STYLE", "Mood", "StateModel", "Trait", "UserState", "fit"]
