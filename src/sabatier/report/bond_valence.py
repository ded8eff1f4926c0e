"""The bond-valence map: which neighbour moves an atom's property which way."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from ase.data import atomic_numbers, covalent_radii
from matplotlib.axes import Axes

from sabatier.chemistry.elements import element_descriptors
from sabatier.learning.learner import State
from sabatier.learning.models.bond_valence import bond_table
from sabatier.report.figures.canvas import Style
from sabatier.report.plot import DOUBLE_COLUMN, PaperFigure, Plot, journal_style
from sabatier.report.typography import printable

MOST_NEIGHBOURS = 30
_LOOSEST = 1.0  # Å beyond the covalent radii
_NAME_SIZE, _NAME_POINTS = (
    np.array([0.045, 0.038]),
    np.array([9, 6.5]),
)  # as a share of a panel, and in points
_SPOTS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)])
_SIGNS = {1: ("^", "#b2182b", "raises"), -1: ("v", "#2166ac", "lowers")}


def bond_valence_plot(states: Sequence[State], targets: Sequence[str], element: str | None = None) -> Plot:
    """Draw the neighbours of oxygen or, without it, of the element with the most bonds.

    Where the element has two targets, each is an axis, as in figure 5d of Lunger et al.
    (arXiv:2305.19930). The numbers beside the figure hold every pair.
    """
    table = bond_table(states, targets)
    bonds = table.groupby("element")["bonds"].sum()
    element = element or ("O" if "O" in bonds else str(bonds.idxmax()) if len(bonds) else "any atom")
    around = table[table["element"] == element]
    # A pair that is far from touching, such as O and O in an oxide, has an R0 of no meaning.
    radii = sum(
        covalent_radii[[atomic_numbers[name] for name in around[end]]] for end in ("element", "neighbour")
    )
    if (is_bond := around["length"] < radii + _LOOSEST).any():
        around = around[is_bond]
    shown = list(dict.fromkeys(around["target"]))[:2] or [targets[0]]
    parts = [around[around["target"] == target].set_index("neighbour") for target in shown]
    common = parts[0].index.intersection(parts[-1].index)
    common = parts[0].loc[common, "bonds"].nlargest(MOST_NEIGHBOURS).index
    names = [printable(target, 24) for target in shown]
    with journal_style():
        figure = PaperFigure(figsize=(DOUBLE_COLUMN, 3.3), layout="constrained")
        labels = {"r0": "R0 for {} (Å)", "effect": "Change of {} by one bond"}
        for axes, (column, label) in zip(figure.subplots(1, 2), labels.items(), strict=True):
            points = parts[0].loc[common].assign(y=parts[0][column])
            if len(parts) == 2:
                points["x"] = parts[1][column]
                axes.set_xlabel(label.format(names[1]))
            else:
                points["x"] = element_descriptors("column")[[atomic_numbers[name] for name in common], 0]
                axes.set(xlabel="Group of the neighbour", xticks=range(1, 19, 2))
            axes.set_ylabel(label.format(names[0]))
            if column == "effect":
                for zero in (axes.axhline, axes.axvline)[: len(parts)]:
                    zero(0, color="0.7", linewidth=0.6, zorder=0)
            _draw(axes, points, names[0])
        title = f"Neighbours of {element}"
        figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2, title=title)
    caption = (
        f"The {len(common)} commonest ligands of {element}. Left: the fitted R0, which grows with a "
        "bond's strength and the neighbour's size. Right: what one bond of its usual length adds."
    )
    return Plot("bond-valence", figure, table, caption)


def _draw(axes: Axes, points: pd.DataFrame, target: str) -> None:
    for sign, (marker, colour, verb) in _SIGNS.items():
        part = points[points["sign"] == sign]
        axes.plot(part["x"], part["y"], marker, color=colour, markersize=4, label=f"{verb} {target}")
    axes.margins(0.08)
    limits = np.array([axes.get_xlim(), axes.get_ylim()])
    places = points[["x", "y"]].to_numpy(float)
    centres = places / np.ptp(limits, axis=1) / _NAME_SIZE  # in the size of a name
    taken = list(centres)
    for symbol, place, centre in zip(points.index, places, centres, strict=True):
        # A name takes the first spot beside its marker that overlaps the least.
        overlaps = (1 - np.abs((centre + _SPOTS)[:, None] - taken)).clip(0).prod(axis=2).sum(axis=1)
        spot = _SPOTS[overlaps.round(2).argmin()]
        taken.append(centre + spot)
        align: Style = {"ha": "center", "va": "center", "fontsize": 6.5}
        axes.annotate(
            symbol, tuple(place), xytext=tuple(spot * _NAME_POINTS), textcoords="offset points", **align
        )
