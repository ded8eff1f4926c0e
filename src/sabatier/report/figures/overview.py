"""Figures that give a result at a glance: one bar or one interval a row."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sabatier.report.figures.canvas import BLUE, BOTTOM, GREY, LEGEND_ROW, Canvas
from sabatier.report.figures.points import key
from sabatier.report.plot import SINGLE_COLUMN, Plot, journal_style
from sabatier.report.typography import label

MOST_ROWS = 20
_NAME_LENGTH = 60
_ROW, _LETTER, _LEAST_WIDTH = 0.16, 0.058, 2.2  # inches


@journal_style()
def bars_plot(name: str, values: pd.Series, xlabel: str, caption: str) -> Plot:
    """Draw a bar for each of the first values, which their index names."""
    shown = values.head(MOST_ROWS)
    canvas, axes = _rows(shown.index, xlabel)
    bars = axes.barh(np.arange(len(shown)), shown.to_numpy(float), height=0.7, color=BLUE)
    axes.bar_label(bars, fmt="{:,.0f}" if shown.dtype.kind == "i" else "{:.3g}", size=6, padding=2)
    axes.margins(x=0.15)
    axes.locator_params(axis="x", integer=shown.dtype.kind == "i")
    return canvas.plot(name, shown.reset_index(), caption, _cut(len(values)))


@journal_style()
def intervals_plot(name: str, rows: pd.DataFrame, names: pd.Series, xlabel: str) -> Plot:
    """Draw the `prediction` of the first rows, from `low` to `high`, and in grey unless `in_domain`."""
    shown = rows.head(MOST_ROWS)
    canvas, axes = _rows(pd.Index(names.head(MOST_ROWS)), xlabel, LEGEND_ROW)
    colours, places = np.where(shown["in_domain"], BLUE, GREY), np.arange(len(shown))
    axes.hlines(places, shown["low"], shown["high"], colors=list(colours), alpha=0.35, linewidth=3)
    axes.scatter(shown["prediction"], places, s=12, c=colours, linewidths=0, zorder=3)
    keys = {BLUE: "in domain", GREY: "out of domain"}
    canvas.legend([key(text, "o", 3.8, colour) for colour, text in keys.items() if colour in colours])
    return canvas.plot(
        name, shown, "Predictions with their 90 % intervals, the lowest first.", _cut(len(rows))
    )


def _rows(names: pd.Index, xlabel: str, top: float = 0.0) -> tuple[Canvas, Axes]:
    texts = [label(name, _NAME_LENGTH) for name in names]
    left, height = 0.2 + _LETTER * max(map(len, texts)), _ROW * (len(texts) + 0.4)
    width = max(SINGLE_COLUMN - left - 0.15, _LEAST_WIDTH)
    canvas = Canvas(left + width + 0.15, BOTTOM + height + 0.08 + top)
    axes = canvas.axes((left, BOTTOM, width, height), label(xlabel, _NAME_LENGTH), "", ticks=5)
    axes.set_yticks(np.arange(len(texts)), texts)
    axes.set_ylim(len(texts) - 0.3, -0.7)
    axes.tick_params(axis="y", length=0)
    axes.spines[["left", "right", "top"]].set_visible(False)
    return canvas, axes


def _cut(count: int) -> str:
    return f"The first {MOST_ROWS} of {count:,} are drawn." if count > MOST_ROWS else ""
