"""Rational Speech Act models: arrays in, distributions out.

The published models are exported here. `pragmatics.core` holds the operations that they are
composed from, for building others.
"""

from pragmatics.category_metaphor import CategoryMetaphor
from pragmatics.errors import PragmaticsError
from pragmatics.fitting import Fit, fit
from pragmatics.measures import jensen_shannon, k_agreement, pearson
from pragmatics.politeness import Politeness
from pragmatics.rating import Omega
from pragmatics.table import Table
from pragmatics.teasing import Teasing
from pragmatics.typicality_metaphor import TypicalityMetaphor

__all__ = [
    "CategoryMetaphor",
    "Fit",
    "Omega",
    "Politeness",
    "PragmaticsError",
    "Table",
    "Teasing",
    "TypicalityMetaphor",
    "fit",
    "jensen_shannon",
    "k_agreement",
    "pearson",
]
