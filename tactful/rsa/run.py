"""From a model's name or file, and the options, to a report."""

from evaluation.errors import EvaluationError
from pragmatics import CategoryMetaphor, Politeness, PragmaticsError
from tactful.errors import TactfulError
from tactful.rsa.fits import fit_politeness
from tactful.rsa.inference import run_category_metaphor, run_rating
from tactful.rsa.model_file import load_model, locate
from tactful.rsa.report import Report, Request
from tactful.rsa.typicality import run_typicality


def run(name: str, request: Request) -> Report:
    try:
        path = locate(name)
        if path.suffix.lower() in (".csv", ".tsv", ".txt"):
            return run_typicality(path, request)
        options = {"alpha": request.alpha, "lambda": request.lambda_}
        kind, model = load_model(name, {k: v for k, v in options.items() if v is not None})
        if isinstance(model, CategoryMetaphor):
            return run_category_metaphor(model, request)
        if request.fit and kind == "politeness" and isinstance(model, Politeness):
            return fit_politeness(model, request.fit, request)
        return run_rating(kind, model, request)
    except (EvaluationError, PragmaticsError) as error:
        raise TactfulError(str(error)) from error
