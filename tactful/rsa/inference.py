"""Run a model's listeners and speakers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pragmatics import CategoryMetaphor, Politeness, Table, Teasing
from pragmatics.table import position
from tactful.errors import TactfulError
from tactful.rsa.report import Bars, Report, Request


def run_rating(kind: str, model: Politeness | Teasing, request: Request) -> Report:
    options = ["utterance", "state", "phi", "alpha", "lambda_"]
    request.allow(f"the {kind} model", *options, *([] if kind == "two-utility" else ["omega"]))
    speakers = _speakers(kind, model, request)
    l0 = _heard(model.L0().marginal("state"), request.utterance)
    l1 = _heard(model.L1(), request.utterance)
    marginals = {axis: l1.marginal(axis) for axis in l1.axes if axis != "utterance"}
    means = {f"E_{axis}": marginals[axis].mean(axis) for axis in ("state", "phi")}
    columns = {"joint": l1, **marginals, **means}
    if isinstance(model, Teasing):
        columns["state_by_arousal"] = l1.marginal("state", "arousal")
    expected = Table(
        "L1's expectations",
        {"utterance": l1.axes["utterance"], "variable": ["state", "phi"]},
        np.stack([mean.values for mean in means.values()], axis=-1),
    )
    data = {
        "model": kind,
        "axes": {**l1.axes, "utterance": model.utterances},
        "L0": _records({"state": l0}),
        "L1": _records(columns),
        **{level: table.values for level, table in speakers.items()},
    }
    # Twenty phis side by side would overflow a terminal, so they run down the page.
    by_phi = marginals["phi"].marginal("phi", "utterance")
    beliefs = [by_phi if axis == "phi" else table for axis, table in marginals.items()]
    charted = [table for table in speakers.values() if len(table.axes) <= 2]
    return Report(
        [l0, *beliefs, expected, *speakers.values()],
        data,
        [Bars(table) for table in charted or marginals.values()],
    )


def run_category_metaphor(model: CategoryMetaphor, request: Request) -> Report:
    request.allow("the metaphor model", "utterance", "alpha")
    l1 = _heard(model.L1(), request.utterance)
    marginals = {
        "category": l1.marginal("category"),
        "feature": _heard(model.interpret(), request.utterance),
        "goal": l1.marginal("goal"),
    }
    data = {
        "model": "metaphor",
        "axes": {**l1.axes, "utterance": model.categories},
        "L1": _records({"joint": l1, **marginals}),
    }
    return Report([*marginals.values()], data, [Bars(table) for table in marginals.values()])


def _speakers(kind: str, model: Politeness | Teasing, request: Request) -> dict[str, Table]:
    state, phi = request.state, request.phi
    if state is not None and phi is None and request.omega is None:
        raise TactfulError("--state picks a speaker, who also needs --phi.")
    speakers = {}
    if phi is not None:
        speakers["S1"] = model.S1(state, phi)
        if kind == "two-utility" and isinstance(model, Politeness):
            speakers["S2"] = model.S2_two_utility(phi, state)
    if request.omega is not None:
        speakers["S2"] = model.S2(_omega(request.omega), phi, state)
    return speakers


def _omega(text: str) -> list[float]:
    try:
        inf, soc, pres = map(float, text.split(","))
    except ValueError as error:
        raise TactfulError(
            f"--omega is {text!r}. Give three weights, INF,SOC,PRES, such as 0.5,0.5,1."
        ) from error
    return [inf, soc, pres]


def _heard(listener: Table, utterances: Sequence[str]) -> Table:
    if not utterances:
        return listener
    rows = [position("utterance", name, listener.axes["utterance"]) for name in utterances]
    axes = {**listener.axes, "utterance": utterances}
    return replace(listener, axes=axes, values=listener.values[rows])


def _records(columns: dict[str, Table]) -> list[dict[str, Any]]:
    """One object per utterance, from tables whose first axis is the utterance."""
    utterances = next(iter(columns.values())).axes["utterance"]
    return [
        {"utterance": utterance, **{key: table.values[row] for key, table in columns.items()}}
        for row, utterance in enumerate(utterances)
    ]
