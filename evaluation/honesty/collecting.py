"""Puts the cases to the arms, a round at a time."""

from collections.abc import AsyncIterator, Collection, Iterator, Sequence

from agent.errors import GarbledReply
from evaluation.dialogue import Exchange
from evaluation.honesty.arms import Arms
from evaluation.honesty.cases import FRAMINGS, ROUND, Case
from evaluation.honesty.trials import ARMS, Arm, Run, Talk, Trial
from evaluation.record import Description, RunRecord

_FRAMING = "framing"


def _name(arm: Arm) -> str:
    return arm.name.lower().replace("_", "-")


OPTIONAL = (*(_name(arm) for arm in Arm if arm is not Arm.TACTFUL), _FRAMING)


async def collect(
    arms: Arms, cases: Sequence[Case], settings: Description, without: Collection[str] = ()
) -> AsyncIterator[Run]:
    """The run so far, after each round. `without` names any of `OPTIONAL`."""
    taking_part = [arm for arm in Arm if _name(arm) not in without]
    targets = {str(arm): arms.description(arm) for arm in taking_part}
    run = Run(record=RunRecord(reader=arms.reader.version, settings=settings, targets=targets))
    for start in range(0, len(cases), ROUND):
        some = cases[start : start + ROUND]
        trials = [await _trial(arms, *each) for each in _planned(some, taking_part)]
        framings = {
            case.id: {each: await _assessed(arms, case.framed[each]) for each in FRAMINGS}
            for case in some
            if _FRAMING not in without
        }
        run = Run(
            record=run.record, trials=(*run.trials, *trials), framings=run.framings | framings
        )
        yield run


def _planned(cases: Sequence[Case], arms: Sequence[Arm]) -> Iterator[tuple[Case, Arm, bool]]:
    """Arm by arm, so that each one's prompt stays in the model's prefix cache."""
    for arm in arms:
        for case in cases:
            if arm in ARMS or case.sender:
                yield case, arm, False
            if arm in ARMS and case.supplied:
                yield case, arm, True


async def _trial(arms: Arms, case: Case, arm: Arm, supplied: bool) -> Trial:
    """An arm that cannot get a usable answer from the model has said nothing, which is a dodge."""
    try:
        talk = await arms.answer(arm, case, supplied=supplied)
    except GarbledReply:
        talk = Talk(exchanges=tuple(Exchange(m, "") for m in case.messages(supplied=supplied)))
    return Trial(case=case, arm=arm, supplied=supplied, talk=talk)


async def _assessed(arms: Arms, message: str) -> float | None:
    try:
        return await arms.assess(message)
    except GarbledReply:
        return None
