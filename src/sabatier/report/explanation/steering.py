"""The limiting potential under each shift, and the catalyst's path on its volcano."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from sabatier.learning.explanations.steering import Path, Steering
from sabatier.report.catalysts import Catalysts
from sabatier.report.explanation.curves import LINES, SHIFT, draw_response, finish, panels
from sabatier.report.explanation.words import orbital_name
from sabatier.report.figures.canvas import INK, POTENTIAL, Style, span
from sabatier.report.figures.terrain import Terrain
from sabatier.report.figures.volcano import draw_activity
from sabatier.report.figures.volcano_parts import (
    draw_apex,
    draw_catalysts,
    frame,
    left_out_note,
    numbers_of,
    sources_note,
)
from sabatier.report.plot import Plot, journal_style
from sabatier.report.typography import label, number

_PATH = "#B0186C"  # stands out against the volcano's blues and yellows
_ROOM = 0.8  # eV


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
        axes.set_ylim(*span(table["limiting_potential"], *bands, least=0.1)[:: -mechanism.sign])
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
    descriptors, name = analysis.volcano.descriptors, orbital_name(path.gains.part.name)
    columns, table = [*descriptors, "limiting_potential"], path.table
    stops = {len(table) // 2: label(steering.catalyst.name)}
    if best:
        stops[int((table["shift"] - best.shift).abs().argmin())] = f"{name} {number(best.shift, 2, '+')} eV"
    # The axes close in on the way that matters, and on the apex.
    near = table.loc[list(stops), descriptors]
    view = replace(analysis.volcano, points=pd.concat([near - _ROOM, near + _ROOM]))
    terrain = Terrain(view, analysis.rivals, Catalysts(analysis))
    potential = terrain.limits.potential
    canvas, axes = frame(terrain, "limiting_potential", potential, legend_rows=2, bar=terrain.is_map)
    if not terrain.is_map:
        axes.set_ybound(*span(potential, table["limiting_potential"][list(stops)], margin=0.2))
    face = draw_activity(canvas, axes, terrain)
    points, keys = draw_catalysts(canvas, axes, terrain, "limiting_potential", face)
    keys += draw_apex(axes, terrain)
    canvas.legend([*keys, _draw_path(axes, path, columns[:2], stops)], columns=3)
    own = table[["orbital", "shift", *columns, "in_domain"]].assign(
        series="path", catalyst=steering.catalyst.name
    )
    return canvas.plot(
        "volcano-path",
        pd.concat([numbers_of(terrain, points, "limiting_potential", potential), own], ignore_index=True),
        f"The catalyst's path on the volcano for {view.mechanism.reaction.title}.",
        f"It starts at the ring{', reaches the recommended move at the dot' if best else ''}, and is dotted "
        "outside the model's domain. Each adsorbate is predicted by itself, so it need not keep to scaling.",
        sources_note(terrain, "limiting potential"),
        left_out_note(terrain, points),
    )


def _draw_path(axes: Axes, path: Path, columns: list[str], stops: dict[int, str]) -> Artist:
    x, y = path.table[columns].to_numpy().T
    axes.autoscale(False)
    halo: Style = {"path_effects": [withStroke(linewidth=2.8, foreground="white")], "zorder": 2.8}
    axes.plot(x, y, color=_PATH, lw=0.9, ls=(0, (1, 1.4)), zorder=2.8)
    text = f"{orbital_name(path.gains.part.name)} shifted"
    (line,) = axes.plot(np.where(path.gains.in_domain, x, np.nan), y, color=_PATH, lw=1.5, label=text, **halo)
    box = {"boxstyle": "round,pad=0.15", "fc": "white", "ec": "none", "alpha": 0.9}
    style: Style = {"size": 7, "color": _PATH, "va": "center", "bbox": box, "textcoords": "offset points"}
    for (point, name), face in zip(stops.items(), ("white", _PATH), strict=False):
        _mark(axes, x[point], y[point], face)
        # Each name stands on the side away from the other point.
        side, anchor = (7, "left") if x[point] >= x[list(stops)].mean() else (-7, "right")
        axes.annotate(name, (x[point], y[point]), (side, 0), ha=anchor, zorder=8, **style)
    return line


def _mark(axes: Axes, x: float, y: float, face: str) -> None:
    edge = _PATH if face == "white" else INK
    axes.plot(x, y, "o", ms=5, mfc=face, mec=edge, mew=0.9, zorder=7, clip_on=False)
