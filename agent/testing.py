"""Checks Python by running tests that the model writes for it."""

from agent import programs, sandbox
from agent.calls import Calls
from agent.programs import Program
from agent.prompts import tests as prompts
from agent.prompts.tests import Ruling, Tests
from agent.sandbox_gaps import runs_faithfully

_MAX_TOKENS = 300
_MOST_TESTS = 4
_MOST_RULINGS = 2


async def fault(calls: Calls, code: str) -> str | None:
    """What a run shows to be wrong, which may be nothing. None if no test could be run.

    The model's tests are wrong too at times, so it rules on each failure afresh, without the code.
    """
    program = programs.program(code)
    if not (program and await _is_runnable(program)):
        return None
    written = await calls.decide(prompts.tests(program.source), Tests, _MAX_TOKENS)
    examples = list(filter(None, map(program.example, written.value.tests[:_MOST_TESTS])))
    outcomes = await sandbox.run(program.source, [example.call for example in examples])
    failures = [
        f"{example.call} {'raised' if outcome.raised else 'gave'} {outcome.shown}"
        for example, outcome in zip(examples, outcomes, strict=True)
        if outcome and example.is_failed_by(outcome)
    ]
    for failure in failures[:_MOST_RULINGS]:
        prompt = prompts.ruling(program.outline, failure)
        ruled = (await calls.decide(prompt, Ruling, _MAX_TOKENS)).value
        if ruled.verdict == "wrong":
            return f"When it was run, {failure}. {ruled.check}"
    return "" if any(outcomes) else None


async def _is_runnable(program: Program) -> bool:
    return runs_faithfully(program.tree) and all(await sandbox.run(program.source, ["None"]))
