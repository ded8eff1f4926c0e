"""Figures of a formula search: the front, the parity plot and the map of regression weights."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from sabatier.learning.formulas.data import Data
from sabatier.learning.formulas.regression import Regression
from sabatier.learning.formulas.result import Formula
from sabatier.learning.formulas.tree import Floats
from sabatier.report.plot import DOUBLE_COLUMN, SINGLE_COLUMN, PaperFigure, Plot, journal_style
from sabatier.report.typography import printable

MANY_POINTS = 2000  # more than this are drawn as an image, to keep the file small
MODELS = {"ridge": "Ridge", "lasso": "LASSO", "elastic-net": "Elastic net"}


def front_plot(front: Sequence[Formula], best: Formula, target: str) -> Plot:
    """Draw the fitted and the cross-validated error against complexity, with each formula beside them."""
    numbers = pd.DataFrame([one.summary for one in front]).assign(best=[one is best for one in front])
    with journal_style():
        figure = PaperFigure(figsize=(DOUBLE_COLUMN, max(2.6, 0.17 * len(front) + 0.6)), layout="constrained")
        axes, key = figure.subplots(1, 2, width_ratios=(2, 3))
        axes.plot(
            "complexity", "rmse", "o-", data=numbers, drawstyle="steps-post", markersize=3, label="Fitted"
        )
        axes.plot(
            "complexity", "cv_rmse", "s", data=numbers, markersize=4, fillstyle="none", label="Held out"
        )
        axes.plot(best.complexity, best.rmse, "o", color="0.8", markersize=11, zorder=0, label="Best")
        errors = numbers[["rmse", "cv_rmse"]].to_numpy()
        if 0 < 30 * errors.min() < errors.max():
            # A logarithmic axis would need mathtext for its labels, which the style turns off.
            axes.set_yscale("log")
            axes.yaxis.set_major_formatter("{x:g}")
        else:
            axes.set_ylim(bottom=0)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set(xlabel="Complexity", ylabel=f"RMSE of {printable(target, 26)}")
        axes.legend()
        key.set(ylim=(max(len(front), 12), -0.6))
        key.axis("off")
        for row, one in enumerate(front):
            style = {"fontsize": 7, "va": "center", "fontweight": "bold" if one is best else "normal"}
            key.text(0.04, row, str(one.complexity), style, ha="right")
            key.text(0.07, row, printable(one.readable, 64), style)
    caption = "Error against complexity. Held-out errors come from a new search in each fold."
    return Plot("front", figure, numbers, caption)


def parity_plot(best: Formula, data: Data) -> Plot:
    """Draw the chosen formula's values, and the folds' predictions, against the table's."""
    actual, name = data.samples.target, printable(data.target, 26)
    numbers = pd.DataFrame(
        {"row": data.rows, "actual": actual, "fitted": best.fitted, "held_out": best.held_out}
    )
    many = len(actual) > MANY_POINTS
    with journal_style():
        figure = PaperFigure(figsize=(SINGLE_COLUMN, SINGLE_COLUMN), layout="constrained")
        axes = figure.subplots()
        for values, marker, fill, label in (
            (best.fitted, "o", "full", f"Fitted, RMSE {best.rmse:.3g}"),
            (best.held_out, "s", "none", f"Held out, RMSE {best.cv_rmse:.3g}"),
        ):
            size = 1 if many else 3
            axes.plot(actual, values, marker, ms=size, mew=0.5, fillstyle=fill, label=label, rasterized=many)
        ends = (min(axes.get_xlim()[0], axes.get_ylim()[0]), max(axes.get_xlim()[1], axes.get_ylim()[1]))
        axes.plot(ends, ends, color="0.55", linewidth=0.6, zorder=0)
        axes.set(
            xlim=ends, ylim=ends, aspect="equal", xlabel=f"{name} in the table", ylabel=f"{name} by formula"
        )
        axes.set_title(printable(best.readable, 52))
        axes.legend(loc="upper left")
    return Plot("parity", figure, numbers, f"{data.target} = {best.readable}, against the table's values.")


def weights_plot(regression: Regression, target: str) -> Plot:
    """Draw each model's weights as a triangle, with a descriptor where its two factors meet."""
    table = regression.weights
    factors = pd.Index(pd.unique(pd.concat([table["first"], table["second"]])))
    labels = [printable(factor, 20) for factor in factors]
    rows, columns = (
        factors.get_indexer(pd.Index(table["second"])),
        factors.get_indexer(pd.Index(table["first"])),
    )
    reach = float(table[list(MODELS)].abs().to_numpy().max()) or 1.0
    width = DOUBLE_COLUMN * max(1, len(factors) / 18)
    with journal_style():
        figure = PaperFigure(figsize=(width, 0.3 * width + 0.8), layout="compressed")
        panels = figure.subplots(1, len(MODELS), sharey=True)
        for axes, (model, title) in zip(panels, MODELS.items(), strict=True):
            grid: Floats = np.full((len(factors),) * 2, np.nan)
            grid[rows, columns] = table[model]
            mesh = axes.pcolormesh(grid[1:, :-1], cmap="RdBu_r", vmin=-reach, vmax=reach, ec="white", lw=0.3)
            ticks = np.arange(len(factors) - 1) + 0.5
            axes.set_xticks(ticks, labels[:-1], rotation=90, fontsize=6)
            axes.set_yticks(ticks, labels[1:], fontsize=6)
            axes.set(title=title, aspect="equal", ylim=(len(ticks), 0), frame_on=False)
            axes.tick_params(length=0)
        figure.colorbar(mesh, ax=panels, label=f"Change of {printable(target, 16)} per standard deviation")
    caption = (
        "Weights of the scaled descriptors. Each is the product of its row and column; repeats are blank."
    )
    return Plot("weights", figure, table, caption)
