"""The learned features of many rows: as maps, and against the band centre."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable

from sabatier.core.words import counted
from sabatier.learning.examples import Floats
from sabatier.learning.explanations.feature_map import FeatureMap
from sabatier.learning.explanations.result import Evidence
from sabatier.report.explanation.words import orbital_name
from sabatier.report.figures.canvas import BLUE, BOTTOM, LEFT, ORANGE, Canvas, banded, bands, span
from sabatier.report.plot import DOUBLE_COLUMN, Plot, journal_style
from sabatier.report.typography import number, percent, printable

_HEIGHT = 2.2


@journal_style()
def feature_maps_plot(found: Evidence, features: FeatureMap) -> Plot:
    table, labels = features.table, _labels(found, features)
    column = "band_center" if table["band_center"].count() else "value"
    colours = banded(colormaps["viridis"], bands(span(table[column], margin=0, least=0.1)))
    canvas, width = Canvas(DOUBLE_COLUMN, BOTTOM + _HEIGHT + 0.1), (DOUBLE_COLUMN - 0.75) / 2 - LEFT
    for place, (x, y) in enumerate([("pc1", "pc2"), ("tsne1", "tsne2")]):
        axes = canvas.axes((LEFT + place * (width + LEFT), BOTTOM, width, _HEIGHT), labels[x], labels[y])
        _scatter(axes, table, x, y, colours, column)
    canvas.colour_bar(axes, colours, labels[column])
    return canvas.plot(
        "feature-maps",
        table,
        f"The learned features of {counted(len(table), 'row')}{_of(found, features)}, by PCA and by t-SNE.",
        "The features of all members are joined, and the explained row is ringed.",
        "In t-SNE, only nearness has a meaning.",
        "Rows without such a band are grey." if table[column].isna().any() else "",
    )


@journal_style()
def feature_lines_plot(found: Evidence, features: FeatureMap) -> Plot:
    table, labels = features.table, _labels(found, features)
    pairs = [("band_center", "value"), ("pc1", "value"), ("band_center", "pc1")]
    canvas, width = Canvas(DOUBLE_COLUMN, BOTTOM + 1.8 + 0.22), (DOUBLE_COLUMN - 0.08) / 3 - LEFT
    for place, (x, y) in enumerate(pairs):
        axes = canvas.axes((LEFT + place * (width + LEFT), BOTTOM, width, 1.8), labels[x], labels[y], 5)
        _scatter(axes, table, x, y)
        axes.set_title(f"R² = {number(features.r2(x, y))}", pad=3, y=1)
    return canvas.plot(
        "feature-lines",
        table[["id", "group", "explained", "value", "band_center", "pc1"]],
        "The band centre beside the first learned component.",
        "R² is that of a straight line. The model may have been trained on these rows, so it is no measure "
        "of its error.",
    )


def _scatter(
    axes: Axes, table: pd.DataFrame, x: str, y: str, colours: ScalarMappable | None = None, by: str = ""
) -> None:
    fills: str | Floats = BLUE
    if colours is not None:
        fills = np.where(
            table[[by]].isna(), [0.7, 0.7, 0.7, 1], colours.to_rgba(table[by].fillna(0).to_numpy())
        )
    axes.scatter(table[x], table[y], s=5 if len(table) > 300 else 12, c=fills, alpha=0.85, linewidths=0)
    own = table[table["explained"]]
    axes.plot(own[x], own[y], "o", ms=8, mfc="none", mec=ORANGE, mew=1.3)


def _labels(found: Evidence, features: FeatureMap) -> dict[str, str]:
    origin, band = "Computed" if features.is_computed else "Predicted", orbital_name(features.band or "")
    return {
        "value": f"{origin} {printable(found.target, 16)}{' (eV)' if found.is_adsorption else ''}",
        "band_center": f"{band}-band centre (eV)" if len(band) == 1 else f"Centre of {band} (eV)",
        "pc1": f"Component 1 ({percent(features.variance[0])})",
        "pc2": f"Component 2 ({percent(features.variance[1])})",
        "tsne1": "t-SNE 1",
        "tsne2": "t-SNE 2",
    }


def _of(found: Evidence, features: FeatureMap) -> str:
    sites = f" on sites of {counted(features.site_atoms, 'atom')}" if features.site_atoms else ""
    return (f" with *{found.row['adsorbate']}" if found.row["adsorbate"] else "") + sites
