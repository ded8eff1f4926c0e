"""Activity over two columns of the input, and against the energy above the hull."""

import pandas as pd
from matplotlib.axes import Axes

from sabatier.report.catalysts import Catalysts
from sabatier.report.figures.canvas import (
    BLUE,
    ORANGE,
    Canvas,
    activity_colours,
    banded,
    bands,
    one_panel,
    span,
)
from sabatier.report.figures.points import draw_points, name_points, point_keys, points_of, sample_note
from sabatier.report.plot import Plot, journal_style
from sabatier.report.typography import label, printable
from sabatier.screening.oxygen import PROMISING
from sabatier.screening.site_descriptors import title_of

OVERPOTENTIAL = "Overpotential (V)"
_NAMED = 3


def activity_plots(catalysts: Catalysts) -> list[Plot]:
    """Draw each of the two figures that some ranked catalyst has the numbers for."""
    analysis, plots = catalysts.analysis, []
    if analysis.activity_over:
        x, y = (column for _, column in catalysts.numbers.reindex(columns=[*analysis.activity_over]).items())
        if len(points := points_of(catalysts, x, y)):
            plots.append(activity_map(catalysts, points))
    if analysis.overpotential_limit is not None and "above hull" in analysis.stability.tests:
        heights = analysis.stability.service.hull_limit - catalysts.stability["hull_margin"]
        if len(points := points_of(catalysts, heights, catalysts.ranked["overpotential"])):
            plots.append(screen_plot(catalysts, points, analysis.overpotential_limit))
    return plots


def ranked_note(catalysts: Catalysts, points: pd.DataFrame) -> str:
    """Say what a figure of the ranked catalysts leaves out."""
    if len(points) < len(catalysts.ranked):
        return sample_note(catalysts, points)
    return f"Set apart, and not drawn: {len(catalysts.set_apart):,}." if len(catalysts.set_apart) else ""


def draw_by_activity(canvas: Canvas, axes: Axes, catalysts: Catalysts, points: pd.DataFrame) -> pd.DataFrame:
    """Colour the points by their overpotential, and name the best."""
    points = points.assign(value=catalysts.ranking["overpotential"])
    # A few very poor catalysts must not take up the colours.
    least, most = float(points["value"].min()), float(points["value"].quantile(0.9))
    edges = bands((least, max(most, least + 0.2)), 10)
    colours = banded(activity_colours(1), edges)
    points = draw_points(canvas, axes, points, colours)
    canvas.colour_bar(axes, colours, OVERPOTENTIAL, extend="max")
    name_points(axes, points, points.head(_NAMED))
    return points


@journal_style()
def activity_map(catalysts: Catalysts, points: pd.DataFrame) -> Plot:
    across, up = catalysts.analysis.activity_over
    xlabel, ylabel = (label(title_of(name, with_unit=True), 36) for name in (across, up))
    canvas, axes = one_panel(xlabel, ylabel, bar=True)
    limits = [span(points[axis], least=0 if points[axis].nunique() > 1 else 1) for axis in "xy"]
    axes.set(xlim=limits[0], ylim=limits[1])
    points = draw_by_activity(canvas, axes, catalysts, points)
    canvas.legend(point_keys(points, "white"))
    return canvas.plot(
        "activity-map",
        points.set_axis(["catalyst", across, up, "standing", "overpotential"], axis="columns"),
        "Activity over two descriptors.",
        f"Each ranked catalyst has its own overpotential, at its {printable(across, 60)} and "
        f"{printable(up, 60)}. Nothing is fitted.",
        ranked_note(catalysts, points),
    )


@journal_style()
def screen_plot(catalysts: Catalysts, points: pd.DataFrame, limit: float) -> Plot:
    hull_limit = catalysts.analysis.stability.service.hull_limit
    canvas, axes = one_panel("Energy above the hull (eV/atom)", OVERPOTENTIAL)
    across, up = span(points["x"], [0, hull_limit], margin=0.1), span(points["y"], [limit], margin=0.1)
    axes.set(xlim=across, ylim=up)
    corner = axes.fill_between([across[0], hull_limit], up[0], limit, color=ORANGE, alpha=0.15, lw=0)
    corner.set_label("within both limits")
    points = draw_points(canvas, axes, points).join(catalysts.ranking[PROMISING])
    name_points(axes, points, points[points[PROMISING].fillna(False)].head(_NAMED))
    canvas.legend([*point_keys(points, BLUE), corner])
    return canvas.plot(
        "activity-hull",
        points.rename(columns={"x": "energy_above_hull", "y": "overpotential"}),
        "Activity against the stability of the bulk.",
        f"The limits are {limit:g} V and {hull_limit:g} eV/atom.",
        ranked_note(catalysts, points),
    )
