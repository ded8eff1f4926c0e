"""What each set holds, in the order in which it is computed, and with which settings."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from sabatier.workflows.build import Build, build_alloy, build_single_atom

VACUUM = 10.0  # Å

# Early to late, 3d to 5d, and two sp metals. None is magnetic, so the slabs need no spin.
ALLOY_METALS = "Pt Cu Ru Al Au Ti Ir Zn Pd Mo Ag Sc Rh Re".split()  # noqa: SIM905
# The groups of the periodic table take turns, so that any first part spans them.
SINGLE_ATOMS = (  # noqa: SIM905
    "Fe Pd Al Ta Co Ag Ti Pb Ru Zn W Ni Y Ir Ga Cr Au Nb Sn Mn "
    "Pt Sc Cd Os Cu Zr Bi Rh V Hg Mo Ge Re In Hf Tc Sb Tl"
).split()
ADSORBATES = "H C N O S CH CH2 CH3 NH OH SH CO CO2 COOH CHO CH2O OCH3".split()  # noqa: SIM905

# A DOS needs eigenvalues to about 0.01 eV, which GPAW reaches long before its default limits.
LOOSE = {"convergence": {"energy": 5e-3, "density": 5e-3, "eigenstates": 1e-2}, "maxiter": 100}


@dataclass(frozen=True)
class Recipe:
    """`names` are the groups of `build`'s labels, and `kept` picks the atoms whose DOS is stored."""

    build: Callable[[], Build]
    names: list[str]
    settings: dict[str, Any]
    kept: slice


def balanced_alloys(metals: list[str]) -> Iterator[str]:
    """Yield the metals, and then their alloys in rounds that each hold every metal once."""
    yield from metals
    first, *others = metals
    for sweep in range(3):
        for turn in range(len(others)):
            circle = [first, *others[turn:], *others[:turn]]
            for seat in range(len(metals) // 2):
                a, b = sorted((circle[seat], circle[-1 - seat]))
                yield (f"{a}3{b}", f"{a}{b}", f"{b}3{a}")[(sweep + turn + seat) % 3]


def _single_atoms(support: str, name: str) -> Recipe:
    return Recipe(
        lambda: build_single_atom(SINGLE_ATOMS, [support], size=(4, 4), vacuum=VACUUM),
        [f"{metal}@{name}" for metal in SINGLE_ATOMS],
        {"cutoff": 300, "kpoints": (1, 1, 1), "spin": "always", "parameters": LOOSE},
        kept=slice(-1, None),
    )


RECIPES = {
    "adsorbates": Recipe(
        lambda: build_alloy(["Pt"], adsorbates=ADSORBATES, free_adsorbates=True, vacuum=VACUUM),
        ADSORBATES,
        {"cutoff": 400, "spin": "always", "parameters": LOOSE},
        kept=slice(None),
    ),
    "alloys": Recipe(
        lambda: build_alloy(ALLOY_METALS, vacuum=VACUUM),
        list(balanced_alloys(ALLOY_METALS)),
        {"cutoff": 300, "kpoints": (4, 4, 1), "smearing": 0.3, "dos_width": 0.15, "parameters": LOOSE},
        kept=slice(-4, None),  # the top layer
    ),
    "n-graphene": _single_atoms("n-graphene", "N-graphene"),
    "divacancy-graphene": _single_atoms("divacancy-graphene", "divacancy-graphene"),
}
