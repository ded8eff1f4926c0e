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
_NAME_SIZE = 0.04  # as a share of a panel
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
            _draw(axes, points, names[0])
        axes.axhline(0, color="0.7", linewidth=0.6, zorder=0)
        if len(parts) == 2:
            axes.axvline(0, color="0.7", linewidth=0.6, zorder=0)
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
    places = points[["x", "y"]].to_numpy(float)
    size, taken = np.ptp(places, axis=0) * _NAME_SIZE if len(places) else np.ones(2), list(places)
    for symbol, place in zip(points.index, places, strict=True):
        # A name goes to the right of its marker or, if that is more crowded, to the left.
        spots = {side: place + size * (side, 0) for side in (1, -1)}
        crowds = {
            side: (np.abs(spot - taken) < 0.99 * size).all(axis=1).sum() for side, spot in spots.items()
        }
        side = min(crowds, key=crowds.__getitem__)
        taken.append(spots[side])
        align: Style = {"ha": "left" if side == 1 else "right", "va": "center", "fontsize": 6.5}
        axes.annotate(symbol, tuple(place), xytext=(3 * side, 0), textcoords="offset points", **align)
