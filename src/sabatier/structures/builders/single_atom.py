"""One metal atom on a support."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from ase import Atom, Atoms
from ase.data import atomic_numbers
from numpy.typing import NDArray

from sabatier.core.errors import InputError
from sabatier.structures.bonds import IS_METAL, Pairs, neighbours
from sabatier.structures.builders.given import GivenSlab, turned_over
from sabatier.structures.builders.metals import ion_moment, metal_names
from sabatier.structures.builders.sites import UP, Site
from sabatier.structures.builders.slab import VACUUM, Catalyst, Family, slab_of
from sabatier.structures.builders.supports import Support
from sabatier.structures.geometry import Floats

BOND = 0.88  # times the covalent radii; puts Fe to Pt in the plane of an N4 site, and Sc and Y above it
# A lone pair or a full shell keeps these above the plane, though their covalent radii would fit in it.
_PERCHED = dict.fromkeys(("Cd", "Hg", "In", "Tl", "Ge", "Sn", "Pb", "Sb", "Bi"), 1.05)
LIFT = 0.1  # Å; a flat start has no force out of its plane, and could not leave it
_REACH = 4.5  # Å
_RIM = 0.3  # Å; the atoms that hold the metal are at most this much farther than the nearest
_DANGLING = 0.5  # μB on each of them, since a broken bond may leave an electron unpaired


def single_atoms(
    metals: Sequence[str], supports: Sequence[Support | GivenSlab], vacuum: float = VACUUM
) -> Family:
    """Return each metal on each support. In a user's support, a marker atom shows where it goes."""
    metals = metal_names(metals)
    if not supports:
        raise InputError("There are no supports. Give some, as in --supports n-graphene.")
    pairs = product(supports, metals)
    return Family(
        len(supports) * len(metals), (_catalyst(metal, support, vacuum) for support, metal in pairs)
    )


def emptied(support: Support | GivenSlab, vacuum: float = VACUUM) -> Atoms:
    """Return a support without its metal. The atoms that held it start off the plane and with a moment."""
    if isinstance(support, Support):
        sheet, place = support.atoms, support.centre
        fixed, moments = _farthest(sheet, place), np.zeros(len(sheet))
    else:
        sheet, marker, fixed, moments = _without_marker(support)
        place = marker.position
    near = _around("X", sheet, place)
    rim = np.isin(np.arange(len(sheet)), near.second[near.lengths < near.lengths.min(initial=_REACH) + _RIM])
    return slab_of(
        sheet.numbers,
        sheet.positions + np.outer(rim & ~fixed, LIFT * UP),
        sheet.cell.array[:2],
        vacuum=vacuum,
        fixed=fixed,
        moments=np.where(rim & (moments == 0), _DANGLING, moments),
    )


def _catalyst(metal: str, support: Support | GivenSlab, vacuum: float) -> Catalyst:
    if isinstance(support, Support):
        sheet = support.atoms
        place = _raised(metal, sheet, _in_ring(metal, sheet, support.centre), LIFT)
        fixed, moments = _farthest(sheet, place), np.zeros(len(sheet))
    else:
        sheet, marker, fixed, moments = _without_marker(support)
        place = marker.position if marker.symbol == metal else _raised(metal, sheet, marker.position, 0)
    # An odd electron count needs a moment even where the ion has no d electrons to give one.
    moment = ion_moment(metal, 2) or float(atomic_numbers[metal] % 2)
    slab = slab_of(
        np.append(sheet.numbers, atomic_numbers[metal]),
        np.vstack([sheet.positions, place]),
        sheet.cell.array[:2],
        vacuum=vacuum,
        fixed=np.append(fixed, False),
        moments=np.append(moments, moment),
    )
    metadata = {"metal": metal, "support": support.name}
    return Catalyst(f"{metal}@{support.name}", slab, [Site.on_top(len(sheet))], metadata)


def _farthest(sheet: Atoms, place: Floats) -> NDArray[np.bool_]:
    """Mark the one atom to fix, which stops a sheet from drifting and leaves it free to buckle."""
    return np.asarray(np.arange(len(sheet)) == np.linalg.norm(sheet.positions - place, axis=1).argmax())


def _without_marker(support: GivenSlab) -> tuple[Atoms, Atom, NDArray[np.bool_], Floats]:
    """Split a user's support, marked side up, into sheet and marker, with the sheet's mask and moments."""
    marker = _marker(support)
    heights = support.atoms.positions[:, 2]
    hangs = heights[marker] < heights.mean() - LIFT and not support.fixed.any()
    atoms = turned_over(support.atoms) if hangs else support.atoms
    rest = np.arange(len(atoms)) != marker
    return atoms[rest], atoms[marker], support.fixed[rest], support.moments[rest]


def _around(metal: str, sheet: Atoms, place: Floats) -> Pairs:
    pairs = neighbours(sheet + Atoms(metal, [place]), _REACH, np.array([len(sheet)]))
    pairs = pairs.where(pairs.second < len(sheet))
    return pairs.where(np.lexsort((pairs.second, pairs.lengths.round(3))))


def _in_ring(metal: str, sheet: Atoms, centre: Floats) -> Floats:
    """Return the middle of a ring, or a place beside two of its atoms if the metal cannot reach across."""
    near = _around(metal, sheet, centre)
    ring = near.where(near.lengths < near.lengths[0] + 0.05)
    if ring.stretch[0] <= 1:
        return centre
    first = ring.vectors[0]
    apart = np.linalg.norm(ring.vectors[1:] - first, axis=1).round(3)
    middle = (first + ring.vectors[1 + apart.argmin()]) / 2
    inset = np.sqrt(ring.contact[0] ** 2 - (apart.min() / 2) ** 2)
    return np.asarray(centre + middle * (1 - inset / np.linalg.norm(middle)))


def _raised(metal: str, sheet: Atoms, place: Floats, least: float) -> Floats:
    """Lift a metal by `least` Å, or by as much more as leaves no bond too short."""
    near = _around(metal, sheet, place)
    room = (_PERCHED.get(metal, BOND) * near.contact) ** 2 - (near.vectors[:, :2] ** 2).sum(axis=1)
    return np.asarray(place + UP * (near.vectors[room > 0, 2] + np.sqrt(room[room > 0])).max(initial=least))


def _marker(support: GivenSlab) -> int:
    numbers = support.atoms.numbers
    lone = IS_METAL[numbers] & (np.bincount(numbers)[numbers] == 1)
    marked = np.flatnonzero(numbers == 0 if (numbers == 0).any() else lone)
    if len(marked) != 1:
        raise InputError(
            f"{support.source} has {len(marked)} atoms that could mark the metal's place. "
            "Put one atom there: X, or the only metal that occurs just once."
        )
    return int(marked[0])
