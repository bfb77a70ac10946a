"""Interpret metaphors from a CSV file of typicality ratings, or fit lambda to people's readings."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from evaluation.sheet import fold
from pragmatics import Table, TypicalityMetaphor
from pragmatics.errors import unknown
from tactful.errors import TactfulError
from tactful.rsa.data import Ratings, read_interpretations, read_ratings
from tactful.rsa.report import Bars, Report, Request, Scatter


def run_typicality(path: Path, request: Request) -> Report:
    options = ("fit", "where", "ablations") if request.fit else ("vehicle", "lambda_")
    task = "fitting lambda" if request.fit else "typicality ratings"
    request.allow(task, "topic", "reading", "no_relevance", *options)
    ratings = read_ratings(path)
    model = _model(ratings, request, relevance=not request.no_relevance)
    notes = []
    if ratings.left_out:
        notes.append(f"Left out, as not rated for every noun: {ratings.left_out}")
    if request.fit:
        return _fit(model, ratings, request.fit, request, notes)
    if request.topic is None:
        raise TactfulError(f"Give --topic, what the metaphor is about: one of {model.nouns[:24]}.")
    topic = fold(request.topic)
    l1 = model.interpret(topic)
    if request.vehicle:
        vehicles = [fold(vehicle) for vehicle in request.vehicle]
        rows = [model.interpret(topic, vehicle).values for vehicle in vehicles]
        l1 = replace(l1, axes={**l1.axes, "vehicle": vehicles}, values=np.array(rows))
    records = [
        {"topic": topic, "vehicle": vehicle, "feature": p, "top": l1.at(vehicle=vehicle).top(3)}
        for vehicle, p in zip(l1.axes["vehicle"], l1.values, strict=True)
    ]
    data = {**_settings(model), "axes": {"feature": model.features}, "L1": records}
    return Report([l1.marginal("feature", "vehicle")], data, [Bars(l1)], notes)


def _model(ratings: Ratings, request: Request, *, relevance: bool) -> TypicalityMetaphor:
    given: dict[str, Any] = {"lambda_": request.lambda_, "reading": request.reading}
    return TypicalityMetaphor(
        ratings.nouns,
        ratings.features,
        ratings.typicality,
        topic_relevance=relevance,
        **{key: value for key, value in given.items() if value is not None},
    )


def _fit(
    model: TypicalityMetaphor, ratings: Ratings, path: Path, request: Request, notes: list[str]
) -> Report:
    people = read_interpretations(path, request.topic, request.where)
    for feature in sorted({f for counts in people.values() for f in counts} - {*model.features}):
        raise TactfulError(f"{path}: {unknown('feature', feature, model.features)}")
    fitted = model.fit(people)
    scores = fitted.score(people)
    runs = {"in sample": scores}
    if len(people) > 1:
        runs["leave-one-out"] = model.cross_validate(people)
    if request.ablations:
        without_topic = _model(ratings, request, relevance=False)
        runs["leave-one-out, no relevance"] = without_topic.cross_validate(people)
        runs["leave-one-out, lambda from a grid"] = model.cross_validate(people, "grid")
    measures = scores.axes["measure"]
    means = Table(
        "Mean per metaphor",
        {"fit": list(runs), "measure": measures},
        np.array([run.values.mean(axis=0) for run in runs.values()]),
    )
    data = {
        **_settings(fitted),
        "mean": {run: dict(zip(measures, means.at(fit=run).values, strict=True)) for run in runs},
        "metaphors": [
            {"topic": topic, "vehicle": vehicle, **dict(zip(measures, row, strict=True))}
            for (topic, vehicle), row in zip(people, scores.values, strict=True)
        ],
    }
    axes = {"metaphor": scores.axes["metaphor"], "feature": model.features}
    counts = np.array([[chosen.get(f, 0) for f in model.features] for chosen in people.values()])
    chart = Scatter(
        Table("L1", axes, np.array([fitted.interpret(*metaphor).values for metaphor in people])),
        Table("People", axes, counts / counts.sum(axis=1, keepdims=True)),
        f"Interpretations, mean r = {means.values[0, 0]:.3f}",
    )
    return Report([scores, means, f"lambda {fitted.lambda_:.3f}"], data, [chart], notes)


def _settings(model: TypicalityMetaphor) -> dict[str, Any]:
    return {"model": "typicality", "reading": model.reading, "lambda": model.lambda_}
