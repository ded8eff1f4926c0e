"""Catalysts as points: one symbol for each standing, and names that keep out of each other's way."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D

from sabatier.report.catalysts import Catalysts
from sabatier.report.figures.canvas import BLUE, INK, Canvas, inks_on
from sabatier.report.typography import label
from sabatier.screening.mechanism import Floats

COMPUTED, ESTIMATED, PREDICTED, SET_APART = "computed", "uses an estimate", "predicted", "set apart"
_MARKERS = {COMPUTED: ("o", 3.8), ESTIMATED: ("D", 3.2), PREDICTED: ("^", 3.8), SET_APART: ("X", 4.2)}
_FADED = "0.49"
_CROWD = 300
# In points. A letter is about 0.6 of the font size wide.
_FONT = 6
_GAPS = (7, 14, 22, 32, 44, 58)
_DIRECTIONS = np.array([[np.cos(angle), np.sin(angle)] for angle in np.arange(16) * np.pi / 8])


def points_of(catalysts: Catalysts, x: pd.Series, y: pd.Series, species: Sequence[str] = ()) -> pd.DataFrame:
    """Tabulate the catalysts to draw. An estimate or prediction on its route or of `species` marks one."""
    rows = catalysts.drawn
    estimated = (rows["estimated"] != "") | catalysts.estimated.loc[rows.index, list(species)].any(axis=1)
    predicted = (catalysts.on_prediction | catalysts.predicted[list(species)].any(axis=1)).loc[rows.index]
    marks = [rows["rank"].isna(), predicted, estimated]
    standing = np.select(marks, [SET_APART, PREDICTED, ESTIMATED], COMPUTED)
    return rows[["catalyst"]].assign(x=x, y=y, standing=standing).dropna()


def draw_points(
    canvas: Canvas, axes: Axes, points: pd.DataFrame, face: str | ScalarMappable = BLUE
) -> pd.DataFrame:
    """Draw the points that lie within the axes' limits, and return them. A scale colours their `value`."""
    points = points[points["x"].between(*axes.get_xbound()) & points["y"].between(*axes.get_ybound())]
    for standing, (marker, size) in reversed(_MARKERS.items()):
        # The best come last, so that they lie on top.
        group = points[points["standing"] == standing].iloc[::-1]
        if len(group):
            if standing == SET_APART or isinstance(face, str):
                fills = to_rgba_array(_FADED if standing == SET_APART else str(face))
            else:
                fills = face.to_rgba(group["value"].to_numpy())
            axes.scatter(
                group["x"].to_numpy(),
                group["y"].to_numpy(),
                s=size**2 * (0.6 if len(points) > _CROWD else 1),
                marker=marker,
                facecolors=fills,
                edgecolors=inks_on(fills),
                linewidths=0.4,
                zorder=3,
            )
    canvas.remember(axes, points.index, points["x"], points["y"])
    return points


def point_keys(points: pd.DataFrame, face: str = BLUE) -> list[Artist]:
    """Return the legend's entries for the standings that occur."""
    return [
        key(standing, marker, size, _FADED if standing == SET_APART else face)
        for standing, (marker, size) in _MARKERS.items()
        if (points["standing"] == standing).any()
    ]


def key(text: str, marker: str, size: float, face: str) -> Line2D:
    edge = INK if face == "white" else face
    return Line2D([], [], ls="", marker=marker, ms=size, mfc=face, mec=edge, mew=0.5, label=text)


def sample_note(catalysts: Catalysts, points: pd.DataFrame) -> str:
    """Say which catalysts a figure leaves out."""
    total = len(catalysts.ranking)
    if len(catalysts.drawn) < total:
        return f"Of {total:,} catalysts, the best and an even sample of the rest are drawn: {len(points):,}."
    if len(points) < total:
        return (
            f"Not drawn, for a number that is missing or off the axes: {total - len(points):,} of {total:,}."
        )
    return ""


def name_points(axes: Axes, points: pd.DataFrame, named: pd.DataFrame, avoid: Floats | None = None) -> None:
    """Write the names of `named` where they hide the fewest `points`, and never a name or `avoid`."""
    scale = 72 / axes.figure.dpi
    others, anchors = (axes.transData.transform(p[["x", "y"]].to_numpy()) * scale for p in (points, named))
    frame = axes.bbox.get_points() * scale
    taken = [(centre, np.array([2.5, 2.5])) for centre in anchors]
    if avoid is not None:
        taken.append((axes.transData.transform(avoid) * scale, np.array([8.0, 8.0])))
    gaps = np.repeat(_GAPS, len(_DIRECTIONS))
    directions = np.tile(_DIRECTIONS, (len(_GAPS), 1))
    for anchor, (name, x, y) in zip(anchors, named[["catalyst", "x", "y"]].to_numpy(), strict=True):
        text = label(name, 24)
        half = np.array([0.3 * _FONT * len(text) + 1, 0.7 * _FONT])
        sides = np.sign(directions.round(6))
        ends = anchor + gaps[:, None] * directions
        centres = ends + sides * half
        free = ((centres - half >= frame[0]) & (centres + half <= frame[1])).all(axis=1)
        leaders = np.linspace(anchor, ends, 12)
        for centre, size in taken:
            free &= (np.abs(centres - centre) > half + size).any(axis=1)
            if size[0] > size[1]:
                free &= (np.abs(leaders - centre) > size).any(axis=2).all(axis=0)
        if not free.any():
            continue
        hidden = (np.abs(centres[:, None] - others) < half + 4).all(axis=2).sum(axis=1)
        best = np.where(free, hidden + gaps / 20, np.inf).argmin()
        taken += [(centres[best], half), *((point, np.zeros(2)) for point in leaders[:, best])]
        end = axes.transData.inverted().transform(ends[best] / scale)
        for colour, width in (("white", 1.1), (INK, 0.45)):
            axes.add_line(Line2D([x, end[0]], [y, end[1]], color=colour, linewidth=width, zorder=2.5))
        axes.text(
            end[0],
            end[1],
            text,
            size=_FONT,
            color=INK,
            ha=("center", "left", "right")[int(sides[best, 0])],
            va=("center", "bottom", "top")[int(sides[best, 1])],
            bbox={"boxstyle": "round,pad=0.15", "fc": "white", "ec": "none", "alpha": 0.85},
            zorder=5,
        )
