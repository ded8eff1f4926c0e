"""`sabatier orbital`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from sabatier.cli.output import JsonFlag, print_json, print_table, print_text, working


def orbital(
    path: Path,
    /,
    *,
    bands: Annotated[tuple[str, ...], Parameter(name=["--bands", "--band"], consume_multiple=True)] = (
        "homo",
    ),
    kpoint: int = 0,
    spin: Literal["up", "down"] | None = None,
    signed: bool = False,
    structure: Path | None = None,
    out: Path = Path("orbitals"),
    json: JsonFlag = False,
) -> None:
    """Write Kohn-Sham states from a WAVECAR as cube files, for VESTA and other viewers.

    Example: sabatier orbital run/WAVECAR --bands homo lumo --signed --out orbitals

    Args:
        path: A WAVECAR, or its run's folder.
        bands: Indices from 0 (VASP's band 1 is 0), or homo, lumo, homo-1, lumo+2 and so on.
        kpoint: The index from 0 of the k-point.
        spin: Needed if the run has two spins.
        signed: Write the real part of the wavefunction, whose lobes have signs, instead of its density.
        structure: A POSCAR or CONTCAR for the atoms, if not the one beside the WAVECAR.
        out: The folder to write.
    """
    from sabatier.workflows.orbital import write_orbitals

    with working("Writing cube files"):
        result = write_orbitals(
            path, bands, out, kpoint=kpoint, spin=spin, signed=signed, structure=structure
        )
    if json:
        print_json(asdict(result))
        return
    print_table(
        ["band", "E - E_F (eV)", "occupation", "file"],
        [(cube.band, cube.energy, cube.occupation, cube.file) for cube in result.cubes],
    )
    for note in result.notes:
        print_text(note, style="yellow")
