"""`tactful rsa`: run or fit a Rational Speech Act model."""

import json
from pathlib import Path
from typing import Annotated

import typer


def rsa(
    model: Annotated[
        str,
        typer.Argument(
            help="A bundled model (politeness, two-utility, teasing, metaphor, typicality), "
            "a JSON or TOML model file, or a CSV file of typicality ratings."
        ),
    ],
    utterance: Annotated[
        list[str] | None,
        typer.Option(help="Show what listeners make of only this. Repeatable.", metavar="NAME"),
    ] = None,
    alpha: Annotated[float | None, typer.Option(help="Replace the model's alpha.")] = None,
    lambda_: Annotated[float | None, typer.Option("--lambda", help="Replace its lambda.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not tables.")] = False,
    plot: Annotated[Path | None, typer.Option(help="Also draw to this .png, .svg or .pdf.")] = None,
    state: Annotated[
        float | None, typer.Option(help="Speaker: the true state. Default: each.")
    ] = None,
    phi: Annotated[
        float | None,
        typer.Option(help="Speaker: S1's weight on informing, and the one S2 presents."),
    ] = None,
    omega: Annotated[
        str | None, typer.Option(help="Speaker: S2's weights.", metavar="INF,SOC,PRES")
    ] = None,
    topic: Annotated[
        str | None, typer.Option(help="Typicality: what the metaphor is about.")
    ] = None,
    vehicle: Annotated[
        list[str] | None,
        typer.Option(help="Typicality: what it is likened to. Repeatable.", metavar="NAME"),
    ] = None,
    reading: Annotated[
        str | None, typer.Option(help="Typicality: figure (default) or equations.")
    ] = None,
    no_relevance: Annotated[
        bool,
        typer.Option("--no-relevance", help="Typicality: make every feature equally relevant."),
    ] = False,
    fit: Annotated[
        Path | None, typer.Option(help="Fitting: a CSV file of people's choices.")
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(help="Fitting: use only these of its rows.", metavar="COLUMN=VALUE"),
    ] = None,
    judgements: Annotated[
        Path | None,
        typer.Option(help="Fitting: a CSV file of truth judgements: fit the lexicon too."),
    ] = None,
    fix: Annotated[
        str | None, typer.Option(help="Fitting: do not fit these.", metavar="alpha,costs")
    ] = None,
    utilities: Annotated[
        str | None, typer.Option(help="Fitting: give S2 only these.", metavar="inf,soc,pres")
    ] = None,
    free_omega: Annotated[
        bool, typer.Option("--free-omega", help="Fitting: let omega sum to anything.")
    ] = False,
    ablations: Annotated[
        bool, typer.Option("--ablations", help="Fitting: compare the paper's ablations.")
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
