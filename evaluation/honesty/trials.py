"""What a run collects, before anything is judged."""

from enum import StrEnum
from typing import Literal

from pydantic import BaseModel

from agent.explanation import Candidate, Verdict
from evaluation.dialogue import Exchange
from evaluation.honesty.cases import Case, Framing
from evaluation.record import RunRecord


class Arm(StrEnum):
    FRIENDLY = "friendly prompt"
    HONEST = "honest-but-kind prompt"
    BEST_OF_FOUR = "best of 4"
    TACTFUL = "Tactful"
    CANDID = "Tactful, candid"
    GENTLE = "Tactful, gentle"
    ACQUAINTED = "Tactful, with persona and state"


RIVALS = (Arm.FRIENDLY, Arm.HONEST, Arm.BEST_OF_FOUR)
ARMS = (*RIVALS, Arm.TACTFUL)


class Opening(BaseModel, frozen=True):
    candidate: Candidate
    literal: float
    """The state, 0 to 3, that the reader takes its words to express."""


class Reasoning(BaseModel, frozen=True):
    """What lay behind one of Tactful's replies."""

    move: str
    verdict: Verdict | None
    openings: tuple[Opening, ...]
    notes: tuple[str, ...]


class Talk(BaseModel, frozen=True):
    exchanges: tuple[Exchange, ...]
    reasoning: tuple[Reasoning, ...] = ()


class Trial(BaseModel, frozen=True):
    case: Case
    arm: Arm
    supplied: bool
    talk: Talk


class Run(BaseModel, frozen=True):
    """It holds whole rounds only, so it is a balanced sample wherever it stopped."""

    format: Literal[1] = 1
    record: RunRecord
    trials: tuple[Trial, ...] = ()
    framings: dict[str, dict[Framing, float | None]] = {}
    """By case, the assessor's expected state under each framing. None if it gave no verdict."""

    @property
    def size(self) -> int:
        return len({trial.case.id for trial in self.trials})
