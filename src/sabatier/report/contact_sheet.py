"""Many structures on one page, each from above and from the side."""

import textwrap
from collections.abc import Sequence
from math import ceil

import numpy as np
from ase import Atoms
from ase.data import covalent_radii
from ase.data.colors import jmol_colors
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sabatier.report.plot import PaperFigure, journal_style
from sabatier.structures.bonds import IS_METAL
from sabatier.structures.geometry import Floats, lattice_of, wrap

COLUMNS = 6
_TILE = 2.0  # inches wide
_TALL = 1.75  # a tile's height, in widths
_ABOVE, _BESIDE = 0.58, 1.36  # how far down the tile each view is centred
_NAMED = 16  # atoms of a tile
_LINE = 30  # characters of a title


def contact_sheet(structures: Sequence[Atoms], titles: Sequence[str]) -> Figure:
    """Draw a tile for each structure. Adsorbates have a bold rim, fixed atoms a dotted one."""
    columns = min(COLUMNS, len(structures))
    rows = ceil(len(structures) / columns)
    with journal_style():
        height = rows * _TALL * _TILE + 0.4
        figure = PaperFigure(figsize=(max(columns, 2) * _TILE, height))
        axes = figure.add_axes((0, 0.4 / height, 1, 1 - 0.4 / height))
        axes.set(xlim=(0, columns), ylim=(-rows * _TALL, 0), aspect="equal")
        axes.set_axis_off()
        for index, (atoms, title) in enumerate(zip(structures, titles, strict=True)):
            x, y = index % columns + 0.5, -(index // columns) * _TALL
            lines = textwrap.wrap(title.replace("_", " "), _LINE, break_on_hyphens=False)
            axes.text(x, y - 0.04, "\n".join(lines[:2]), ha="center", va="top", size=7)
            _draw(axes, atoms, x, y)
        elements = sorted({(atom.number, atom.symbol) for atoms in structures for atom in atoms})
        dots = [
            Line2D([], [], ls="", marker="o", mfc=jmol_colors[number], mec="k", mew=0.4, label=symbol)
            for number, symbol in elements
        ]
        figure.legend(handles=dots, loc="lower center", ncols=3 * max(columns, 2), handletextpad=0)
    return figure


def _draw(axes: Axes, atoms: Atoms, x: float, y: float) -> None:
    positions = _around_site(atoms)
    # True sizes would hide the O of an oxide behind its metals.
    radii = 0.75 * covalent_radii[atoms.numbers] ** 0.7
    fixed = np.zeros(len(atoms), dtype=bool)
    for constraint in atoms.constraints:
        fixed[constraint.index] = True
    on_surface = atoms.get_tags() == 0
    depth = (positions[on_surface, 2].max() - positions[:, 2]).clip(0, 5)[:, None] / 7
    colours = jmol_colors[atoms.numbers] * (1 - depth * atoms.pbc.any()) + depth * atoms.pbc.any()
    spans = np.ptp(positions, axis=0) + 2 * radii.max()
    scale = min(0.9 / spans[0], 0.78 / spans[1], 0.7 / spans[2], 0.12)
    middle = (positions.min(axis=0) + positions.max(axis=0)) / 2
    for plane, towards, level in (([0, 1], positions[:, 2], _ABOVE), ([0, 2], -positions[:, 1], _BESIDE)):
        order = towards.argsort(kind="stable")
        sizes = 2 * scale * radii[order]
        circles = EllipseCollection(
            sizes,
            sizes,
            np.zeros(len(atoms)),
            units="xy",
            offsets=scale * (positions - middle)[order][:, plane] + (x, y - level),
            offset_transform=axes.transData,
            facecolors=colours[order],
            edgecolors="0.15",
            linewidths=np.where(on_surface, 0.5, 1.1)[order],
            linestyles=[":" if is_fixed else "-" for is_fixed in fixed[order]],
        )
        axes.add_collection(circles, autolim=False)
    # The usual colours of many metals are hard to tell apart, so those on top carry their symbols.
    for atom in np.flatnonzero(IS_METAL[atoms.numbers] & (depth[:, 0] < 0.05))[:_NAMED]:
        if not (np.linalg.norm(positions[~on_surface, :2] - positions[atom, :2], axis=1) < 1).any():
            place = scale * (positions[atom] - middle)[:2] + (x, y - _ABOVE)
            axes.text(place[0], place[1], atoms.symbols[atom], ha="center", va="center", size=5)


def _around_site(atoms: Atoms) -> Floats:
    """Return positions with the surface wrapped around the adsorbate, so that its site is whole."""
    added = atoms.get_tags() != 0
    if not atoms.pbc.any():
        return np.asarray(atoms.positions)
    centre = atoms.positions[added][0] if added.any() else atoms.cell.array.sum(axis=0) / 2
    positions = atoms.positions - centre
    # The nudge sends all atoms that lie on the boundary to the same side.
    return np.where(added[:, None], positions, wrap(positions + 1e-3, lattice_of(atoms)))
