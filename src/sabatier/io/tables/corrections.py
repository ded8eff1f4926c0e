"""The user's own corrections: for each species, or for each species on each catalyst."""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from sabatier.chemistry.references import STANDARD
from sabatier.chemistry.species import BARE, adsorbate_name, names_a_phase, species_name
from sabatier.core.errors import InputError, listing
from sabatier.core.source import Source
from sabatier.io.tables.by_species import (
    CORRECTION_COLUMNS,
    check_sign,
    lists_species,
    quantities,
    read_corrections_sheet,
    total_correction,
)
from sabatier.io.tables.cells import texts
from sabatier.io.tables.headers import parse_header
from sabatier.io.tables.sheet import Sheet
from sabatier.io.tables.tabulated import name_column
from sabatier.io.tables.units import energy_column

# No adsorbate or small molecule has a correction this large, in eV.
_LARGEST = 5.0


@dataclass(frozen=True)
class CorrectionTable:
    """Corrections in eV: a Series by species, or a DataFrame by catalyst and species.

    `itemised` says that they were summed from ZPE and entropy, and so are each species' own.
    """

    name: str
    values: pd.Series | pd.DataFrame
    itemised: bool

    def __post_init__(self) -> None:
        largest = pd.DataFrame(self.values).abs().max(axis=1)
        if len(rows := largest.index[largest > _LARGEST]):
            raise InputError(
                f"{self.name}, {rows[0]}: no correction is as large as {largest[rows[0]]:g} eV. "
                "State the unit in the header, and give corrections rather than energies."
            )


def read_corrections(source: Source, wanted: Collection[str]) -> CorrectionTable:
    sheet = read_corrections_sheet(source, wanted)
    if not lists_species(sheet):
        return CorrectionTable(source.name, _by_catalyst(sheet, wanted), itemised=False)
    cells = [cell for column in sheet.columns for cell in column]
    table = quantities(sheet, CORRECTION_COLUMNS, species_name if "*" in "".join(cells) else _unstarred)
    return CorrectionTable(source.name, total_correction(sheet, table), itemised="correction" not in table)


def read_zpe_and_entropy(zpe: Source, minus_ts: Source, wanted: Collection[str]) -> CorrectionTable:
    """Add up two tables that give ZPE and −TS for each adsorbate on each catalyst."""
    parts = [_by_catalyst(read_corrections_sheet(source, wanted), wanted) for source in (zpe, minus_ts)]
    check_sign(zpe.name, parts[0], "zpe")
    check_sign(minus_ts.name, parts[1], "minus_ts")
    return CorrectionTable(f"{zpe.name} and {minus_ts.name}", parts[0] + parts[1], itemised=True)


def _unstarred(name: str) -> str:
    """In a table without stars, all is adsorbed but the reference molecules and the likes of `CO(g)`."""
    is_molecule = species_name(name) in STANDARD or names_a_phase(name)
    return species_name(name) if is_molecule else adsorbate_name(name)


def _by_catalyst(sheet: Sheet, wanted: Collection[str]) -> pd.DataFrame:
    headers = {i: h for i, title in enumerate(sheet.header) if (h := parse_header(title, wanted))}
    adsorbates = {i: h for i, h in headers.items() if h.species not in (None, BARE)}
    chosen = {i: h for i, h in adsorbates.items() if h.family == "correction"} or {
        i: h for i, h in adsorbates.items() if h.family in ("starred", "plain")
    }
    if not chosen:
        raise InputError(
            f"{sheet.source}: the columns are {listing(sheet.header)}. Give species and correction, "
            "or catalyst and a column for each adsorbate."
        )
    names = pd.Index(texts(sheet.columns[name_column(sheet, chosen)]))
    table = pd.DataFrame({h.species: energy_column(sheet, i) for i, h in chosen.items()}, index=names)
    table = table.dropna(how="all")
    if "" in table.index:
        raise InputError(f"{sheet.source}: a row of corrections names no catalyst. Name it, or remove it.")
    if table.index.has_duplicates:
        repeated = table.index[table.index.duplicated()][0]
        raise InputError(f"{sheet.source}: {repeated} is listed twice. Keep one row.")
    return table
