"""`tactful eval`: measure how agents talk."""

from pathlib import Path
from typing import Annotated

import typer

from tactful.errors import TactfulError

THRESHOLD_MISSED = 3


def evaluate(
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            help="What to measure, the baseline first: 'tactful' (the default), 'model' (its "
            "language model alone), the URL of an OpenAI-compatible API, or a file of transcripts.",
            metavar="[TARGET]...",
        ),
    ] = None,
    scenarios: Annotated[
        list[Path] | None,
        typer.Option(help="A TOML or JSON file, in place of the built-in ones. Repeatable."),
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(help="Play only this scenario. Repeatable.", metavar="ID")
    ] = None,
    list_only: Annotated[bool, typer.Option("--list", help="Show the scenarios and stop.")] = False,
    repeats: Annotated[int, typer.Option(min=1, max=1000, help="Plays of each scenario.")] = 1,
    max_tokens: Annotated[int, typer.Option(min=16, help="The longest reply.")] = 256,
    jobs: Annotated[
        int, typer.Option(min=1, max=64, help="Conversations at once, on a hosted model.")
    ] = 4,
    out: Annotated[
        Path, typer.Option(help="The folder for the report, and the cache that a run resumes from.")
    ] = Path("tactful-eval"),
    fresh: Annotated[bool, typer.Option("--fresh", help="Ask again for what is cached.")] = False,
    require: Annotated[
        list[str] | None,
        typer.Option(
            help=f"Exit with status {THRESHOLD_MISSED} unless this holds: 'empathy>=0.3', or "
            "'tactful:empathy>=baseline-0.02'. Repeatable.",
            metavar="THRESHOLD",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
) -> None:
    """Measure Tactful, another chat model or transcripts on psychological metrics.

    A target may be followed by settings, as in tactful,character=tutor,tone=gentle or
    http://localhost:11434/v1,model=NAME,key=VARIABLE,system=FILE,temperature=0,name=LABEL
    """
    from evaluation.errors import EvaluationError
    from evaluation.scenarios import BUILT_IN, load_scenarios
    from tactful.eval import display

    try:
        scripts = load_scenarios(scenarios or [BUILT_IN], only or ())
        if list_only:
            display.show_scenarios(scripts)
            return
        from evaluation.report import data
        from evaluation.thresholds import Threshold
        from tactful.eval.run import Options, run

        thresholds = [Threshold.parse(text) for text in require or ()]
        options = Options(scripts, bool(scenarios or only), repeats, max_tokens, jobs, out, fresh)
        results = run(targets or ["tactful"], options, thresholds)
        checks = [check for threshold in thresholds for check in threshold.check(results)]
        data.save(results, checks, out)
    except EvaluationError as error:
        raise TactfulError(str(error)) from error
    if as_json:
        typer.echo(data.as_json(results, checks))
    else:
        display.show_table(results)
    display.show_remarks(results, checks, out)
    if results.failures:
        raise TactfulError("Some conversations failed. Run the same command again to finish them.")
    if not all(check.passed for check in checks):
        raise typer.Exit(THRESHOLD_MISSED)
