"""What has been learned about how one person talks to Tactful."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Share = Annotated[float, Field(ge=0, le=1)]


class Rapport(BaseModel):
    """The listener's priors. The defaults describe a stranger. It holds nothing that they said."""

    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    warmth: Share = Field(0.5, description="How warm they have been toward Tactful.")
    phi: Share = Field(0.8, description="How far their criticism informs (1) or stings (0).")
    understatement: Share = Field(0.1, description="How far faint words are their way to praise.")
    enjoys_teasing: bool = False
    asked_to_stop: bool = False
    quiet_turns: int = Field(0, ge=0, description="Turns to go without teasing, after a hard one.")


STRANGER = Rapport()
