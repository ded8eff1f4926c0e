"""Bars for a model's features, and for the atoms near an adsorbate or a site."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from sabatier.learning.explanations.neighbours import REMOVED
from sabatier.learning.explanations.result import Evidence
from sabatier.report.explanation.curves import change_label
from sabatier.report.explanation.words import definition
from sabatier.report.figures.canvas import BLUE, BOTTOM, GREY, INK, LEGEND_ROW, Canvas, Style
from sabatier.report.plot import SINGLE_COLUMN, Plot, journal_style
from sabatier.report.typography import printable

MOST_FEATURES = 15
_WHISKERS: Style = {"error_kw": {"elinewidth": 0.6, "ecolor": INK}, "linewidth": 0.7}
_SPREAD = "Whiskers are ± one standard deviation of the members."


@journal_style()
def importances_plot(found: Evidence) -> Plot:
    table, count = found.importances.head(MOST_FEATURES), len(found.importances)
    names = [printable(name, 30) for name in table["feature"]]
    canvas, axes = _frame(names, 0.16, "Share of the importance", 0)
    spread = table["spread"].fillna(0)
    axes.barh(range(len(table)), table["importance"], 0.7, xerr=spread, color=BLUE, **_WHISKERS)
    axes.set_xlim(0)
    return canvas.plot(
        "importances",
        found.importances,
        f"The model's most important features{f', of {count:,} in use' if count > len(table) else ''}.",
        "They describe the model as a whole, and not this row. Features that say the same share the credit.",
        _SPREAD if found.probe.members > 1 else "",
    )


@journal_style()
def atoms_plot(found: Evidence) -> Plot:
    table, atoms = found.atoms, found.atoms.drop_duplicates("atom")
    names = [f"{row.element}{row.atom}, {row.distance:.2f} Å" for row in atoms.itertuples()]
    bars, kinds = len(table) // len(atoms), list(table["becomes"].unique())
    canvas, axes = _frame(names, 0.1 + 0.06 * bars, change_label(found), 1 + len(kinds) // 4)
    place = table.groupby("atom", sort=False)
    heights = place.ngroup() + (place.cumcount() - (place["atom"].transform("size") - 1) / 2) * 0.8 / bars
    colours = [f"C{kinds.index(kind)}" for kind in table["becomes"]]
    fills, spread = np.where(table["in_domain"], colours, "white").tolist(), table["spread"].fillna(0)
    axes.barh(heights, table["change"], 0.7 / bars, xerr=spread, color=fills, edgecolor=colours, **_WHISKERS)
    axes.axvline(0, color=GREY, linewidth=0.6)
    texts = [kind if kind == REMOVED else f"becomes {kind}" for kind in kinds]
    canvas.legend([Patch(color=f"C{index}", label=text) for index, text in enumerate(texts)], columns=3)
    return canvas.plot(
        "atoms",
        table,
        "The effect of each near atom.",
        "It is removed, or turned into another element, along with its periodic images; no atom moves.",
        definition(found, spread=False),
        "A hollow bar is outside the model's domain.",
        _SPREAD if found.probe.members > 1 else "",
    )


def _frame(names: list[str], row: float, label: str, legend_rows: int) -> tuple[Canvas, Axes]:
    left, height = 0.15 + 0.058 * max(map(len, names)), row * (len(names) + 0.4)
    canvas = Canvas(SINGLE_COLUMN, BOTTOM + height + 0.08 + legend_rows * LEGEND_ROW)
    axes = canvas.axes((left, BOTTOM, SINGLE_COLUMN - left - 0.15, height), label, "", ticks=5)
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.3, -0.7)
    return canvas, axes
