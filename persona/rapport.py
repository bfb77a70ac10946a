"""What has been learned about how one person talks to Tactful."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Share = Annotated[float, Field(ge=0, le=1)]


class Rapport(BaseModel):
    """The listener's priors. The defaults describe a stranger. It holds nothing that they said."""

    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    warmth: Share = Field(0.5, description="The chance that they feel warmly toward Tactful.")
    phi: Share = Field(0.5, description="How far their jabs aim to inform (1) or to sting (0).")
    understatement: Share = Field(0.35, description="How far they soften a poor opinion.")
    enjoys_teasing: bool = False
    asked_to_stop: bool = False


STRANGER = Rapport()
