"""Figures of a cross-validation: parity, errors, distributions, importances and the learning curve."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from sabatier.learning.model import Model
from sabatier.learning.reading import USUAL_TARGET
from sabatier.learning.scores import scores
from sabatier.report.bond_valence import bond_valence_plot
from sabatier.report.figures.canvas import BLUE, GREY, ORANGE, Style
from sabatier.report.formulas import MANY_POINTS
from sabatier.report.linear_law import linear_law_plot
from sabatier.report.plot import DOUBLE_COLUMN, SINGLE_COLUMN, PaperFigure, Plot, journal_style
from sabatier.report.typography import printable

MOST_PANELS, MOST_KINDS, MOST_FEATURES = 12, 40, 20
_SITE_UNITS = {"bader_charge": "e", "magnetic_moment": "μB", "abs_magmom": "μB", "phonon_center": "THz"}
_SITE_UNITS |= dict.fromkeys(("d_band_center", "d_band_width", "o2p_center", "o2p_width"), "eV")
_PAIR = ["id", "kind", "computed", "prediction"]


@journal_style()
def evaluation_plots(
    predictions: pd.DataFrame, models: Sequence[Model], curve: pd.DataFrame | None, importances: pd.Series
) -> list[Plot]:
    model, plots = models[0], []
    kind = "element" if model.per_site else "adsorbate"
    for index, target in enumerate(model.targets):
        if (points := predictions[predictions["target"] == target]).empty:
            continue
        # A target's name may be any text, which a file's name may not.
        end = f"-{index + 1}-{re.sub(r'[^A-Za-z0-9_]+', '-', target)[:40]}" * (len(model.targets) > 1)
        is_energy = target == USUAL_TARGET or model.record.targets[index].reference.energies is not None
        unit = "eV" if is_energy else _SITE_UNITS.get(target)
        name = printable(target, 26) + (f" ({unit})" if unit else "")
        plots.append(parity_plot(points, name, end))
        if points["kind"].nunique() > 1:
            plots += [parity_panels(points, name, kind, end), errors_plot(points, name, kind, end)]
        if model.per_site:
            plots.append(distributions_plot(points, name, end))
        if curve is not None:
            plots.append(curve_plot(curve[curve["target"] == target], name, end))
    if model.name == "bond-valence":
        plots.append(bond_valence_plot([state for each in models for state in each.states], model.targets))
    if model.name == "linear":
        return [*plots, linear_law_plot(models)]
    return [*plots, importances_plot(importances)] if len(importances) else plots


def parity_plot(points: pd.DataFrame, target: str, end: str) -> Plot:
    figure = PaperFigure(figsize=(SINGLE_COLUMN, SINGLE_COLUMN), layout="constrained")
    axes = figure.subplots()
    _parity(axes, points)
    title = f"MAE {scores(points)['mae']:.3g}; baseline {scores(points, 'baseline')['mae']:.3g}"
    axes.set(xlabel=f"Computed {target}", ylabel=f"Predicted {target}", title=title)
    if not points["in_domain"].all():
        for marker in axes.legend(loc="upper left", handletextpad=0).get_lines():
            marker.set(markersize=3, alpha=1)
    caption = "Each value as predicted by a model that was trained without its fold."
    return Plot(f"parity{end}", figure, points[_PAIR], caption)


def parity_panels(points: pd.DataFrame, target: str, kind: str, end: str) -> Plot:
    shown = _commonest(points, MOST_PANELS)
    count = shown["kind"].nunique()
    across = min(count, 4)
    down = -(-count // across)
    figure = PaperFigure(figsize=(DOUBLE_COLUMN * across / 4 + 0.2, 1.8 * down + 0.3), layout="constrained")
    for place, (name, part) in enumerate(shown.groupby("kind"), start=1):
        axes = figure.add_subplot(down, across, place)
        _parity(axes, part)
        axes.set_title(f"{printable(name, 14)}: MAE {scores(part)['mae']:#.2g}")
    figure.supxlabel(f"Computed {target}", size=8)
    figure.supylabel(f"Predicted {target}", size=8)
    caption = f"The commonest {kind}s, each on its own scale. Orange points are out of domain."
    return Plot(f"parity-by-{kind}{end}", figure, shown[_PAIR], caption)


def errors_plot(points: pd.DataFrame, target: str, kind: str, end: str) -> Plot:
    shown = _commonest(points, MOST_KINDS)
    errors = (
        shown[["prediction", "baseline"]].sub(shown["computed"], axis=0).abs().groupby(shown["kind"]).mean()
    )
    errors = errors.sort_values("prediction").set_axis(["mae", "baseline_mae"], axis=1)
    figure, axes = _rows_figure(list(errors.index), f"MAE of {target}")
    axes.barh(range(len(errors)), errors["mae"], 0.6, color=BLUE, label="Model")
    axes.plot(errors["baseline_mae"], range(len(errors)), "|", color="black", ms=7, label="Baseline")
    figure.legend(loc="outside upper right", ncols=2)
    caption = f"Errors on held-out rows. The baseline is the training mean of the same {kind}."
    return Plot(f"errors{end}", figure, errors.reset_index(), caption)


def distributions_plot(points: pd.DataFrame, target: str, end: str) -> Plot:
    """Draw two histograms back to back for each element, since a parity plot mostly shows the element."""
    shown = _commonest(points, MOST_KINDS)
    order = shown.groupby("kind")["computed"].median().sort_values().index
    bins = int(np.clip(shown["kind"].value_counts().median(), 20, 80))  # more would be mostly empty
    edges = np.histogram_bin_edges(shown[["computed", "prediction"]].to_numpy(), bins)
    figure = PaperFigure(
        figsize=(max(SINGLE_COLUMN, DOUBLE_COLUMN * len(order) / MOST_KINDS), 3), layout="constrained"
    )
    axes, tables = figure.subplots(), []
    for place, element in enumerate(order):
        part = shown[shown["kind"] == element]
        counts = {column: np.histogram(part[column], edges)[0] for column in ("computed", "prediction")}
        scale = 0.47 / np.max(list(counts.values()))
        for column, side, colour, label in (
            ("computed", -1, GREY, "Computed"),
            ("prediction", 1, BLUE, "Predicted"),
        ):
            outline = place + side * scale * counts[column]
            style: Style = {"fill": True, "lw": 0, "color": colour, "label": None if place else label}
            axes.stairs(outline, edges, baseline=place, orientation="horizontal", **style)
        tables.append(pd.DataFrame({"element": element, "from": edges[:-1], "to": edges[1:]} | counts))
    axes.set_xticks(range(len(order)), list(order))
    axes.set(ylabel=target, xlim=(-0.6, len(order) - 0.4))
    axes.set_axisbelow(True)
    axes.grid(axis="x", color="0.9", linewidth=0.4)
    figure.legend(loc="outside upper right", ncols=2)
    caption = "Computed and predicted values of the commonest elements, each scaled to its own peak."
    return Plot(f"distributions{end}", figure, pd.concat(tables), caption)


def curve_plot(curve: pd.DataFrame, target: str, end: str) -> Plot:
    figure = PaperFigure(figsize=(SINGLE_COLUMN, 2.6), layout="constrained")
    axes = figure.subplots()
    axes.semilogx(curve["rows"], curve["mae"], "o-", color=BLUE, ms=3, label="Model")
    axes.semilogx(curve["rows"], curve["baseline_mae"], "--", color=GREY, label="Baseline")
    axes.set_xticks(curve["rows"], [f"{rows:,}" for rows in curve["rows"]])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(xlabel="Training rows", ylabel=f"MAE of {target}", ylim=(0, None))
    axes.legend()
    return Plot(
        f"learning-curve{end}", figure, curve, "Errors on the same held-out rows, with fewer to train on."
    )


def importances_plot(importances: pd.Series) -> Plot:
    leading = importances.head(MOST_FEATURES)
    figure, axes = _rows_figure(list(leading.index), "Share of the importance", width=5)
    axes.barh(range(len(leading)), leading, 0.6, color=BLUE)
    caption = "The features that matter most, averaged over the members of all folds."
    return Plot("importances", figure, importances.reset_index(), caption)


def _parity(axes: Axes, points: pd.DataFrame) -> None:
    for inside, colour, label in ((True, BLUE, "In domain"), (False, ORANGE, "Out of domain")):
        part = points[points["in_domain"] == inside]
        many = len(part) > MANY_POINTS
        style: Style = {"ms": 1.2 if many else 2.5, "mew": 0, "alpha": 0.4 if many else 0.7}
        axes.plot(part["computed"], part["prediction"], "o", c=colour, label=label, rasterized=many, **style)
    low, high = np.quantile([*axes.get_xlim(), *axes.get_ylim()], [0, 1])
    ends = (low - 0.02 * (high - low), high + 0.02 * (high - low))  # One axis may have had no margin.
    axes.plot(ends, ends, color="0.55", linewidth=0.6, zorder=0)
    axes.set(xlim=ends, ylim=ends, aspect="equal")


def _rows_figure(names: Sequence[object], xlabel: str, width: float = SINGLE_COLUMN) -> tuple[Figure, Axes]:
    figure = PaperFigure(figsize=(width, 0.15 * len(names) + 0.9), layout="constrained")
    axes = figure.subplots()
    axes.set_yticks(range(len(names)), [printable(name, 44) for name in names])
    axes.set(xlabel=xlabel, ylim=(len(names) - 0.4, -0.6))
    return figure, axes


def _commonest(points: pd.DataFrame, count: int) -> pd.DataFrame:
    return points[points["kind"].isin(points["kind"].value_counts().index[:count])]
