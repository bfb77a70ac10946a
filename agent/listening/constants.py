"""The listener's fitted numbers. `python -m benchmarks.listener_fit` rewrites `constants.json`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

FILE = Path(__file__).with_suffix(".json")

Weights: TypeAlias = Mapping[str, float]
Constants: TypeAlias = Mapping[str, Weights]

FITTED: Constants = json.loads(FILE.read_bytes())
