"""A figure that is laid out in inches. Automatic layout would draw everything twice."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm, Colormap, ListedColormap
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from sabatier.report.plot import SINGLE_COLUMN, PaperFigure, Plot, Spot
from sabatier.report.typography import typeset
from sabatier.screening.mechanism import Floats

BLUE, ORANGE, INK, GREY = "#0072B2", "#D55E00", "#1c2530", "#8a939e"
POTENTIAL = "Limiting potential (V vs RHE)"
SELECTIVITY = "Selectivity margin (V)"
# The room that ticks and an axis label take, and the height of a row of a legend, in inches.
LEFT, BOTTOM, LEGEND_ROW = 0.55, 0.42, 0.145
_ROUND_STEPS = [1, 2, 5, 10]
_LUMINANCE = np.array([0.299, 0.587, 0.114, 0])

Span = tuple[float, float]
# Keyword arguments that several calls to matplotlib share.
Style = dict[str, Any]


class Canvas:
    """A figure, and the places in it where catalysts are drawn."""

    def __init__(self, width: float, height: float) -> None:
        self.figure = PaperFigure(figsize=(width, height))
        self.spots: list[Spot] = []

    def place(self, left: float, bottom: float, width: float, height: float) -> Axes:
        across, up = self.figure.get_size_inches()
        return self.figure.add_axes((left / across, bottom / up, width / across, height / up))

    def axes(self, box: tuple[float, float, float, float], xlabel: str, ylabel: str, ticks: int = 6) -> Axes:
        """Add labelled axes in a box of left, bottom, width and height."""
        axes = self.place(*box)
        axes.set(xlabel=xlabel, ylabel=ylabel)
        # Fixed places spare matplotlib from measuring every tick label, again and again.
        axes.set_title("", y=1)
        axes.xaxis.set_label_coords(0.5, -0.23 / box[3])
        axes.yaxis.set_label_coords(-0.37 / box[2], 0.5)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(ticks, steps=_ROUND_STEPS))
        axes.tick_params(length=2.5, pad=2)
        return axes

    def colour_bar(self, beside: Axes, colours: ScalarMappable, title: str, extend: str = "neither") -> None:
        box = beside.get_position().transformed(self.figure.transFigure - self.figure.dpi_scale_trans)
        axes = self.place(box.x1 + 0.07, box.y0, 0.09, box.height)
        axes.set_title("", y=1)
        ticks = MaxNLocator(max(3, round(2.5 * box.height)), steps=_ROUND_STEPS)
        self.figure.colorbar(colours, axes, ticks=ticks, extend=extend, extendfrac=0.03).minorticks_off()
        axes.tick_params(length=2, pad=1.5)
        axes.set_ylabel(title, size=7 if box.height > 1.7 else 6)
        widest = max(len(f"{tick:g}") for tick in ticks.tick_values(*colours.get_clim()))
        axes.yaxis.set_label_coords((0.21 + 0.06 * widest) / 0.09, 0.5)

    def legend(self, handles: Sequence[Artist], columns: int = 4) -> None:
        """Put a legend along the top edge."""
        if handles:
            spacing = {"handletextpad": 0.4, "columnspacing": 1.1, "handlelength": 1.3, "labelspacing": 0.4}
            self.figure.legend(
                handles=handles, loc="upper center", ncols=columns, borderaxespad=0.1, **spacing
            )

    def remember(self, axes: Axes, rows: Iterable[int], x: ArrayLike, y: ArrayLike) -> None:
        """Note where catalysts are, once the limits of `axes` are final."""
        places = (axes.transData - self.figure.transFigure).transform(np.column_stack([x, y]))
        self.spots += [
            (int(row), round(across, 4), round(1 - up, 4))
            for row, (across, up) in zip(rows, places.tolist(), strict=True)
        ]

    def plot(self, name: str, numbers: pd.DataFrame, *sentences: str) -> Plot:
        return Plot(name, self.figure, numbers, " ".join(filter(None, sentences)), tuple(self.spots))


def one_panel(
    xlabel: str, ylabel: str, *, legend_rows: int = 1, bar: bool = False, right: float = 0.12
) -> tuple[Canvas, Axes]:
    """Return a figure one column wide, with room for a legend above and perhaps a colour bar."""
    height = 2.35
    canvas = Canvas(SINGLE_COLUMN, BOTTOM + height + 0.09 + legend_rows * LEGEND_ROW)
    width = SINGLE_COLUMN - LEFT - (0.7 if bar else right)
    return canvas, canvas.axes((LEFT, BOTTOM, width, height), xlabel, ylabel)


def span(*values: ArrayLike, margin: float = 0.06, least: float = 0.4) -> Span:
    """Return axis limits that hold all known values, and are at least `least` apart."""
    known = np.concatenate([np.ravel(part) for part in values]).astype(float)
    low, high = np.nanmin(known), np.nanmax(known)
    reach = max((high - low) * (0.5 + margin), least / 2)
    return float((low + high) / 2 - reach), float((low + high) / 2 + reach)


def bands(limits: Span, count: int = 14) -> Floats:
    """Divide a range at round numbers."""
    return np.asarray(MaxNLocator(count, steps=[1, 2, 2.5, 5, 10]).tick_values(*limits)).round(9)


def banded(colours: Colormap, edges: Floats) -> ScalarMappable:
    """Give each band one colour, which keeps a colour bar a vector drawing."""
    return ScalarMappable(BoundaryNorm(edges, colours.N, clip=True), colours)


def inks_on(colours: Floats) -> list[str]:
    """Return, for each RGBA colour, one that stands out against it."""
    return [INK if brightness > 0.5 else "white" for brightness in colours @ _LUMINANCE]


def activity_colours(sign: int) -> Colormap:
    """The best limiting potential is the darkest, whichever way the reaction runs."""
    return ListedColormap(colormaps["YlGnBu"](np.linspace(0.04, 0.88, 256)[::-sign]))


def energy_label(species: str, kind: str = "free") -> str:
    symbol = {"electronic": "ΔE", "binding": "Binding ΔG"}.get(kind, "ΔG")
    return f"{symbol}({typeset(species)}) (eV)"
