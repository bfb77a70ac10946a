"""How a character feels toward one person, after Colby's PARRY.

PARRY's scales run from 0 to 20 and decay by the turn. These run from 0 to 1 and decay by the clock.
"""

from pydantic import BaseModel, ConfigDict, Field

from persona.database import Record

# In minutes. PARRY's anger decays by 1 a turn, fear by 0.3 and mistrust by 0.05.
_HALF_LIVES = {"anger": 10.0, "fear": 10.0 / 0.3, "mistrust": 10.0 / 0.05}
# Mistrust takes half the share of a provocation, and gives up half the share to a kindness.
_SHARES = {"anger": 1.0, "fear": 1.0, "mistrust": 0.5}
_AT_REST = 0.001


class Temperament(BaseModel):
    """How readily a character's feelings move."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    temper: float = Field(0.3, ge=0, le=1, description="How far a provocation raises anger.")
    nerves: float = Field(0.2, ge=0, le=1, description="How far a provocation raises fear.")
    forgiveness: float = Field(0.5, ge=0, le=1, description="How fast they fall again.")


class Affect(Record, frozen=True):
    """The default is at rest."""

    anger: float = Field(0, ge=0, le=1)
    fear: float = Field(0, ge=0, le=1)
    mistrust: float = Field(0, ge=0, le=1)
    time: float = Field(0, description="When it was last felt, in seconds since 1970.")


def felt(
    affect: Affect, temperament: Temperament, *, provocation: float, kindness: float, time: float
) -> Affect:
    """The affect at `time`, after a message whose provocation and kindness lie in 0 to 1."""
    provocation, kindness = _share(provocation), _share(kindness)
    minutes = max(time - affect.time, 0) / 60
    pace = 0.5 + temperament.forgiveness
    jumps = {
        "anger": temperament.temper,
        "fear": temperament.nerves,
        "mistrust": max(temperament.temper, temperament.nerves),
    }
    levels = {}
    for name, share in _SHARES.items():
        level = getattr(affect, name) * 0.5 ** (pace * minutes / _HALF_LIVES[name])
        level *= 1 - share * kindness * pace / 2
        level += share * provocation * jumps[name] * (1 - level)
        levels[name] = level if level >= _AT_REST else 0.0
    return Affect(**levels, time=max(time, affect.time))


def _share(value: float) -> float:
    return min(max(value, 0.0), 1.0)
