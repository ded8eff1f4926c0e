"""A wide table: one catalyst a row, one adsorbate a column."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sabatier.chemistry.conversion import Kind
from sabatier.chemistry.species import BARE
from sabatier.chemistry.table import Origin
from sabatier.core.errors import InputError, listing
from sabatier.io.tables.cells import NotNumbersError, is_text, numbers
from sabatier.io.tables.families import ENERGY_FAMILIES, are_totals, choose_columns, settle_kind
from sabatier.io.tables.headers import Header
from sabatier.io.tables.names import WIDE_IDENTITY, full_names, with_dittos
from sabatier.io.tables.sheet import Sheet, column_key
from sabatier.io.tables.tabulated import Tabulated, catalyst_columns, is_summary, name_column, require_names
from sabatier.io.tables.units import energy_column


def read_wide(sheet: Sheet, headers: Mapping[int, Header], kind: Kind | None) -> Tabulated:
    energies = _energy_headers(sheet, headers, kind)
    has_bare = any(header.species == BARE for header in energies.values())
    kind = kind or settle_kind(sheet, energies, has_bare)
    chosen = choose_columns(sheet, energies, kind)
    species = {header.species for header in chosen.values()}
    families = ["uncertainty", "origin", *(["correction"] if kind in ("total", "electronic") else [])]
    beside = {i: h for i, h in headers.items() if h.family in families and h.species in species}

    taken = chosen | beside
    names = name_column(sheet, taken)
    catalysts = catalyst_columns(sheet, names, taken)
    values = _frame(sheet, chosen)
    extras = {
        family: _frame(sheet, members)
        for family in families
        if (members := {i: header for i, header in beside.items() if header.family == family})
    }
    skipped = is_summary(catalysts) | values.isna().all(axis=1)
    note = f"Rows with a summary, a comment or no energies were left out: {listing(values.index[skipped])}."
    table = Tabulated(
        source=sheet.source,
        kind=kind,
        catalysts=catalysts,
        values=values,
        headers={str(header.species): sheet.header[i] for i, header in chosen.items()},
        extras=extras,
        already_free=kind == "total" and any(header.family.endswith("G") for header in chosen.values()),
        notes=(note,) if skipped.any() else (),
    ).where(~skipped)
    return _named(table, sheet.header[names])


def _named(table: Tabulated, title: str) -> Tabulated:
    """Tell apart the rows that share their entry in the column `title`, unless that is `catalyst`."""
    if column_key(title) == "catalyst":
        require_names(table.source, table.catalysts)
        return table
    catalysts = with_dittos(table.catalysts)
    require_names(table.source, catalysts)
    if (names := full_names(catalysts, WIDE_IDENTITY)).equals(catalysts["catalyst"]):
        return table
    return replace(table, catalysts=catalysts.assign(**{title: catalysts["catalyst"]}, catalyst=names))


def _energy_headers(sheet: Sheet, headers: Mapping[int, Header], kind: Kind | None) -> dict[int, Header]:
    """Drop the columns that only look like energies."""
    energies = {i: h for i, h in headers.items() if h.species and h.family in ENERGY_FAMILIES}
    # Beside `OH`, a lone `h` is a Miller index; beside `oh` it is hydrogen.
    has_capitals = any(sheet.header[i] != sheet.header[i].lower() for i in energies)
    for column, header in list(energies.items()):
        title, cells = sheet.header[column], sheet.columns[column]
        if header.species == BARE:
            is_stated = kind == "total" and title == BARE
            is_energy = not is_text(cells) and (is_stated or are_totals(numbers(sheet, column, header.unit)))
        else:
            is_energy = not (len(title) == 1 and title.islower() and has_capitals)
        if not is_energy:
            del energies[column]
    if all(header.species == BARE for header in energies.values()):
        raise InputError(
            f"{sheet.source}: none of the columns ({listing(sheet.header)}) names an adsorbate. Name them "
            "like *OH or dG_OH, or give a long table with the columns catalyst, species and energy."
        )
    return energies


def _frame(sheet: Sheet, headers: Mapping[int, Header]) -> pd.DataFrame:
    columns: dict[str | None, NDArray[np.generic]] = {}
    wrong: list[str] = []
    for i, header in sorted(headers.items()):
        try:
            columns[header.species] = (_origins if header.family == "origin" else energy_column)(sheet, i)
        except NotNumbersError as error:  # named all at once, so that one edit mends the file
            wrong += error.cells
    if wrong:
        raise NotNumbersError(sheet.source, wrong)
    return pd.DataFrame(columns, index=pd.Index(sheet.rows))


def _origins(sheet: Sheet, column: int) -> NDArray[np.int64]:
    codes = {"": Origin.COMPUTED.value} | {origin.name.lower(): origin.value for origin in Origin}
    cells = [cell.strip().lower() for cell in sheet.columns[column]]
    for row, cell in enumerate(cells):
        if cell not in codes:
            raise InputError(
                f"{sheet.place(row, column)}: {cell!r} is no origin. Use {listing(list(codes)[1:])}."
            )
    return np.array([codes[cell] for cell in cells])
