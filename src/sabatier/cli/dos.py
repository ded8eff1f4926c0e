"""`sabatier dos`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from sabatier.cli.options import FigureFormats
from sabatier.cli.output import JsonFlag, print_json, print_table, print_text, working

if TYPE_CHECKING:
    from sabatier.workflows.dos import DosAnalysis

Words = Annotated[tuple[str, ...], Parameter(consume_multiple=True, show_default=False)]
COLUMNS = ("states", "center", "width", "skewness", "kurtosis", "filling", "upper_edge")


def dos(
    path: Path,
    /,
    *,
    sites: Words = (),
    orbitals: Words = (),
    window: tuple[float, float] | None = None,
    cohp: Path | None = None,
    fermi_level: float | None = None,
    broadening: float = 0.0,
    out: Path | None = None,
    figures: FigureFormats = ("svg", "pdf", "png"),
    json: JsonFlag = False,
) -> None:
    """Draw a projected density of states, and give its band moments.

    Example: sabatier dos run/ --sites 40 12-15 O --orbitals p d --out figure

    Args:
        path: A run's folder, or its vasprun.xml, vaspout.h5, DOSCAR, DOSCAR.lobster or a pdos file.
        sites: Indices from 0, ranges (4-7) or elements; each gives one sum. The default is each element.
        orbitals: Shells (d) or single orbitals (dz2). The default is each shell.
        window: The energies of the moments and the figure, in eV from the Fermi level. The default is -10 5.
        cohp: LOBSTER's output, if it does not lie beside the DOS.
        fermi_level: The Fermi level in eV, for files that lack one.
        broadening: The standard deviation in eV of a Gaussian that smooths the figure, not the moments.
        out: The folder for the figure and tables. The default is PATH-dos, in the current folder.
    """
    from sabatier.electronic import STANDARD_WINDOW
    from sabatier.workflows.dos import analyse_dos

    with working("Reading the DOS"):
        analysis = analyse_dos(
            path, sites, orbitals, window=window or STANDARD_WINDOW, cohp=cohp, fermi_level=fermi_level
        )
        out = out or Path(f"{path.resolve().name.partition('.')[0]}-dos")
        analysis.write(out, broadening, figures)
    if json:
        print_json({**analysis.summary(), "out": out})
        return
    _print(analysis)
    print_text(f"Wrote the figure and its tables in {out}")


def _print(analysis: "DosAnalysis") -> None:
    dos, (low, high) = analysis.dos, analysis.window
    print_text(f"{dos.source}: {low:.2f} to {high:.2f} eV from the Fermi level ({dos.fermi_level:.3f} eV)")
    if analysis.projections:
        spins = list(analysis.projections[0].by_spin)
        print_table(
            ["band", *(name.replace("_", " ") for name in COLUMNS), *(f"center {spin}" for spin in spins)],
            [
                [part.label, *(getattr(part.band, name) for name in COLUMNS)]
                + [band.center for band in part.by_spin.values()]
                for part in analysis.projections
            ],
        )
    elif not dos.sites:
        print_text(
            "It has only a total DOS. For band moments, rerun with projections (in VASP, LORBIT = 11)."
        )
    if analysis.band_gap:
        print_text(f"Band gap: {analysis.band_gap:.2f} eV, from the eigenvalues.")
    if analysis.cohp and analysis.cohp.bonds:
        rows = [(bond.label, bond.length, bond.icohp) for bond in analysis.cohp.bonds]
        print_table(["bond", "length (Å)", "ICOHP (eV)"], rows)
    for note in dos.notes:
        print_text(note, style="yellow")
