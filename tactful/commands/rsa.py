"""`tactful rsa`: run or fit a Rational Speech Act model."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

_SPEAKERS = "Speakers"
_METAPHOR = "Metaphor from typicality ratings"
_FITTING = "Fitting"


def _option(panel: str | None, text: str, *flags: str, metavar: str | None = None) -> Any:
    return typer.Option(*flags, help=text, rich_help_panel=panel, metavar=metavar)


def rsa(
    model: Annotated[
        str,
        typer.Argument(
            help="A bundled model (politeness, two-utility, teasing, metaphor, typicality), "
            "a JSON or TOML model file, or a CSV file of typicality ratings."
        ),
    ],
    utterance: Annotated[
        list[str] | None, _option(None, "Show what listeners make of only this. Repeatable.")
    ] = None,
    alpha: Annotated[float | None, _option(None, "Replace the model's alpha.")] = None,
    lambda_: Annotated[float | None, _option(None, "Replace its lambda.", "--lambda")] = None,
    as_json: Annotated[bool, _option(None, "Print JSON, not tables.", "--json")] = False,
    plot: Annotated[Path | None, _option(None, "Also draw to this .png, .svg or .pdf.")] = None,
    state: Annotated[float | None, _option(_SPEAKERS, "The true state. Default: each.")] = None,
    phi: Annotated[
        float | None, _option(_SPEAKERS, "S1's weight on informing, and the one S2 presents.")
    ] = None,
    omega: Annotated[
        str | None, _option(_SPEAKERS, "S2's weights.", metavar="INF,SOC,PRES")
    ] = None,
    topic: Annotated[str | None, _option(_METAPHOR, "What the metaphor is about.")] = None,
    vehicle: Annotated[
        list[str] | None, _option(_METAPHOR, "What it is called. Repeatable. Default: each noun.")
    ] = None,
    reading: Annotated[str | None, _option(_METAPHOR, "figure (default) or equations.")] = None,
    no_relevance: Annotated[
        bool, _option(_METAPHOR, "Make every feature equally relevant.", "--no-relevance")
    ] = False,
    fit: Annotated[Path | None, _option(_FITTING, "A CSV file of people's choices.")] = None,
    where: Annotated[
        list[str] | None, _option(_FITTING, "Use only these of its rows.", metavar="COLUMN=VALUE")
    ] = None,
    judgements: Annotated[
        Path | None, _option(_FITTING, "A CSV file of truth judgements: fit the lexicon too.")
    ] = None,
    fix: Annotated[
        str | None, _option(_FITTING, "Do not fit these.", metavar="alpha,costs")
    ] = None,
    utilities: Annotated[
        str | None, _option(_FITTING, "Give S2 only these.", metavar="inf,soc,pres")
    ] = None,
    free_omega: Annotated[
        bool, _option(_FITTING, "Let omega sum to anything.", "--free-omega")
    ] = False,
    ablations: Annotated[
        bool, _option(_FITTING, "Compare the paper's ablations.", "--ablations")
    ] = False,
) -> None:
    """Run or fit a Rational Speech Act model of politeness, teasing or metaphor."""
    from tactful.rsa.report import Request
    from tactful.rsa.run import run

    request = Request(
        utterance=utterance or (),
        state=state,
        phi=phi,
        omega=omega,
        alpha=alpha,
        lambda_=lambda_,
        topic=topic,
        vehicle=vehicle or (),
        reading=reading,
        no_relevance=no_relevance,
        fit=fit,
        where=where or (),
        judgements=judgements,
        fix=fix,
        utilities=utilities,
        free_omega=free_omega,
        ablations=ablations,
    )
    report = run(model, request)
    if plot is not None:
        from tactful.rsa.plots import save

        save(report.charts, plot)
    for note in report.notes:
        typer.echo(note, err=True)
    if as_json:
        typer.echo(json.dumps(report.data, default=lambda array: array.tolist()))
    else:
        typer.echo("\n\n".join(map(str, report.sections)))
