"""Fit the politeness model to a CSV file of choices."""

from pathlib import Path
from typing import Any

import numpy as np

from pragmatics import Fit, Politeness, Table, fit
from pragmatics.fitting import UTILITIES, VARIANTS
from pragmatics.table import NamedAxes
from tactful.errors import TactfulError
from tactful.rsa.data import read_choices, read_judgements
from tactful.rsa.report import Report, Request, Scatter


def fit_politeness(model: Politeness, choices: Path, request: Request) -> Report:
    options = ("fit", "where", "judgements", "fix", "utilities", "free_omega", "ablations")
    request.allow("fitting", "alpha", "lambda_", *options)
    if request.ablations and request.utilities:
        raise TactfulError("--ablations tries every set of utilities, so leave out --utilities.")
    counts = read_choices(choices, model, request.where)
    judgements = read_judgements(request.judgements, model) if request.judgements else None
    fits = [
        fit(
            model,
            counts,
            utilities=utilities,
            fixed=_names(request.fix),
            judgements=judgements,
            normalise_omega=not request.free_omega,
        )
        for utilities in (
            VARIANTS if request.ablations else [_names(request.utilities) or UTILITIES]
        )
    ]
    main = fits[0]
    sections: list[object] = [main]
    data = {"model": "politeness", "axes": main.predicted.axes, **_record(main)}
    if judgements:
        axes: NamedAxes = {"utterance": model.utterances, "state": model.states}
        sections.append(Table("Fitted lexicon", axes, main.model.lexicon))
    if request.ablations:
        sections.append(_comparison(fits))
        data["ablations"] = [_record(ablated) for ablated in fits[1:]]
    chart = Scatter(main.predicted, main.observed, f"Choices of utterance, r² = {main.r2:.3f}")
    return Report(sections, data, [chart])


def _names(listed: str | None) -> list[str]:
    return [name.strip() for name in listed.split(",")] if listed else []


def _comparison(fits: list[Fit]) -> Table:
    axes = {
        "utilities": [" + ".join(each.utilities) for each in fits],
        "measure": ["r²", "log likelihood", "BIC"],
    }
    return Table("Ablations", axes, np.array([[f.r2, f.log_likelihood, f.bic] for f in fits]))


def _record(fitted: Fit) -> dict[str, Any]:
    return {
        "utilities": fitted.utilities,
        "omega": {goal: omega._asdict() for goal, omega in fitted.omega.items()},
        "phi": fitted.phi,
        "alpha": fitted.model.alpha,
        "costs": fitted.model.costs,
        "lexicon": fitted.model.lexicon,
        "r2": fitted.r2,
        "log_likelihood": fitted.log_likelihood,
        "bic": fitted.bic,
        "S2": fitted.predicted.values,
    }
