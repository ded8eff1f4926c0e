"""`sabatier build`."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import App, Parameter

from sabatier.cli.output import JsonFlag, print_json, print_table, print_text, working
from sabatier.core.errors import InputError, listing
from sabatier.core.files import require_writable
from sabatier.core.words import counted

if TYPE_CHECKING:
    from sabatier.workflows.build import Build

Names = Annotated[tuple[str, ...], Parameter(consume_multiple=True)]
Kinds = Annotated[tuple[Literal["top", "bridge", "hollow"], ...], Parameter(consume_multiple=True)]
Size = tuple[int, int]

build = App(
    name="build",
    help="Generate catalysts, adsorbates and molecules to compute.\n\n"
    "Example: sabatier build alloy --metals Pt Pd Ni --reaction orr --out candidates",
)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Shared:
    adsorbates: Names = ()
    """Names such as O OH, or structure files whose first atom binds."""
    reaction: str | None = None
    """A built-in reaction or a .toml file. Adds its adsorbates and molecules, and its competitors'."""
    approach: bool = False
    """Add images of each adsorbate from 6.5 to 4 Å above its site."""
    free_adsorbates: bool = False
    """Add each adsorbate alone in a box."""
    vacuum: float | None = None
    """Between slabs, in Å. The default is 15, or 20 with --approach."""
    out: Path | None = None
    """The folder to write. Without it, the candidates are only counted."""
    no_sheet: bool = False
    """Do not draw the contact sheet."""
    json: JsonFlag = False


@build.command
def alloy(
    *,
    metals: Names,
    random: int | None = None,
    fractions: Annotated[tuple[float, ...] | None, Parameter(consume_multiple=True)] = None,
    seed: int = 0,
    size: Size | None = None,
    layers: int | None = None,
    fixed_layers: int | None = None,
    sites: Kinds = ("top", "bridge", "hollow"),
    lattice_constants: Names = (),
    shared: Shared = Shared(),
) -> None:
    """Build fcc(111) slabs of each metal and each pair's A3B, AB and AB3, or of random alloys.

    Example: sabatier build alloy --metals Pt Pd Ni --reaction orr --out candidates

    Args:
        metals: Their symbols.
        random: Build this many random mixtures of all the metals instead.
        fractions: Of each metal in the random alloys. The default is equal shares.
        seed: For the random alloys.
        size: Atoms along each side. The default is 2 2, or 3 3 for random alloys.
        layers: The default is 3, or 4 for random alloys.
        fixed_layers: The default is the lower half, rounded up.
        sites: The kinds of site to cover.
        lattice_constants: In Å, as in Pt=3.92 Pt3Ni=3.85. A metal's also enters its alloys.
    """
    from sabatier.workflows.build import build_alloy

    _run(
        build_alloy,
        shared,
        metals=metals,
        random=random,
        fractions=fractions,
        seed=seed,
        size=size,
        layers=layers,
        fixed_layers=fixed_layers,
        sites=sites,
        lattice_constants=_constants(lattice_constants),
    )


@build.command
def single_atom(
    *,
    metals: Names,
    supports: Names = ("n-graphene",),
    size: Size | None = None,
    stability: bool = False,
    shared: Shared = Shared(),
) -> None:
    """Build single metal atoms on two-dimensional supports, or on your own.

    Example: sabatier build single-atom --metals Fe Co --supports n-graphene --reaction oer --out candidates

    Args:
        metals: Their symbols.
        supports: g-c3n4, n-graphene, divacancy-graphene, black-phosphorus, bn, c2n, or structure files in
            which X or a lone metal atom marks the place.
        size: Cells of a built-in support along each side. The default keeps the metals 12 Å or more apart.
        stability: Add the emptied supports, free atoms and bulk metals, from which screen judges stability.
    """
    from sabatier.workflows.build import build_single_atom

    _run(build_single_atom, shared, metals=metals, supports=supports, size=size, stability=stability)


@build.command
def perovskite(
    *,
    formulas: Names,
    facets: Names = (),
    max_index: int | None = None,
    thickness: float = 7.0,
    width: float = 7.0,
    fixed: float = 0.5,
    lattice_constants: Names = (),
    shared: Shared = Shared(),
) -> None:
    """Build perovskite slabs of up to four metals, with each termination of each facet.

    Example: sabatier build perovskite --formulas La0.5Sr0.5CoO3 --facets 001 211 --reaction oer --out oxides

    Args:
        formulas: With the A metals first, as in LaCoO3 or Sr2FeMoO6.
        facets: Miller indices up to 5. The default is 001.
        max_index: Add every distinct facet with indices up to this.
        thickness: The least, in Å.
        width: The least distance between an adsorbate and its image, in Å.
        fixed: The lower share of each slab that is held still.
        lattice_constants: In Å, as in LaCoO3=3.82.
    """
    from sabatier.workflows.build import build_perovskite

    _run(
        build_perovskite,
        shared,
        formulas=formulas,
        facets=facets,
        max_index=max_index,
        thickness=thickness,
        width=width,
        fixed=fixed,
        lattice_constants=_constants(lattice_constants),
    )


@build.command
def surface(
    *slabs: Path,
    size: Size = (1, 1),
    fixed: float | None = None,
    sites: Kinds = ("top", "bridge", "hollow"),
    on: Names = (),
    shared: Shared = Shared(),
) -> None:
    """Put adsorbates on the distinct sites of your own slabs.

    Example: sabatier build surface CONTCAR --adsorbates O OH --out candidates

    Args:
        slabs: Structure files, or finished runs.
        size: Copies of the cell along each side.
        fixed: The lower share to hold still. The default keeps a slab's own fixed atoms, or else is 0.5.
        sites: The kinds of site to cover.
        on: Keep only the sites with an atom of these elements.
    """
    from sabatier.workflows.build import build_surface

    _run(build_surface, shared, slabs=slabs, size=size, fixed=fixed, sites=sites, on=on)


def _run(builder: Callable[..., "Build"], shared: Shared, **arguments: Any) -> None:
    if shared.out:
        require_writable(shared.out)
    request = {name: value for name, value in vars(shared).items() if name not in ("out", "no_sheet", "json")}
    with working("Building") as progress:
        built = builder(**arguments, **request, progress=progress)
    summary = built.summary()
    if not shared.json:
        _print(summary)
    if shared.out:
        announcement = f"Writing {counted(len(built), 'candidate')} to {shared.out}."
        print(announcement, file=sys.stderr) if shared.json else print_text(announcement)
        with working("Writing") as progress:
            built.write(shared.out, sheet=not shared.no_sheet, progress=progress)
    if shared.json:
        print_json({**summary, "out": shared.out})
    elif not shared.out:
        print_text(f"Give --out DIR to write {counted(len(built), 'candidate')}.")


def _print(summary: dict[str, Any]) -> None:
    species = {"adsorbate": summary["adsorbates"], "molecule": summary["molecules"]}
    rows = [
        (role, f"{count:,}", listing(species.get(role, ()), 20)) for role, count in summary["roles"].items()
    ]
    print_table(["role", "count", "species"], rows)
    for note in summary["notes"]:
        print_text(note)


def _constants(pairs: tuple[str, ...]) -> dict[str, float]:
    try:
        return {name: float(value) for name, _, value in (pair.partition("=") for pair in pairs)}
    except ValueError as error:
        raise InputError(f"--lattice-constants {' '.join(pairs)}: write each as in Pt=3.92.") from error
