"""Reproduce the published results, and rewrite the figures in docs/pragmatics-results.md.

    python -m benchmarks.rsa_results DATA

DATA holds the folders yoon2020, kao2014_metaphor, mayn2022 and carenini. The exit status is 1 if
a target is missed.
"""

import argparse
import csv
import re
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.figures import markdown, resampled, show
from pragmatics import (
    CategoryMetaphor,
    Fit,
    Politeness,
    TypicalityMetaphor,
    fit,
    k_agreement,
    pearson,
)
from pragmatics.fitting import VARIANTS
from tactful.errors import TactfulError
from tactful.rsa.data import read_choices, read_interpretations, read_judgements, read_ratings
from tactful.rsa.model_file import load_model

PAGE = Path(__file__).parents[1] / "docs" / "pragmatics-results.md"
# Kao's goal priors: even for "What is he like?", and favouring the feature asked about otherwise.
GOAL_PRIORS = {"vague": [1, 1, 1], "specific": [0.6, 0.2, 0.2]}

Tables = dict[str, list[list[str]]]
Targets = dict[str, bool]


def interval(statistic: Callable[[np.ndarray], float], items: int, digits: int = 3) -> str:
    value, low, high = resampled(statistic, items)
    return f"{value:.{digits}f} ({low:.2f} to {high:.2f})"


def correlation(model: np.ndarray, people: np.ndarray, power: int = 1, digits: int = 3) -> str:
    """r over all cells, resampling whole rows since the cells of a row are related."""

    def r(rows: np.ndarray) -> float:
        return float(pearson(model[rows].ravel(), people[rows].ravel())) ** power

    return interval(r, len(model), digits)


def mean(values: np.ndarray) -> str:
    return interval(lambda rows: values[rows].mean(), len(values))


def rows_of(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def politeness(folder: Path) -> tuple[Tables, Targets]:
    _, model = load_model("politeness", {})
    counts = read_choices(folder / "production_counts.csv", model)
    yes, no = read_judgements(folder / "literal_semantics_counts.csv", model)
    judged = Politeness(
        model.utterances, model.states, (yes + 1) / (yes + no + 2), costs=model.costs
    )
    full, *ablations = fits = [fit(model, counts, utilities=kept) for kept in VARIANTS]

    def r2(fitted: Fit) -> str:
        cells = (
            t.values.reshape(-1, len(model.utterances)) for t in (fitted.predicted, fitted.observed)
        )
        return correlation(*cells, power=2, digits=4)

    others = {
        "Published lexicon; alpha and cost fixed at 4 and 0.35": fit(
            model, counts, fixed=["alpha", "costs"]
        ),
        "Lexicon fitted to both experiments": fit(judged, counts, judgements=(yes, no)),
        "Lexicon from the truth judgements alone": fit(judged, counts),
    }
    tables = {
        "politeness": [
            ["Utilities", "r²", "Log likelihood", "BIC", "Alpha", "Cost of negation"],
            *(
                [
                    " + ".join(f.utilities),
                    r2(f),
                    *(f"{x:.1f}" for x in (f.log_likelihood, f.bic)),
                    *(f"{x:.2f}" for x in (f.model.alpha, f.model.costs[-1])),
                ]
                for f in fits
            ),
        ],
        "weights": [
            ["Goal", "inf", "soc", "pres", "phi"],
            *([g, *(f"{x:.2f}" for x in (*w, full.phi[g]))] for g, w in full.omega.items()),
        ],
        "lexicons": [["Full model", "r²"], *([name, r2(f)] for name, f in others.items())],
    }
    best = all(full.r2 > other.r2 and full.bic < other.bic for other in ablations)
    return tables, {
        "Politeness: r² at least .97": full.r2 >= 0.97,
        "Politeness: the full model beats all six ablations on r² and BIC": best,
    }


def category_metaphor(folder: Path) -> tuple[Tables, Targets]:
    features = ["f1", "f2", "f3"]
    priors = defaultdict(lambda: {"animal": np.zeros(8), "person": np.zeros(8)})
    for row in rows_of(folder / "feature_priors.csv"):
        combination = 7 - int("".join(row[feature] for feature in features), 2)
        priors[row["animal"]][row["type"]][combination] = row["normalizedProb"]
    predicted, rated = defaultdict(list), defaultdict(list)
    for row in rows_of(folder / "interpretations.csv"):
        if row["utterance_type"] == "metaphor":
            model = CategoryMetaphor(
                ["animal", "person"],
                features,
                priors[row["animal"]],
                category_prior=[0.01, 0.99],
                goal_prior=GOAL_PRIORS[row["question"]],
            )
            predicted[row["animal"]] += model.interpret("animal").values.tolist()
            rated[row["animal"]] += [float(row[feature]) for feature in features]
    model, people = np.array([*predicted.values()]), np.array([*rated.values()])
    table = [["Items", "r"], [str(people.size), correlation(model, people)]]
    r = float(pearson(model.ravel(), people.ravel()))
    return {"category": table}, {"Yes-or-no features: r at least .59": r >= 0.59}


def typicality_metaphor(folder: Path) -> tuple[Tables, Targets]:
    ratings = read_ratings(folder / "typicality.csv")
    people = read_interpretations(folder / "interpretations.csv", "human", ["condition=vague"])

    def model(**settings) -> TypicalityMetaphor:
        return TypicalityMetaphor(ratings.nouns, ratings.features, ratings.typicality, **settings)

    figure, equations = model(), model(reading="equations")
    fitted = figure.fit(people)
    runs = {
        "Figure | leave-one-out": figure.cross_validate(people),
        f"Figure | in sample: {fitted.lambda_:.1f}": fitted.score(people),
        "Figure | the paper's 44.43": figure.score(people),
        "Figure, no topic relevance | leave-one-out": model(topic_relevance=False).cross_validate(
            people
        ),
        "Figure, no learning | leave-one-out, from a grid": figure.cross_validate(people, "grid"),
        "Equations | leave-one-out": equations.cross_validate(people),
        "Equations | the paper's 44.43": equations.score(people),
    }
    table = [["Reading", "Lambda", "r", "JSD", "1-agreement", "3-agreement"]]
    table += [[*name.split(" | "), *map(mean, run.values.T)] for name, run in runs.items()]
    r = runs["Figure | leave-one-out"].at(measure="r").values.mean()
    return {"typicality": table}, {"Typicality: mean r at least .70, leave-one-out": r >= 0.70}


def appendix(folder: Path) -> tuple[Tables, Targets]:
    rows = rows_of(folder / "appendix_top3.csv")
    table = [["k", "Mean k-agreement", "Rows equal to the appendix"]]
    for k in (1, 3):
        found = []
        for row in rows:
            tops = [row[side].split(", ") for side in ("model_top3", "human_top3")]
            features = sorted({*tops[0], *tops[1]})
            ranks = [[3 - top.index(f) if f in top else 0 for f in features] for top in tops]
            found.append(float(k_agreement(*ranks, k)))
        same = sum(x == int(row[f"agreement{k}"]) for x, row in zip(found, rows, strict=True))
        table.append([str(k), mean(np.array(found)), f"{same} of {len(rows)}"])
    return {"appendix": table}, {}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    tables: Tables = {}
    targets: Targets = {}
    for folder, study in {
        "yoon2020": politeness,
        "kao2014_metaphor": category_metaphor,
        "mayn2022": typicality_metaphor,
        "carenini": appendix,
    }.items():
        try:
            found, met = study(data / folder)
        except (OSError, TactfulError) as error:
            sys.exit(str(error))
        tables |= found
        targets |= met
    tables["targets"] = [
        ["Target", "Met"],
        *([t, "yes" if met else "no"] for t, met in targets.items()),
    ]
    page = PAGE.read_text(encoding="utf-8")
    for name, table in tables.items():
        show(table)
        block = f"<!-- {name} -->\n{markdown(table)}\n<!-- end -->"
        page, count = re.subn(f"<!-- {name} -->.*?<!-- end -->", block, page, flags=re.DOTALL)
        if count != 1:
            sys.exit(f"{PAGE} needs one '<!-- {name} -->' block.")
    PAGE.write_text(page, encoding="utf-8")
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
