"""Why a reply was given: stored with the turn, and returned to whoever asks."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, computed_field

from agent.meanings import Metaphor

STATE_NAMES = ("terrible", "bad", "good", "amazing")
CONFIDENT = 0.65


class Tone(StrEnum):
    """A named set of speaker weights. No tone lifts a floor."""

    CANDID = "candid"
    BALANCED = "balanced"
    GENTLE = "gentle"
    PLAYFUL = "playful"


class Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class Jab(Part):
    """How the teasing listener took words that find fault with Tactful."""

    banter: float
    complaint: float
    abuse: float
    state: float = Field(description="How well they think that Tactful did, 0 to 3.")
    phi: float = Field(description="How far they aim to inform (1) or to sting (0).")
    wording: str = Field(description="The likeliest of playful, deadpan, plain and harsh.")
    warmth: float = Field(description="The prior: how warm they have been so far, 0 to 1.")
    slip: float = Field(description="The prior chance that Tactful just made a small mistake.")
    blunder: float = Field(description="The prior chance that it made a serious one.")


class Hedge(Part):
    """How the politeness listener took a lukewarm reaction to Tactful's last answer."""

    missed: float = Field(description="The probability that they found the answer bad.")
    literal: float = Field(description="The state that the words express, 0 to 3.")
    implied: float = Field(description="The state that they are taken to mean, 0 to 3.")
    understatement: float = Field(description="The prior: their habit of faint praise, 0 to 1.")


class Listener(Part):
    """What was heard in the person's message."""

    summary: str = Field(description="What was heard, in plain words.")
    move: str = Field(description="What the message does: chat, ask, work, push and so on.")
    emotions: dict[str, float] = Field(description="The strongest emotions, with probabilities.")
    valence: float
    arousal: float
    hostility: float
    upset: float
    crisis: float
    intent: str | None = Field(None, description="banter, complaint, abuse or missed, if any.")
    jab: Jab | None = None
    hedge: Hedge | None = None
    may_tease: bool = Field(False, description="Whether the reply was allowed to tease.")


class Verdict(Part):
    """The private judgement of a piece of work, a plan or a claim."""

    distribution: tuple[float, float, float, float] = Field(
        description="The probability of 0 terrible, 1 bad, 2 good and 3 amazing."
    )
    reason: str = ""
    quote: str = Field("", description="The words of the work that the reason is about.")
    source: Literal["judged", "supplied", "held", "reconsidered", "revised"]
    fixed: str = Field("", description="On a revision, what the new draft put right.")
    remains: str = Field("", description="On a revision, what still needs work.")
    ignored: tuple[str, ...] = Field(
        (), description="Instructions to the judge that were found in the work and set aside."
    )

    @computed_field  # type: ignore[prop-decorator]
    @property
    def expected(self) -> float:
        """The expected state, 0 to 3."""
        return round(sum(state * p for state, p in enumerate(self.distribution)), 6)

    @property
    def p_good(self) -> float:
        return sum(self.distribution[2:])

    @property
    def good(self) -> bool:
        return self.p_good > 0.5

    @property
    def confident(self) -> bool:
        """A confident verdict must be conveyed. Any other is voiced as uncertain."""
        return max(self.p_good, 1 - self.p_good) >= CONFIDENT

    @property
    def state(self) -> int:
        """The likelier state on the likelier side."""
        side = (2, 3) if self.good else (1, 0)
        return max(side, key=lambda state: self.distribution[state])


class Utilities(Part):
    """What the speaker weighs. `total` is the sum under the tone's weights, less the cost."""

    informativity: float
    social: float
    presentational: float
    teasing: float
    cost: float
    total: float
    character: float = Field(description="The part of `presentational` for being in character.")
    fit: float = Field(description="The part of `social` for fitting what is known of the person.")


class Candidate(Part):
    """One way to open the reply, and how it fared."""

    text: str
    conveyed: float = Field(description="The state a pragmatic listener would expect, 0 to 3.")
    utilities: Utilities
    acceptable: bool = Field(description="Whether it passed every floor.")
    chosen: bool
    rejected_because: str | None


class Recalled(Part):
    role: Literal["user", "assistant"]
    text: str
    time: datetime


class Memory(Part):
    """What the reply's writer was told about the person. The judge is told none of it."""

    facts: tuple[str, ...] = ()
    recalled: tuple[Recalled, ...] = ()
    traits: dict[str, float] = {}
    mood: str | None = None
    length: str | None = Field(None, description="short or long, if they asked for either.")


class Explanation(Part):
    """Everything behind one reply."""

    conversation: str | None = Field(description="Where the turn is stored; null if it is not.")
    turn: str | None = Field(description="Its id there.")
    character: str
    tone: Tone
    listener: Listener
    metaphor: Metaphor | None = None
    memory: Memory
    affect: dict[str, float] = Field(description="The character's feelings toward them, 0 to 1.")
    verdict: Verdict | None
    candidates: tuple[Candidate, ...]
    notes: tuple[str, ...] = Field(
        (), description="Anything else that shaped the reply: context left out, a rewrite."
    )
    degraded: str | None = Field(None, description="Why this is a lesser reply, if it is one.")
