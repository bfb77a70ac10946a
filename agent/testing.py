"""Checks Python by running tests that the model writes for it."""

from agent import programs, sandbox
from agent.calls import Calls
from agent.programs import Program
from agent.prompts import tests as prompts
from agent.prompts.tests import Ruling, Tests

_MAX_TOKENS = 300
_MOST_TESTS = 4
_MOST_RULINGS = 2


async def fault(calls: Calls, program: Program) -> str:
    """What a run shows to be wrong, if anything.

    The model's tests are wrong too at times, so it rules on each failure afresh, without the code.
    """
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
    return ""


async def runnable(text: str) -> Program | None:
    """None unless it is Python that the sandbox can load."""
    program = programs.program(text)
    return program if program and all(await sandbox.run(program.source, ["None"])) else None
