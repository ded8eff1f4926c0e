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
_POLAR = "The two faces of these slabs differ, so `run` gives them a dipole correction."


class Options(TypedDict, total=False):
    """The fields of `Request`, as keywords."""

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

    Args:
        metals: Their symbols.
        random: The number of random mixtures to build instead.
        fractions: Of each metal in those. The default is equal shares.
        seed: Of the mixtures. A larger `random` with the same seed keeps the earlier slabs.
        size: Atoms along each side. The default is 2 × 2, or 3 × 3 for mixtures.
        layers: The default is 3, or 4 for mixtures.
        fixed_layers: The default is the lower half, rounded up.
        sites: Any of "top", "bridge" and "hollow".
        lattice_constants: In Å, such as {"Pt": 3.92, "Pt3Ni": 3.85}. A metal's also enters its alloys.
        **options: Those of `Request`, such as `adsorbates` or `reaction`.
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
    """Build each metal on each support.

    Args:
        metals: Their symbols.
        supports: Built-in names, or files or `Atoms` in which X or a lone metal atom marks the place.
        size: Cells of a built-in support along each side.
        stability: Add each emptied support, and each metal as a free atom and as a crystal.
        **options: Those of `Request`, such as `adsorbates` or `reaction`.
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

    Args:
        formulas: With the A metals first, as in "La0.5Sr0.5CoO3".
        facets: Miller indices up to 5, as "211" or (2, 1, 1).
        max_index: Add every distinct facet with indices up to this.
        thickness: The least, in Å.
        width: The least distance between an adsorbate and its image, in Å.
        fixed: The lower share of each slab that is held still.
        lattice_constants: In Å, such as {"LaCoO3": 3.82}.
        **options: Those of `Request`, such as `adsorbates` or `reaction`.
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
    """Put adsorbates on the distinct sites of your own slabs.

    Args:
        slabs: Structure files, finished runs or `Atoms`.
        size: Copies of the cell along each side.
        fixed: The lower share to hold still. The default keeps a slab's own fixed atoms, or else is 0.5.
        sites: Any of "top", "bridge" and "hollow".
        on: Keep only the sites with an atom of these elements.
        **options: Those of `Request`, such as `adsorbates` or `reaction`.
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
