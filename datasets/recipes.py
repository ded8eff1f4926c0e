"""What each set holds, in the order in which it is computed, and with which settings."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from sabatier.structures.builders.candidates import Candidate
from sabatier.structures.builders.perovskite_bulk import parse_perovskite
from sabatier.structures.builders.slab import Catalyst
from sabatier.workflows.build import Build, build_alloy, build_single_atom

VACUUM = 10.0  # Å

# Early to late, 3d to 5d, and two sp metals. None is magnetic, so the slabs need no spin.
ALLOY_METALS = "Pt Cu Ru Al Au Ti Ir Zn Pd Mo Ag Sc Rh Re".split()  # noqa: SIM905
# The groups of the periodic table take turns, so that any first part spans them. GPAW has no Tc.
SINGLE_ATOMS = (  # noqa: SIM905
    "Fe Pd Al Ta Co Ag Ti Pb Ru Zn W Ni Y Ir Ga Cr Au Nb Sn Mn "
    "Pt Sc Cd Os Cu Zr Bi Rh V Hg Mo Ge Re In Hf Sb Tl"
).split()
ADSORBATES = "H C N O S CH CH2 CH3 NH OH SH CO CO2 COOH CHO CH2O OCH3".split()  # noqa: SIM905
# Charges of one, two and three on the A site take each B metal through three oxidation states.
A_METALS = "Sr La K Ca Y Ba Na".split()  # noqa: SIM905
B_METALS = "Ti Co Ru Mn Ir Ni Nb Fe W Cu Rh V Pt Cr Zr Mo Os Sc Pd Ta Zn Re Hf".split()  # noqa: SIM905

# A DOS needs eigenvalues to about 0.01 eV, which GPAW reaches long before its default limits.
LOOSE = {"convergence": {"energy": 5e-3, "density": 5e-3, "eigenstates": 1e-2}, "maxiter": 100}
# At those limits the magnetic moment of an oxide is still drifting.
SETTLED = {"convergence": {"energy": 1e-3, "density": 1e-3, "eigenstates": 1e-2}, "maxiter": 150}
# Empty bands are slow. Those above the DOS need not settle, and those of Sc and Zn need a good start.
METALLIC = LOOSE | {
    "basis": {"Sc": "dzp", "Zn": "dzp"},
    # With a looser density, charge can still be flowing between the equivalent atoms of an AB alloy.
    "convergence": LOOSE["convergence"] | {"bands": "CBM+6.2", "density": 2e-4},
}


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


def balanced_perovskites() -> list[str]:
    """Pair every A with every B, in an order of which any first part spans both."""
    pairs = range(len(A_METALS) * len(B_METALS))  # The two counts have no common factor.
    return [f"{A_METALS[pair % len(A_METALS)]}{B_METALS[pair % len(B_METALS)]}O3" for pair in pairs]


def _crystals(formulas: list[str]) -> Build:
    """Return five-atom cubes. `run` treats a crystal as it does a bare surface."""
    candidates = []
    for oxide in map(parse_perovskite, formulas):
        cube = oxide.crystal(oxide.constant)
        del cube.arrays["is_b"]
        candidates.append(Candidate(oxide.name, "surface", Catalyst(oxide.name, cube, (), {})))
    return Build(candidates, ())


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
        {"cutoff": 300, "kpoints": (4, 4, 1), "smearing": 0.3, "dos_width": 0.15, "parameters": METALLIC},
        kept=slice(-4, None),  # the top layer
    ),
    "n-graphene": _single_atoms("n-graphene", "N-graphene"),
    "divacancy-graphene": _single_atoms("divacancy-graphene", "divacancy-graphene"),
    "perovskites": Recipe(
        lambda: _crystals(balanced_perovskites()),
        balanced_perovskites(),
        {"cutoff": 450, "kpoints": (6, 6, 6), "spin": "always", "dos_width": 0.15, "parameters": SETTLED},
        kept=slice(None),
    ),
}
