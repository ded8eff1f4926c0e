"""Oxygen evolution against the usual and the ideal scaling of *OOH with *OH."""

from contextlib import suppress

import numpy as np
from matplotlib.artist import Artist

from sabatier.report.catalysts import Catalysts
from sabatier.report.figures.activity import OVERPOTENTIAL, draw_by_activity, ranked_note
from sabatier.report.figures.canvas import BLUE, INK, ORANGE, energy_label, one_panel, span
from sabatier.report.figures.points import draw_points, name_points, point_keys, points_of
from sabatier.report.plot import Plot, journal_style
from sabatier.report.typography import number
from sabatier.screening.oxygen import (
    DISTANCE,
    HYDROXYL,
    OXYGEN,
    PEROXYL,
    USUAL_GAP,
    evolves_oxygen,
    ideal_gap,
)
from sabatier.screening.scaling import NoFitError, fit

_NAMED = 3


def oxygen_plots(catalysts: Catalysts) -> list[Plot]:
    if not evolves_oxygen(catalysts.analysis.mechanism) or catalysts.ranked.empty:
        return []
    return [ideal_scaling_plot(catalysts), oxygen_volcano(catalysts)]


@journal_style()
def ideal_scaling_plot(catalysts: Catalysts) -> Plot:
    """Draw *OOH against *OH, with the line that the data follow and the one that they should."""
    energies, ideal = (
        catalysts.energies.iloc[: len(catalysts.ranked)],
        ideal_gap(catalysts.analysis.mechanism),
    )
    points = points_of(catalysts, energies[HYDROXYL], energies[PEROXYL])
    canvas, axes = one_panel(energy_label(HYDROXYL), energy_label(PEROXYL), legend_rows=2, bar=True)
    ends = np.array(span(points["x"], [ideal / 2]))
    axes.set(xlim=ends, ylim=span(points["y"], [1.5 * ideal, ideal / 2 + USUAL_GAP], margin=0.1))
    keys: list[Artist] = [
        *axes.plot(ends, ends + USUAL_GAP, color=INK, lw=0.8, label="usual scaling", zorder=4),
        *axes.plot(ends, ends + ideal, color=ORANGE, lw=0.8, label="ideal scaling", zorder=4),
    ]
    keys += axes.plot(
        ideal / 2,
        1.5 * ideal,
        "*",
        color=ORANGE,
        mec="white",
        mew=0.4,
        ms=9,
        label="ideal catalyst",
        zorder=4,
    )
    fitted = ""
    with suppress(NoFitError):
        line = fit(catalysts.sound.mask(catalysts.estimated), PEROXYL, [HYDROXYL])
        heights = line.slopes[HYDROXYL] * ends + line.intercept
        keys += axes.plot(ends, heights, color=INK, lw=0.8, ls="--", label="fit", zorder=4)
        fitted = f"The fit, without estimates, is {line}, with R² {number(line.r2)}."
    points = draw_by_activity(canvas, axes, catalysts, points)
    canvas.legend(point_keys(points, "white") + keys, 3)
    numbers = points.rename(columns={"x": HYDROXYL, "y": PEROXYL, "value": "overpotential"})
    return canvas.plot(
        "oxygen-scaling",
        numbers.join(catalysts.ranking[DISTANCE]),
        "The usual and the ideal scaling of *OOH with *OH.",
        f"Usually *OOH lies {USUAL_GAP} eV above *OH, and ideally {number(ideal)} eV. A catalyst's "
        "overpotential is at least half its height above or below the ideal line, and only at the star can "
        "it be zero.",
        fitted,
        ranked_note(catalysts, points),
    )


@journal_style()
def oxygen_volcano(catalysts: Catalysts) -> Plot:
    """Draw the overpotential over the second step, under the limits that the two middle steps set."""
    ranked, energies, ideal = catalysts.ranked, catalysts.energies, ideal_gap(catalysts.analysis.mechanism)
    points = points_of(catalysts, energies[OXYGEN] - energies[HYDROXYL], ranked["overpotential"])
    canvas, axes = one_panel("ΔG(*O) − ΔG(*OH) (eV)", OVERPOTENTIAL, legend_rows=2)
    low, high = span(points["x"], [ideal / 2, USUAL_GAP / 2], margin=0.1)
    axes.set(xlim=(low, high), ylim=span(points["y"], [0, 0.5])[::-1])
    keys: list[Artist] = []
    for name, gap, colour in (("usual", USUAL_GAP, INK), ("ideal", ideal, ORANGE)):
        x = np.array([low, gap / 2, high])
        keys += axes.plot(
            x, np.maximum(x, gap - x) - ideal / 2, color=colour, lw=0.8, label=f"{name} scaling"
        )
    points = draw_points(canvas, axes, points)
    name_points(axes, points, points.head(_NAMED), avoid=np.array([ideal / 2, 0]))
    canvas.legend(point_keys(points, BLUE) + keys, 3)
    return canvas.plot(
        "oxygen-volcano",
        points.rename(columns={"x": f"{OXYGEN} - {HYDROXYL}", "y": "overpotential"}),
        "The volcano over ΔG(*O) − ΔG(*OH).",
        "The lines are the overpotential that the two middle steps allow: at best "
        f"{number((USUAL_GAP - ideal) / 2)} V under the usual scaling, and zero under the ideal one. Each "
        "point is a ranked catalyst's own, from all four steps.",
        ranked_note(catalysts, points),
    )
