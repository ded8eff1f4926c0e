"""How far an occlusion curve agrees with the COHP of the adsorbate's bonds."""

from dataclasses import dataclass, field

import numpy as np
from ase import Atoms

from sabatier.core.errors import InputError, listing
from sabatier.electronic import Bond, Cohp
from sabatier.electronic.curves import integral_below
from sabatier.learning.examples import Floats
from sabatier.learning.explanations.response import Response, spread_of
from sabatier.structures.adsorbate import ADSORBATE_ELEMENTS
from sabatier.structures.covered import ADSORBATE_TAG

# Masks over fewer states than this share of the most would only add points at the origin.
_FAINT = 0.02
_FEWEST_MASKS = 5


@dataclass(frozen=True)
class Agreement:
    """Pearson's r with the −COHP under each mask.

    Attributes:
        correlation: Of Δ. It is positive if masking bonding states weakens the predicted binding.
        spread: Of that, between members.
        size_correlation: Of the two magnitudes, which asks only whether the same energies matter.
        dos_correlation: What the DOS under each mask reaches in place of Δ, with no model.
        dos_size_correlation: The same for the magnitudes.
    """

    correlation: float
    spread: float
    size_correlation: float
    dos_correlation: float
    dos_size_correlation: float


@dataclass(frozen=True, eq=False)
class Bonding:
    """The −COHP of some bonds, summed over them and over spin. `averaged` is NaN at a mask not compared."""

    bonds: tuple[Bond, ...]
    energies: Floats = field(repr=False)
    minus_cohp: Floats = field(repr=False)
    averaged: Floats = field(repr=False)
    agreement: Agreement


def adsorbate_bonds(cohp: Cohp, atoms: Atoms | None, elements: set[str], source: str) -> list[int]:
    """Return the bonds between adsorbate and catalyst: by the structure's tags, or else by `elements`."""
    if cohp.populations is None:
        raise InputError(f"{source} lists bonds but has no curves. Give --cohp a COHPCAR.lobster.")
    if atoms is None or ADSORBATE_TAG not in atoms.get_tags():
        elements = elements or set(ADSORBATE_ELEMENTS)
        sides = [[element in elements for element in bond.elements] for bond in cohp.bonds]
    else:
        for bond in cohp.bonds:
            if max(bond.sites) >= len(atoms) or tuple(atoms.symbols[list(bond.sites)]) != bond.elements:
                raise InputError(
                    f"{source}: the bond {bond.label} is not in this row's structure. "
                    "Give --cohp the LOBSTER output of the same structure, with the adsorbate on it."
                )
        sides = [list(atoms.get_tags()[list(bond.sites)] == ADSORBATE_TAG) for bond in cohp.bonds]
    chosen = [row for row, (first, second) in enumerate(sides) if first != second]
    if not chosen:
        raise InputError(
            f"{source} has no bond between the adsorbate and the catalyst, only "
            f"{listing(bond.label for bond in cohp.bonds)}. Run LOBSTER on those bonds."
        )
    return chosen


def compare(occlusion: Response, width: float, cohp: Cohp, bonds: list[int], source: str) -> Bonding:
    """Compare the masks that lie within the COHP's energies and cover some states."""
    assert cohp.energies is not None
    assert cohp.populations is not None
    energies, curve = cohp.energies, -cohp.populations[bonds].sum(axis=(0, 1))
    lows, highs = occlusion.amounts - width / 2, occlusion.amounts + width / 2
    states = np.asarray(occlusion.details["states"], dtype=float)
    used = (lows >= energies[0]) & (highs <= energies[-1]) & (states > _FAINT * states.max())
    if used.sum() < _FEWEST_MASKS:
        raise InputError(
            f"{source} runs from {energies[0]:.1f} to {energies[-1]:.1f} eV, where too few masks cover "
            "states to compare. Give a narrower --mask, or a COHP over more of the band."
        )
    averaged = (integral_below(highs, energies, curve) - integral_below(lows, energies, curve)) / width
    seen, change = averaged[used], occlusion.change[used]
    members = np.array([pearson(member[used], seen) for member in occlusion.changes])
    agreement = Agreement(
        correlation=pearson(change, seen),
        spread=float(spread_of(members)),
        size_correlation=pearson(np.abs(change), np.abs(seen)),
        dos_correlation=pearson(states[used], seen),
        dos_size_correlation=pearson(states[used], np.abs(seen)),
    )
    chosen = tuple(cohp.bonds[row] for row in bonds)
    return Bonding(chosen, energies, curve, np.where(used, averaged, np.nan), agreement)


def pearson(x: Floats, y: Floats) -> float:
    """Return r over the pairs that are known, or NaN if they are too few or one side is constant."""
    known = np.isfinite(x) & np.isfinite(y)
    if known.sum() < 3 or np.ptp(x[known]) < 1e-9 or np.ptp(y[known]) < 1e-9:
        return np.nan
    return float(np.corrcoef(x[known], y[known])[0, 1])
