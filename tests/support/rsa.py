"""Reference values for the RSA models.

The JSON files were enumerated exactly in WebPPL. The CSV files are the participants' counts from
Yoon, Tessler, Goodman and Frank (2020).
"""

import json
from pathlib import Path

import numpy as np

DATA = Path(__file__).parents[1] / "pragmatics" / "data"
POLITENESS = json.loads((DATA / "politeness.json").read_text())
TEASING = json.loads((DATA / "teasing.json").read_text())
CHOICES = DATA / "yoon2020_production_counts.csv"
JUDGEMENTS = DATA / "yoon2020_literal_semantics_counts.csv"


def arguments(golden, **changes):
    """A reference file's parameters, as a model's keyword arguments."""
    renamed = {"lambda_" if key == "lambda" else key: x for key, x in golden["parameters"].items()}
    renamed.pop("simple_lambda", None)
    return renamed | changes


def assert_close(actual, expected, atol=1e-9):
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=atol, equal_nan=False)
