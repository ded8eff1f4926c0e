"""Views of `build`, `run`, `collect`, `read` and `read_dos`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

import pandas as pd
from ase import Atoms

from sabatier.collection.skipped import cause_of
from sabatier.core.errors import InputError, listing
from sabatier.core.words import counted
from sabatier.electronic import STANDARD_WINDOW, Dos
from sabatier.electronic.projection import project
from sabatier.report.contact_sheet import contact_sheet
from sabatier.report.dos import dos_plot
from sabatier.report.figures.overview import bars_plot
from sabatier.report.inspection import inspection_rows
from sabatier.report.notebook.view import View
from sabatier.report.plot import Plot
from sabatier.screening.findings import Finding, notes
from sabatier.workflows.inspect import inspect

if TYPE_CHECKING:
    from sabatier.collection import Collection
    from sabatier.io.dft import Calculation
    from sabatier.workflows.candidates import Build
    from sabatier.workflows.run import Runs

_MOST_STRUCTURES = 6
# Drawing more would take seconds, and show only a blot.
_MOST_ATOMS = 2000


def build(result: Build) -> View:
    def draw() -> list[Plot]:
        shown = result.sample(_MOST_STRUCTURES)
        return [_structures_plot([row.atoms() for row in shown], [row.id for row in shown])]

    return View(
        counted(len(result), "candidate"),
        {"Roles": _tally(result.labels["role"])},
        {".labels": result.labels},
        notes(result.notes),
        draw,
    )


def runs(result: Runs) -> View:
    table = result.table.filter(["id", "status", "stage", "problem", "energy", "seconds"])
    is_done = table["status"] == "done"
    times = table[is_done].set_index("id")["seconds"].dropna().sort_values(ascending=False)
    caption = "The calculations that took longest."
    return View(
        f"{counted(len(table), 'structure')} in {result.folder}: {_tally(table['status'])}",
        tables={
            "Not done, in .table": table[~is_done],
            "Done, in .table, with total energies in eV": table[is_done],
        },
        draw=lambda: [bars_plot("times", times, "Time (s)", caption)] if len(times) else [],
    )


def collection(result: Collection) -> View:
    table = result.runs
    outcomes = table["status"].mask(table["status"] == "skipped", table["reason"].fillna("").map(cause_of))
    method = (f"{name} {value}" for name, value in result.method.items())
    counts = outcomes.value_counts().rename_axis("outcome")
    return View(
        f"{counted(len(result.energies), 'catalyst')} from {counted(len(table), 'run')} in {result.root}",
        {"Runs": _tally(table["status"]), "Method": listing(method, most=4)},
        {
            ".skipped; .runs has the reason for each": result.skipped,
            "Total energies in eV, in .energies": result.totals,
            ".molecules, in eV": result.molecules,
        },
        notes(result.notes),
        lambda: [bars_plot("outcomes", counts, "Runs", "What became of the runs.")] if len(counts) else [],
    )


def calculation(result: Calculation) -> View:
    try:
        found = inspect(result.path)
    except InputError as error:
        return View(str(result.path), findings=[Finding("warning", "input", str(error))])

    def draw() -> list[Plot]:
        atoms = result.atoms or result.initial_atoms
        plots = []
        if atoms and len(atoms) <= _MOST_ATOMS:
            # The tags of other programs mark layers, not the adsorbate.
            plain = Atoms(atoms.numbers, atoms.positions, cell=atoms.cell, pbc=atoms.pbc)
            plots.append(_structures_plot([plain], [found.values["formula"]]))
        return plots + (dos(result.dos).draw() if found.values["dos"] and result.dos else [])

    return View(str(result.path), dict(inspection_rows(found.values)), findings=notes(found.notes), draw=draw)


def dos(result: Dos) -> View:
    title = f"Density of states of {counted(len(result.sites), 'site')} in {result.source}"
    try:
        window = result.covered(STANDARD_WINDOW)
    except InputError as error:
        return View(title, findings=[Finding("warning", "input", str(error)), *notes(result.notes)])
    projections = project(result, (), (), window)
    bands = pd.DataFrame({"band": part.label, **asdict(part.band)} for part in projections)
    caption = f"Bands from {window[0]:z.1f} to {window[1]:z.1f} eV, against the Fermi level"
    return View(
        title,
        tables={caption: bands.drop(columns="window", errors="ignore")},
        findings=notes(result.notes),
        draw=lambda: (
            [dos_plot(result, projections, window)] if projections or result.total is not None else []
        ),
    )


def _structures_plot(structures: Sequence[Atoms], titles: Sequence[str]) -> Plot:
    figure = contact_sheet(structures, titles)
    return Plot("structures", figure, pd.DataFrame({"id": titles}), "From above, and from the side.")


def _tally(column: pd.Series) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in column.value_counts().items())
