"""fcc(111) slabs of metals, of their ordered A3B and AB alloys, and of random alloys."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np
from ase import Atoms
from ase.build import fcc111
from ase.data import atomic_numbers

from sabatier.core.errors import InputError
from sabatier.structures.builders.metals import (
    chosen_constant,
    fcc_constant,
    metal_names,
    metallic_moments,
    spelled_constants,
)
from sabatier.structures.builders.sites import KINDS, Site, find_sites
from sabatier.structures.builders.slab import VACUUM, Catalyst, Family, check_size, slab_of
from sabatier.structures.builders.symmetry import distinct_sites
from sabatier.structures.geometry import Indices

# The metal, A or B, on each of the four simple cubic lattices that make up fcc.
ORDERS = {"A1": (0, 0, 0, 0), "L12": (1, 0, 0, 0), "L10": (0, 0, 1, 1)}
_MODEL = 3.9  # Å; sites are found once, on a slab of this lattice constant


@dataclass(frozen=True, kw_only=True)
class Terrace:
    """The shape that all slabs of one build share."""

    size: tuple[int, int]
    layers: int
    fixed_layers: int
    vacuum: float = VACUUM
    kinds: Sequence[str] = KINDS
    _distinct: dict[str, list[Site]] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        check_size((*self.size, self.layers), 1)
        if self.layers < 2 or not 0 <= self.fixed_layers < self.layers:
            raise InputError(
                f"A slab of {self.layers} layers with {self.fixed_layers} fixed will not do. "
                "Give --layers 2 or more, and fewer --fixed-layers than that."
            )

    @cached_property
    def model(self) -> Atoms:
        slab: Atoms = fcc111("Pt", (*self.size, self.layers), a=_MODEL, vacuum=VACUUM)
        return slab

    @cached_property
    def sites(self) -> list[Site]:
        return find_sites(self.model, self.kinds)

    @cached_property
    def sublattices(self) -> Indices:
        """Number each atom 0 to 3 by its cubic lattice, which is the parity of its primitive coordinates."""
        positions = self.model.positions
        plane = self.model.cell.array[:2] / np.array(self.size)[:, None]
        rise = positions[self.size[0] * self.size[1]] - positions[0]
        steps = np.rint((positions - positions[0]) @ np.linalg.inv([*plane, rise])).astype(int)
        # A step of [1, 1, 1] cubic edges keeps the lattice, and fixes which parity a rise changes.
        sideways = np.rint(3 * rise @ np.linalg.pinv(plane)).astype(int)
        parity = (steps[:, :2] + steps[:, 2:] * sideways) % 2
        return np.asarray(parity[:, 0] + 2 * parity[:, 1])

    def slab(self, symbols: Sequence[str], constant: float) -> Atoms:
        scale = constant / _MODEL
        return slab_of(
            np.array([atomic_numbers[symbol] for symbol in symbols]),
            self.model.positions * scale,
            self.model.cell.array[:2] * scale,
            vacuum=self.vacuum,
            fixed=self.model.get_tags() > self.layers - self.fixed_layers,
            moments=metallic_moments(symbols),
        )

    def ordered(self, order: str, metals: Sequence[str], constant: float) -> tuple[Atoms, list[Site]]:
        pattern = np.array(ORDERS[order])[self.sublattices]
        if order not in self._distinct:
            model = self.slab(np.array(["Pt", "Pd"])[pattern].tolist(), _MODEL)
            self._distinct[order] = distinct_sites(model, self.sites)
        return self.slab([metals[which] for which in pattern], constant), self._distinct[order]


def ordered_alloys(metals: Sequence[str], terrace: Terrace, given: Mapping[str, float]) -> Family:
    """Return each pure metal, and each pair's A3B, AB and AB3."""
    metals = metal_names(metals)
    if len(metals) > 1 and any(count % 2 for count in terrace.size):
        raise InputError("Ordered alloys repeat every two atoms. Give even numbers, as in --size 2 2.")
    recipes = {metal: ("A1", metal, metal) for metal in metals}
    for a, b in combinations(sorted(metals), 2):
        recipes |= {f"{a}3{b}": ("L12", a, b), f"{a}{b}": ("L10", a, b), f"{b}3{a}": ("L12", b, a)}
    # PtNi is NiPt, and NiPt3 is Pt3Ni.
    given = spelled_constants(given, {name: [_reversed(name)] for name in recipes})

    def build() -> Iterator[Catalyst]:
        for name, (order, *pair) in recipes.items():
            constant = _constant(name, Counter(pair[which] for which in ORDERS[order]), given)
            metadata = {"A": pair[0], "B": pair[1], "lattice": order, "facet": "(111)", "a": constant}
            yield Catalyst(name, *terrace.ordered(order, pair, constant), metadata)

    return Family(len(recipes), build())


def random_alloys(
    metals: Sequence[str],
    terrace: Terrace,
    given: Mapping[str, float],
    *,
    count: int,
    fractions: Sequence[float] | None = None,
    seed: int = 0,
) -> Family:
    """Return `count` slabs of one composition, each with its atoms shuffled."""
    metals = metal_names(metals)
    if count < 1 or seed < 0 or len(metals) < 2:
        raise InputError("Random alloys need two or more --metals, --random 1 or more, and --seed 0 or more.")
    amounts = dict(sorted(zip(metals, _shares(metals, fractions, len(terrace.model)), strict=True)))
    formula = "".join(f"{metal}{amount}" for metal, amount in amounts.items())
    given = spelled_constants(given, dict.fromkeys([*metals, formula], ()))
    constant = _constant(formula, amounts, given)
    symbols = np.repeat(list(amounts), list(amounts.values()))

    def build() -> Iterator[Catalyst]:
        for number in range(count):
            # Each slab has its own stream, so asking for more leaves the first ones as they were.
            slab = terrace.slab(np.random.default_rng([seed, number]).permutation(symbols).tolist(), constant)
            metadata = {"composition": formula, "lattice": "random", "facet": "(111)", "a": constant}
            yield Catalyst(f"{formula}-{seed}-{number}", slab, distinct_sites(slab, terrace.sites), metadata)

    return Family(count, build())


def _reversed(formula: str) -> str:
    return "".join(reversed(re.findall(r"[A-Z][a-z]?\d*", formula)))


def _shares(metals: Sequence[str], fractions: Sequence[float] | None, atoms: int) -> list[int]:
    """Share out the atoms of a slab by the largest remainders."""
    weights = np.ones(len(metals)) if fractions is None else np.array(fractions, dtype=float)
    if len(weights) != len(metals) or not (np.isfinite(weights) & (weights > 0)).all():
        raise InputError(f"--fractions needs one positive number for each of the {len(metals)} metals.")
    exact = atoms * weights / weights.sum()
    amounts = np.floor(exact + 1e-9).astype(int)
    amounts[np.lexsort((metals, (amounts - exact).round(9)))[: atoms - amounts.sum()]] += 1
    if not amounts.all():
        raise InputError(f"A slab of {atoms} atoms has no room for {metals[amounts.argmin()]}. Raise --size.")
    return [int(amount) for amount in amounts]


def _constant(name: str, amounts: Mapping[str, int], given: Mapping[str, float]) -> float:
    """Return the given lattice constant of an alloy, or else that of Vegard's law."""
    own = np.average([given.get(m, fcc_constant(m)) for m in amounts], weights=list(amounts.values()))
    usual = np.average([fcc_constant(m) for m in amounts], weights=list(amounts.values()))
    return chosen_constant(name, float(usual), {name: float(own), **given})
