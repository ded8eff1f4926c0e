"""Generate the starting structures of a screen. Each function also takes the keywords of `Request`."""

from collections.abc import Mapping, Sequence
from math import ceil
from pathlib import Path
from typing import TypedDict, Unpack

from ase import Atoms

from sabatier.core.errors import InputError
from sabatier.core.files import StrPath
from sabatier.core.parallel import Progress
from sabatier.structures.builders.alloy import Terrace, ordered_alloys, random_alloys
from sabatier.structures.builders.given import GivenSlab, given_slab, given_surfaces
from sabatier.structures.builders.perovskite import THICKNESS, WIDTH, facets_up_to, parse_facet, perovskites
from sabatier.structures.builders.references import stability_references
from sabatier.structures.builders.single_atom import single_atoms
from sabatier.structures.builders.sites import KINDS
from sabatier.structures.builders.supports import SUPPORTS, Support, built_in_support
from sabatier.workflows.candidates import Build, Request, is_file, read_structure, several

__all__ = ["Build", "build_alloy", "build_perovskite", "build_single_atom", "build_surface"]

Size = tuple[int, int]
# Files that every run has, and that therefore say nothing of the catalyst.
_GENERIC_NAMES = ("POSCAR", "CONTCAR", "OUTCAR", "vasprun", "vaspout")
_NO_STABILITY = "Add --stability, and screen will also say whether the atoms sinter or dissolve."
_POLAR = "The two faces of these slabs differ, so run them with dipole = true in the settings."


class Options(TypedDict, total=False):
    adsorbates: Sequence[StrPath | Atoms]
    reaction: StrPath | None
    approach: bool
    free_adsorbates: bool
    vacuum: float | None
    progress: Progress | None


def build_alloy(
    metals: Sequence[str],
    *,
    random: int | None = None,
    fractions: Sequence[float] | None = None,
    seed: int = 0,
    size: Size | None = None,
    layers: int | None = None,
    fixed_layers: int | None = None,
    sites: Sequence[str] = KINDS,
    lattice_constants: Mapping[str, float] | None = None,
    **options: Unpack[Options],
) -> Build:
    """Build fcc(111) slabs of each metal and of each pair's A3B, AB and AB3, or `random` mixtures of all.

    Ordered slabs are 2 × 2 atoms and 3 layers, and random ones 3 × 3 and 4, unless `size` and `layers`
    say otherwise. The lower half of the layers, rounded up, is fixed.
    """
    request, given = Request(**options), lattice_constants or {}
    if random is None and (fractions is not None or seed):
        raise InputError("--fractions and --seed are for random alloys. Add --random COUNT, or drop them.")
    usual_size, usual_layers = ((2, 2), 3) if random is None else ((3, 3), 4)
    layers = usual_layers if layers is None else layers
    terrace = Terrace(
        size=size or usual_size,
        layers=layers,
        fixed_layers=ceil(layers / 2) if fixed_layers is None else fixed_layers,
        vacuum=request.gap,
        kinds=several(sites),
    )
    if random is None:
        return request.build(ordered_alloys(several(metals), terrace, given))
    return request.build(
        random_alloys(several(metals), terrace, given, count=random, fractions=fractions, seed=seed)
    )


def build_single_atom(
    metals: Sequence[str],
    supports: Sequence[StrPath | Atoms] = ("n-graphene",),
    *,
    size: Size | None = None,
    stability: bool = False,
    **options: Unpack[Options],
) -> Build:
    """Build each metal on each support. `size` counts the cells of a built-in one.

    A support of your own is a file or `Atoms` in which X, or a lone metal atom, marks the metal's place.
    `stability` adds each emptied support, and each metal as a free atom and as a crystal.
    """
    request = Request(**options)
    if stability and not (request.reaction or several(request.adsorbates)):
        raise InputError(
            "--stability needs an adsorbate, since collect lists only catalysts that carry one. "
            "Give --reaction, or --adsorbates H."
        )
    chosen: list[Support | GivenSlab] = [
        _given(item)
        if isinstance(item, Atoms) or (item not in SUPPORTS and is_file(item))
        else built_in_support(item, size)
        for item in several(supports)
    ]
    if size and not any(isinstance(support, Support) for support in chosen):
        raise InputError(
            "--size is for the built-in supports. Repeat your own before you mark the metal's place."
        )
    return request.build(
        single_atoms(several(metals), chosen, request.gap),
        several(supports),
        extras=stability_references(several(metals), chosen, request.gap) if stability else (),
        advice=[_NO_STABILITY] if request.reaction and not stability else [],
    )


def build_perovskite(
    formulas: Sequence[str],
    facets: Sequence[str | Sequence[int]] = (),
    *,
    max_index: int | None = None,
    thickness: float = THICKNESS,
    width: float = WIDTH,
    fixed: float = 0.5,
    lattice_constants: Mapping[str, float] | None = None,
    **options: Unpack[Options],
) -> Build:
    """Build each termination of `facets` and of every facet up to `max_index`, or else of (001).

    A slab is at least `thickness` by `width` Å, and the lower share `fixed` of it is held still.
    """
    request = Request(**options)
    chosen = [*map(parse_facet, several(facets)), *(() if max_index is None else facets_up_to(max_index))]
    family = perovskites(
        several(formulas),
        chosen or [(0, 0, 1)],
        lattice_constants or {},
        thickness=thickness,
        width=width,
        fixed=fixed,
        vacuum=request.gap,
    )
    return request.build(family, advice=[_POLAR])


def build_surface(
    slabs: Sequence[StrPath | Atoms] | StrPath | Atoms,
    *,
    size: Size = (1, 1),
    fixed: float | None = None,
    sites: Sequence[str] = KINDS,
    on: Sequence[str] = (),
    **options: Unpack[Options],
) -> Build:
    """Cover the distinct sites of your own slabs, or those that hold an atom of an element in `on`.

    A slab keeps its fixed atoms. If it has none, or `fixed` is given, a lower share of it is fixed.
    """
    request = Request(**options)
    given = [_given(item, size, fixed) for item in several(slabs)]
    family = given_surfaces(given, kinds=several(sites), on=several(on), vacuum=request.gap)
    return request.build(family, several(slabs))


def _given(item: StrPath | Atoms, size: Size = (1, 1), fixed: float | None = None) -> GivenSlab:
    if isinstance(item, Atoms):
        name = source = str(item.info.get("name") or item.get_chemical_formula("metal"))
    else:
        path = Path(item).resolve()
        stem = path.name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
        name, source = path.parent.name if stem in _GENERIC_NAMES else stem, str(item)
    return given_slab(read_structure(item), name, source, size=size, fixed=fixed)
