"""Which descriptors move together: their correlation matrix, and the network of the pairs beyond chance."""

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D

from sabatier.core.words import counted
from sabatier.report.catalysts import Catalysts
from sabatier.report.figures.canvas import BLUE, INK, ORANGE, Canvas
from sabatier.report.figures.correlation import correlation_plot
from sabatier.report.plot import SINGLE_COLUMN, Plot, journal_style
from sabatier.report.typography import label
from sabatier.screening.oxygen import evolves_oxygen
from sabatier.screening.site_descriptors import (
    FEWEST_ROWS,
    SIGNIFICANCE,
    correlated_pairs,
    known_descriptors,
    title_of,
)

_FEWEST_NODES, _MOST_NODES = 3, 16
_RADIUS, _HEIGHT = 0.85, 2.6  # inches


def network_plots(catalysts: Catalysts) -> list[Plot]:
    """Take the columns that are named as site descriptors or, if those are too few, all numeric ones."""
    analysis = catalysts.analysis
    if not (evolves_oxygen(analysis.mechanism) or analysis.activity_over):
        return []
    table = catalysts.numbers.loc[:, catalysts.numbers.count() >= FEWEST_ROWS]
    wanted = dict.fromkeys([*known_descriptors(table.columns), *analysis.activity_over])
    named = [name for name in wanted if name in table]
    chosen = named if len(named) >= _FEWEST_NODES else list(table.columns)
    if len(chosen) < _FEWEST_NODES:
        return []
    # By their order, since a choice by their correlations would spoil the correction.
    note = f"The first {_MOST_NODES} of {len(chosen):,} columns are shown." * (len(chosen) > _MOST_NODES)
    table = table[chosen[:_MOST_NODES]]
    title = f"Pearson's r between the descriptors. It covers {counted(len(table), 'ranked catalyst')}."
    matrix = correlation_plot("descriptors", table.corr(min_periods=FEWEST_ROWS), title, note)
    return [matrix, network_plot(table, note)]


@journal_style()
def network_plot(table: pd.DataFrame, note: str = "") -> Plot:
    """Draw the columns on a circle, and join the pairs whose corrected p is significant."""
    pairs, canvas = correlated_pairs(table), Canvas(SINGLE_COLUMN, _HEIGHT)
    links = pairs[pairs["linked"]]
    axes = canvas.place(0, 0, SINGLE_COLUMN, _HEIGHT)
    axes.set(xlim=(-SINGLE_COLUMN / 2, SINGLE_COLUMN / 2), ylim=(-_HEIGHT / 2 + 0.1, _HEIGHT / 2 + 0.1))
    axes.set_axis_off()
    # Even steps in height, down one side and up the other, keep the names apart.
    rows = -(-table.shape[1] // 2)
    heights = np.linspace(1, -1, 2 * rows + 1)[1::2]
    y = np.concatenate([heights, heights[::-1]])[: table.shape[1]]
    x = np.sqrt(1 - y**2) * np.where(np.arange(len(y)) < rows, 1, -1)
    places = pd.DataFrame({"x": 0.8 * _RADIUS * x, "y": 1.25 * _RADIUS * y}, table.columns)
    for first, second, r in links[["first", "second", "r"]].itertuples(index=False):
        arc = _arc(places.loc[[first, second]].to_numpy())
        axes.plot(*arc, color=BLUE if r > 0 else ORANGE, ls="-" if r > 0 else "--", lw=2 * abs(r), alpha=0.8)
    axes.plot(*places.to_numpy().T, "o", ms=6, mfc="white", mec=INK, mew=0.8)
    for name, across, up in places.itertuples():
        side = "left" if across > 0 else "right"
        axes.text(
            across + np.sign(across) * 0.08, up, label(title_of(name), 20), size=6, ha=side, va="center"
        )
    keys = (("r > 0", BLUE, "-"), ("r < 0", ORANGE, "--"))
    canvas.legend([Line2D([], [], label=text, color=colour, ls=dashes) for text, colour, dashes in keys])
    degrees = pd.concat([links["first"], links["second"]]).value_counts().reindex(table.columns, fill_value=0)
    return canvas.plot(
        "correlation-network",
        pairs,
        "The descriptors that move together.",
        f"A line joins two whose p stays below {SIGNIFICANCE} after Bonferroni's correction for "
        f"{counted(pairs['p'].count(), 'pair')}, and its width shows the size of r. The median number of "
        f"links is {degrees.median():g}. The test takes the catalysts to be independent, so near copies of "
        "one material make too many links.",
        note,
    )


def _arc(ends: np.ndarray) -> np.ndarray:
    """Bend a link towards the middle, so that it keeps clear of the nodes between its ends."""
    along = np.linspace(0, 1, 17)[:, None]
    straight = ends[0] + along * (ends[1] - ends[0])
    return np.asarray(straight - 0.8 * along * (1 - along) * ends.mean(axis=0)).T
