"""Who is speaking to whom, as the choice of a reply needs to know it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from agent.calls import Calls
from agent.perception import Perception
from agent.recollection import Recollection
from persona.characters import Character
from persona.state import fit
from pragmatics.core import Array
from reading import Reading


@dataclass(frozen=True)
class Portrayal:
    perception: Perception
    character: Character | None
    """None when a client's system message has taken the character's place."""
    person: Recollection = field(default_factory=Recollection)
    calls: Calls | None = None
    message: str = ""

    def in_character(self, texts: Sequence[str], readings: Sequence[Reading]) -> Array:
        if self.character is None:
            return np.zeros(len(texts))
        return self.perception.sounds_like(self.character, texts, readings)

    def for_them(self, readings: Sequence[Reading]) -> Array:
        return self.perception.fits([str(fact) for fact in self.person.facts], readings)

    def style_distance(self, texts: Sequence[str], readings: Sequence[Reading]) -> Array:
        pairs = zip(texts, readings, strict=True)
        return np.array([fit(self.person.traits, text, reading) for text, reading in pairs])

    async def fault(self, text: str, reading: Reading) -> str | None:
        """Why the character could not have said this."""
        if self.character is None:
            return None
        fact = await self.perception.contradiction(
            self.character, text, reading, self.calls, self.message
        )
        return fact and f"It contradicts the character: “{fact}”"
