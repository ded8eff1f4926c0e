"""The limiting potential under each shift, and the catalyst's path on its volcano."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from sabatier.learning.explanations.steering import Path, Steering
from sabatier.report.catalysts import Catalysts
from sabatier.report.explanation.curves import LINES, SHIFT, draw_response, finish, panels
from sabatier.report.explanation.words import orbital_name
from sabatier.report.figures.canvas import INK, POTENTIAL, Style, span
from sabatier.report.figures.terrain import Terrain
from sabatier.report.figures.volcano import activity_volcano
from sabatier.report.plot import Plot, journal_style
from sabatier.report.typography import label, number

_PATH = "#B0186C"  # stands out against the volcano's blues and yellows


@journal_style()
def potentials_plot(steering: Steering) -> Plot:
    parts, mechanism = [path.gains.part for path in steering.paths], steering.catalyst.mechanism
    canvas, of_shell = panels(parts, SHIFT, POTENTIAL)
    best, table = next(iter(steering.moves), None), steering.table
    for path in steering.paths:
        axes = of_shell[path.gains.part.shell]
        draw_response(axes, path.gains, path.table["limiting_potential"].to_numpy(), parts)
        if best and best.orbital == path.gains.part.name:
            _mark(axes, best.shift, best.limiting_potential, _PATH)
    inside = table[table["in_domain"]]
    bands = [inside["limiting_potential"] + side * inside["spread"] for side in (-1, 1)]
    for axes in of_shell.values():
        axes.set_ylim(span(table["limiting_potential"], *bands, least=0.1)[:: -mechanism.sign])
        finish(axes, 0, steering.start["limiting_potential"])
    return canvas.plot(
        "potentials",
        table,
        f"The limiting potential for {mechanism.reaction.title} as the DOS is shifted.",
        "Every adsorbate is predicted again, on its most stable site. Better is up.",
        "The dot is the recommended move." if best else "",
        LINES,
    )


@journal_style()
def volcano_path_plot(steering: Steering) -> Plot | None:
    """Draw the recommended part's path, or else that of the first, if the data give a volcano."""
    analysis, best = steering.analysis, next(iter(steering.moves), None)
    path = next(p for p in steering.paths if best is None or p.gains.part.name == best.orbital)
    if analysis.volcano is None or not set(analysis.volcano.descriptors) <= set(path.table):
        return None
    terrain = Terrain(analysis.volcano, analysis.rivals, Catalysts(analysis))
    volcano = activity_volcano(terrain)
    columns = [*analysis.volcano.descriptors, "limiting_potential"]
    _draw_path(
        volcano.figure.axes[0], path, columns[:2], best.shift if best else None, steering.catalyst.name
    )
    own = path.table[["orbital", "shift", *columns, "in_domain"]].assign(series="path")
    caption = (
        f"The catalyst's path as {orbital_name(path.gains.part.name)} is shifted. It starts at the ring"
        f"{' and reaches the recommended move at the dot' if best else ''}, and is dotted outside the "
        "model's domain. Each adsorbate is predicted by itself, so the path need not keep to the scaling "
        f"relations. {volcano.caption}"
    )
    numbers = pd.concat([volcano.numbers, own.assign(catalyst=steering.catalyst.name)], ignore_index=True)
    return replace(volcano, name="volcano-path", numbers=numbers, caption=caption, spots=())


def _draw_path(axes: Axes, path: Path, columns: list[str], shift: float | None, name: str) -> None:
    table, (x, y) = path.table, path.table[columns].to_numpy().T
    inside, start = path.gains.in_domain, len(table) // 2
    if columns[1] == "limiting_potential":
        low, high = span(axes.get_ybound(), y[inside], y[[start]], margin=0.02)
        axes.set_ybound(low, high)
    axes.autoscale(False)
    halo: Style = {"path_effects": [withStroke(linewidth=2.8, foreground="white")], "zorder": 6}
    axes.plot(x, y, color=_PATH, lw=0.9, ls=(0, (1, 1.4)), zorder=6)
    axes.plot(np.where(inside, x, np.nan), y, color=_PATH, lw=1.6, **halo)
    _mark(axes, x[start], y[start], "white")
    names = {start: label(name)}
    if shift is not None:
        end = int((table["shift"] - shift).abs().idxmin())
        _mark(axes, x[end], y[end], _PATH)
        names[end] = f"{orbital_name(path.gains.part.name)} {number(shift, 2, '+')} eV"
    for point, text in names.items():
        # Each name stands on the side away from the other point.
        side = 1 if x[point] >= x[list(names)].mean() else -1
        place: Style = {
            "xytext": (6 * side, 0),
            "textcoords": "offset points",
            "ha": "left" if side > 0 else "right",
        }
        box = {"boxstyle": "round,pad=0.15", "fc": "white", "ec": "none", "alpha": 0.9}
        axes.annotate(
            text, (x[point], y[point]), size=7, color=_PATH, va="center", bbox=box, zorder=8, **place
        )


def _mark(axes: Axes, x: float, y: float, face: str) -> None:
    edge = _PATH if face == "white" else INK
    axes.plot(x, y, "o", ms=5, mfc=face, mec=edge, mew=0.9, zorder=7, clip_on=False)
