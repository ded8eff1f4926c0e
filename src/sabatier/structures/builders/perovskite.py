"""Slabs of cubic perovskites on any facet, with each of their terminations."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations_with_replacement, product
from math import ceil, gcd

import numpy as np
from ase import Atoms
from ase.build import surface
from ase.formula import Formula
from ase.geometry import minkowski_reduce

from sabatier.core.errors import InputError
from sabatier.structures.builders.metals import chosen_constant, spelled_constants
from sabatier.structures.builders.perovskite_bulk import Perovskite, parse_perovskite
from sabatier.structures.builders.sites import Site, find_sites
from sabatier.structures.builders.slab import VACUUM, Catalyst, Family, check_size, lower_part, slab_of
from sabatier.structures.builders.symmetry import distinct_sites, same_surface
from sabatier.structures.geometry import Floats

Facet = tuple[int, int, int]

HIGHEST_INDEX = 5
THICKNESS = 7.0  # Å; two cubes of any perovskite
WIDTH = 7.0  # Å between an adsorbate and its image
_LEVEL = 1e-3  # Å; atoms this near in height are in one plane


def facets_up_to(index: int) -> list[Facet]:
    """List the facets that differ in a cubic crystal. (555) is (111), and is listed as that."""
    if not 1 <= index <= HIGHEST_INDEX:
        raise InputError(f"--max-index is {index}. Give 1 to {HIGHEST_INDEX}.")
    triples = combinations_with_replacement(range(index + 1), 3)
    return sorted((high, middle, low) for low, middle, high in triples if gcd(low, middle, high) == 1)


def parse_facet(facet: str | Sequence[int]) -> Facet:
    """Read `211`, `(2 1 1)` or `1-10`, and take out any common factor."""
    text = facet if isinstance(facet, str) else " ".join(map(str, facet))
    found = re.fullmatch(r"\(?(-?\d)[ ,]*(-?\d)[ ,]*(-?\d)\)?", text.strip())
    indices = [int(digit) for digit in found.groups()] if found else [0]
    if not (common := gcd(*indices)) or max(map(abs, indices)) > HIGHEST_INDEX * common:
        raise InputError(
            f"{text!r} is not a facet. Give three indices up to {HIGHEST_INDEX}, as in 001 or 211."
        )
    return indices[0] // common, indices[1] // common, indices[2] // common


def perovskites(
    formulas: Sequence[str],
    facets: Sequence[Facet],
    given: Mapping[str, float],
    *,
    thickness: float = THICKNESS,
    width: float = WIDTH,
    fixed: float = 0.5,
    vacuum: float = VACUUM,
) -> Family:
    """Return each distinct termination of each facet. Every slab has the bulk's composition."""
    oxides = [parse_perovskite(formula) for formula in dict.fromkeys(formulas)]
    if not oxides or not facets:
        raise InputError("There is nothing to cut. Give formulas and facets, as in --formulas LaCoO3.")
    if not (4 <= thickness <= 100 and 0 < width <= 100):
        raise InputError("Give a --thickness from 4 to 100 Å, and a positive --width up to 100 Å.")
    given = spelled_constants(given, dict.fromkeys(formulas, ()))
    constants = {oxide.name: chosen_constant(oxide.name, oxide.constant, given) for oxide in oxides}
    cuts = list(product(oxides, dict.fromkeys(facets)))

    def build() -> Iterator[Catalyst]:
        for oxide, facet in cuts:
            constant, seen = constants[oxide.name], Counter[str]()
            for cut in _terminations(oxide, facet, constant, thickness, width):
                slab = slab_of(
                    cut.numbers,
                    cut.positions,
                    cut.cell.array[:2],
                    vacuum=vacuum,
                    fixed=lower_part(cut.positions, fixed),
                    moments=cut.get_initial_magnetic_moments(),
                )
                top = _top_plane(slab, oxide)
                seen[top] += 1
                columns = {
                    "formula": oxide.name,
                    "facet": "({}{}{})".format(*facet),
                    "termination": top + (f"-{seen[top]}" if seen[top] > 1 else ""),
                }
                name = "{formula}{facet}-{termination}".format(**columns)
                yield Catalyst(name, slab, _metal_sites(slab, cut.arrays["is_b"]), {**columns, "a": constant})

    # No cut of a perovskite has fewer than two terminations.
    return Family(2 * len(cuts), build())


def _terminations(
    oxide: Perovskite, facet: Facet, constant: float, thickness: float, width: float
) -> list[Atoms]:
    """Cut the crystal above each plane of atoms in one repeat, and keep the cuts that differ."""
    indices = oxide.repeats @ facet
    period = constant * gcd(*indices) / np.linalg.norm(facet)
    layers = ceil(thickness / period - 1e-6)
    stack: Atoms = surface(oxide.crystal(constant), tuple(indices // gcd(*indices)), layers + 2, tol=1e-6)
    stack.set_cell([*_short_vectors(stack.cell.array), (0, 0, 0)])
    stack.wrap(eps=1e-5)
    size = [ceil(width / length - 1e-6) for length in stack.cell.lengths()[:2]]
    check_size((*size, layers), len(stack) // (layers + 2))

    heights = stack.positions[:, 2] - stack.positions[:, 2].min()
    levels = np.sort(heights[heights < period - _LEVEL])
    cuts: list[Atoms] = []
    for level in levels[np.diff(levels, prepend=-1) > _LEVEL]:
        cut = stack[(heights > level + _LEVEL) & (heights < level + layers * period + _LEVEL)]
        if not any(same_surface(cut, other) for other in cuts):
            cuts.append(cut)
    return [_by_height(cut.repeat((*size, 1))) for cut in cuts]


def _short_vectors(cell: Floats) -> Floats:
    """Return the shortest right-handed pair of vectors for the plane of a cell."""
    first, second, _ = np.asarray(minkowski_reduce([*cell[:2], (0, 0, 1)], (True, True, False))[0])
    return np.array([first, second * np.sign(np.cross(first, second)[2])])


def _by_height(slab: Atoms) -> Atoms:
    ordered: Atoms = slab[np.lexsort(slab.positions.round(3).T)]
    return ordered


def _top_plane(slab: Atoms, oxide: Perovskite) -> str:
    """Name a termination by the formula of its highest plane, as in LaO, CoO2 or O2."""
    top = Counter(slab.symbols[slab.positions[:, 2] > slab.positions[:, 2].max() - _LEVEL])
    counts = {symbol: top[symbol] for symbol in (*oxide.a_site, *oxide.b_site, "O") if top[symbol]}
    # A plane without metals always has two O for each cube.
    return "O2" if list(counts) == ["O"] else str(Formula.from_dict(counts).reduce()[0])


def _metal_sites(slab: Atoms, is_b: np.ndarray) -> list[Site]:
    """Return the open B atoms, where an adsorbate takes the place of a lost O, or else the open A atoms."""
    tops = [site for site in find_sites(slab, ["top"]) if slab.symbols[site.atoms[0]] != "O"]
    return distinct_sites(slab, [site for site in tops if is_b[site.atoms[0]]] or tops)
