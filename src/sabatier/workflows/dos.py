"""From a run's DOS to its band descriptors and its figure."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from sabatier.core.errors import InputError
from sabatier.core.files import StrPath, output_folder
from sabatier.core.json_text import to_json
from sabatier.electronic import STANDARD_WINDOW, Cohp, Dos
from sabatier.electronic.band import Window
from sabatier.electronic.projection import Projection, project
from sabatier.io import raw
from sabatier.io.dft import read
from sabatier.io.dos import COHP_READERS, read_cohp, read_dos

MOST_BONDS = 4
FORMAT = 1


@dataclass(frozen=True)
class DosAnalysis:
    """The bands of the chosen sites, and their strongest bonds if LOBSTER was run."""

    dos: Dos
    window: Window
    projections: tuple[Projection, ...]
    cohp: Cohp | None
    band_gap: float | None  # from the eigenvalues, where the run gives them

    def bands(self) -> list[dict[str, Any]]:
        """Return one row for each projection and spin."""
        return [
            {"name": part.name, "sites": part.sites, "orbital": part.orbital, "spin": spin, **asdict(band)}
            for part in self.projections
            for spin, band in {"both": part.band, **part.by_spin}.items()
        ]

    def summary(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "source": self.dos.source,
            "fermi_level": self.dos.fermi_level,
            "window": self.window,
            "band_gap": self.band_gap,
            "bands": self.bands(),
            "bonds": [
                {**asdict(bond), "icohp": bond.icohp} for bond in (self.cohp.bonds if self.cohp else ())
            ],
            "notes": self.dos.notes,
        }

    def write(
        self, out: StrPath, broadening: float = 0.0, figures: Sequence[str] = ("svg", "pdf", "png")
    ) -> None:
        """Write the figure, its numbers, bands.csv and summary.json. `broadening` is a Gaussian's σ in eV."""
        # Drawing takes longer to import than most files take to read.
        import pandas as pd

        from sabatier.io.csv_output import write_csv
        from sabatier.report.dos import dos_and_cohp_plot, dos_plot

        if not (broadening == 0 or 1e-4 <= broadening <= 10):
            raise InputError(f"A broadening of {broadening:g} eV makes no sense. Give 0, or 0.0001 to 10.")
        if self.cohp and self.cohp.bonds and self.cohp.populations is not None:
            plot = dos_and_cohp_plot(self.dos, self.projections, self.cohp, self.window, broadening)
        else:
            plot = dos_plot(self.dos, self.projections, self.window, broadening)
        bands = pd.DataFrame(self.bands()).drop(columns="window", errors="ignore")
        with output_folder(out, inputs=[self.dos.source]) as folder:
            plot.save(folder, figures)
            if self.projections:
                bands["sites"] = [" ".join(map(str, sites)) for sites in bands["sites"]]
                write_csv(
                    bands.assign(window_low=self.window[0], window_high=self.window[1]), folder / "bands.csv"
                )
            (folder / "summary.json").write_text(to_json({**self.summary(), "caption": plot.caption}))


def analyse_dos(
    path: StrPath,
    sites: Sequence[int | str] = (),
    orbitals: Sequence[str] = (),
    *,
    window: Window = STANDARD_WINDOW,
    cohp: StrPath | None = None,
    fermi_level: float | None = None,
) -> DosAnalysis:
    """Describe the bands of a run.

    Args:
        path: A DOS file, or a run's folder.
        sites: Each is an index from 0, a range ("4-7") or an element, and is summed. The default
            is each element.
        orbitals: Shells ("d") or single orbitals ("dz2"). The default is each shell.
        window: In eV from the Fermi level. It is cut to the energies that the file covers.
        cohp: LOBSTER's output, if it does not lie beside the DOS.
        fermi_level: Replaces the file's own.
    """
    dos = read_dos(path, sites or None, fermi_level=fermi_level)
    window = dos.covered(window)
    projections = tuple(project(dos, sites, orbitals, window))
    folder = Path(dos.source).parent
    if cohp is None and COHP_READERS.keys() & raw.find_files(folder).keys():
        cohp = folder
    return DosAnalysis(dos, window, projections, None if cohp is None else _bonds(cohp, dos), _band_gap(path))


def _band_gap(path: StrPath) -> float | None:
    try:
        return read(path).band_gap
    except InputError:
        return None  # A DOS can be drawn without the rest of its run.


def _bonds(path: StrPath, dos: Dos) -> Cohp:
    cohp = read_cohp(path)
    elements = dict(zip(dos.sites, dos.elements or (), strict=False))
    for bond in cohp.bonds:
        for site, element in zip(bond.sites, bond.elements, strict=True):
            if elements.get(site, element) != element:
                raise InputError(
                    f"{path}: site {site} is {element} in the COHP, but {elements[site]} in {dos.source}. "
                    "Give --cohp the LOBSTER output of the same structure."
                )
    return (cohp.select(dos.sites) if dos.sites else cohp).strongest(MOST_BONDS)
