"""Bar charts of distributions, and model-against-people scatter plots."""

import math
from collections.abc import Sequence
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from pragmatics import Table
from pragmatics.table import caption
from tactful.errors import TactfulError
from tactful.rsa.report import Bars, Scatter

MAX_PANEL_ROWS = 24
_MAX_LABELS = 30
_LONGEST_LABEL = 28
_STYLE = {
    "text.parse_math": False,  # an utterance may hold dollar signs
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "font.size": 9,
}


def save(charts: Sequence[Bars | Scatter], path: Path) -> None:
    if path.suffix.lower()[1:] not in FigureCanvasBase.get_supported_filetypes():
        raise TactfulError(f"Cannot tell the image format of {path}. End it in .png, .svg or .pdf.")
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        first = charts[0]
        tables = [chart.table for chart in charts if isinstance(chart, Bars)]
        figure = _scatter(first) if isinstance(first, Scatter) else _grid(tables)
        try:
            figure.savefig(path, dpi=130)
        except OSError as error:
            raise TactfulError(f"Cannot write {path}: {error.strerror}.") from error


def _grid(tables: list[Table]) -> Figure:
    """A column for each table, and a row for each of the conditions that they share."""
    *condition, _ = tables[0].axes
    rows = tables[0].axes[condition[0]] if condition else [None]
    if len(rows) > MAX_PANEL_ROWS:
        raise TactfulError(
            f"A plot holds {MAX_PANEL_ROWS} rows of panels, and this needs {len(rows)}. "
            f"Pick some with --{condition[0]}."
        )
    widths = [min(2.4 + 0.2 * table.values.shape[-1], 7) for table in tables]
    figure = Figure((1 + sum(widths), 1.4 + 1.3 * len(rows)), layout="constrained")
    panels = figure.subplots(
        len(rows), len(tables), sharex="col", sharey="col", squeeze=False, width_ratios=widths
    )
    for column, table in enumerate(tables):
        *_, outcome = table.axes
        for panel, p in zip(panels[:, column], np.atleast_2d(table.values), strict=True):
            panel.bar(range(len(p)), p, color=f"C{column}")
        panels[0, column].set_title(table.title)
        _label_bars(panels[-1, column], outcome, [_short(x) for x in table.axes[outcome]])
    for panel, row in zip(panels[:, 0], rows, strict=True):
        if row is None:
            panel.set_ylabel("probability")
        else:
            panel.set_ylabel(f"{condition[0]}\n{_short(row)}", rotation=0, ha="right", va="center")
    return figure


def _label_bars(panel: Axes, outcome: str, labels: list[str]) -> None:
    step = math.ceil(len(labels) / _MAX_LABELS)
    slanted = sum(map(len, labels)) > 16
    panel.set_xticks(
        range(0, len(labels), step),
        labels[::step],
        rotation=50 if slanted else 0,
        ha="right" if slanted else "center",
        rotation_mode="anchor",
    )
    panel.set_xlabel(outcome)


def _scatter(chart: Scatter) -> Figure:
    figure = Figure((5, 5), layout="constrained")
    panel = figure.subplots()
    panel.axline((0, 0), slope=1, color="0.8", linestyle="--", zorder=0)
    axis, groups = next(iter(chart.model.axes.items()))
    colours = len(groups) <= 10
    for group, x, y in zip(groups, chart.model.values, chart.people.values, strict=True):
        panel.scatter(x, y, s=22, alpha=0.7, color=None if colours else "C0", label=_short(group))
    if colours:
        panel.legend(title=axis, frameon=False)
    panel.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal", title=chart.title)
    panel.set(xlabel="model's probability", ylabel="share of people")
    return figure


def _short(label: str | float) -> str:
    text = caption(label)
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
