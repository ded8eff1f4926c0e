"""What is particular to oxygen evolution: the distance from ideal scaling, and the limit on activity."""

import pandas as pd

from sabatier.screening.mechanism import Mask, Mechanism

HYDROXYL, OXYGEN, PEROXYL = INTERMEDIATES = ("*OH", "*O", "*OOH")
USUAL_GAP = 3.2  # eV from *OH to *OOH; Man et al., ChemCatChem 3, 1159 (2011)
OVERPOTENTIAL_LIMIT = 0.6  # V; Lunger et al., arXiv:2305.19930
DISTANCE, PROMISING = "distance_from_ideal", "promising"


def evolves_oxygen(mechanism: Mechanism) -> bool:
    """Tell by the steps and not by the name, so that a user's alkaline form counts too."""
    is_oxidation = mechanism.sign > 0 and len(mechanism.routes) == 1 and len(mechanism.steps) == 4
    return is_oxidation and set(mechanism.species) == set(INTERMEDIATES)


def ideal_gap(mechanism: Mechanism) -> float:
    """Return ΔG(*OOH) − ΔG(*OH) where each of the two steps between them costs the equilibrium potential."""
    return 2 * mechanism.equilibrium_potential


def distance_from_ideal(mechanism: Mechanism, energies: pd.DataFrame) -> pd.DataFrame:
    """Measure how far *OOH lies above the ideal line. The overpotential is at least half of that, in size."""
    if not evolves_oxygen(mechanism):
        return energies[[]]
    return (energies[PEROXYL] - energies[HYDROXYL] - ideal_gap(mechanism)).round(12).to_frame(DISTANCE)


def promising(
    overpotential: pd.Series, stability: pd.DataFrame, ranked: Mask, limit: float | None
) -> pd.DataFrame:
    """Mark the ranked catalysts that are active enough and, where stability is tested, stable.

    An active one whose stability is unknown, among others that have a verdict, gets no mark either way.
    """
    if limit is None:
        return stability[[]]
    active = pd.Series((overpotential < limit) & ranked, dtype="boolean")
    return (active & stability["stable"] if "stable" in stability else active).to_frame(PROMISING)
