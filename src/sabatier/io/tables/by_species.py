"""The small tables with one species a row: molecules, corrections and scaling relations."""

from collections.abc import Callable, Collection, Mapping

import pandas as pd

from sabatier.chemistry.species import adsorbate_name, is_adsorbate, species_name
from sabatier.core.errors import InputError, listing
from sabatier.core.source import Source
from sabatier.io.tables.cells import is_text, texts
from sabatier.io.tables.energies import read_species_sheet
from sabatier.io.tables.headers import parse_header, split_unit
from sabatier.io.tables.sheet import MAX_COLUMNS, Sheet, column_key
from sabatier.io.tables.units import energy_column

_SPECIES = ("species", "molecule", "adsorbate", "name")
# Each quantity, by the names that its column may have.
_MOLECULE_COLUMNS = {
    "free_energy": ("free_energy", "g", "gibbs_free_energy", "gibbs_energy"),
    "energy": ("energy", "electronic_energy", "total_energy", "e", "e0", "e_dft", "edft", "dft_energy"),
}
CORRECTION_COLUMNS = {
    "correction": ("correction", "zpe-ts", "zpe_-_ts"),
    "zpe": ("zpe", "e_zpe", "ezpe", "zero_point_energy", "zero-point_energy"),
    "ts": ("ts", "t*s"),
    "minus_ts": ("minus_ts", "-ts", "-t*s"),
    "cp_dt": ("cp_dt", "cpdt", "cv_dt", "cvdt", "∫cp_dt", "∫cpdt", "∫cv_dt", "∫cvdt"),
}
_SIGNS = {"zpe": 1, "cp_dt": 1, "ts": -1, "minus_ts": 1}


def read_molecules(source: Source) -> pd.DataFrame:
    """Return `free_energy` and `energy` (electronic) by molecule, each NaN where it is not given."""
    titles = _MOLECULE_COLUMNS | CORRECTION_COLUMNS
    sheet = read_species_sheet(source, names=_titles(titles))
    table = quantities(sheet, titles, lambda name: species_name(name).removeprefix("*"))
    molecules = table.reindex(columns=list(_MOLECULE_COLUMNS))
    if molecules.isna().all(axis=None):
        raise InputError(f"{source.name} has no energies. Give species, and free_energy or energy.")
    # A molecule's own terms, where the table has them, take the place of the built-in ones.
    terms = table.filter(list(CORRECTION_COLUMNS))[molecules["free_energy"].isna()].dropna(how="all")
    if not terms.empty:
        own = molecules["energy"] + total_correction(sheet, terms)
        molecules["free_energy"] = molecules["free_energy"].fillna(own)
    return molecules


def total_correction(sheet: Sheet, terms: pd.DataFrame) -> pd.Series:
    """Return each species' `correction`, or else the sum of its ZPE, entropy and heat terms."""
    if "correction" in terms:
        return terms["correction"].dropna()
    if "zpe" not in terms or ("ts" in terms) == ("minus_ts" in terms):
        raise InputError(
            f"{sheet.source}: give a column `correction`, or `zpe` and one of `ts` and `minus_ts`."
        )
    known = _titles(_MOLECULE_COLUMNS | CORRECTION_COLUMNS)
    for title, cells in zip(sheet.header, sheet.columns, strict=True):
        if _key(title) not in known and not is_text(cells):
            raise InputError(
                f"{sheet.source}: the column {title} would be left out of the sum of {listing(terms)}. "
                "Name it cp_dt if it is the integral of the heat capacity, or remove it."
            )
    for part in terms.columns:
        check_sign(sheet.source, terms[[part]], part)
    _refuse_gaps(sheet.source, terms)
    return terms @ pd.Series(_SIGNS)[terms.columns]


def check_sign(source: str, table: pd.DataFrame, part: str) -> None:
    wrong = table > 0 if part == "minus_ts" else table < 0
    if len(rows := table.index[wrong.any(axis=1)]):
        sign = "positive" if part == "minus_ts" else "negative"
        raise InputError(
            f"{source}, {rows[0]}: {part} is never {sign}. Check the sign, and which table is which."
        )


def read_corrections_sheet(source: Source, wanted: Collection[str]) -> Sheet:
    return read_species_sheet(source, wanted, names=_titles(CORRECTION_COLUMNS))


def read_scaling(source: Source, sheet_name: str | None = None) -> pd.DataFrame:
    """Return a slope for each descriptor, then `intercept`, by adsorbate."""
    sheet = read_species_sheet(source, names=["intercept"], sheet_name=sheet_name)
    headers = {title: parse_header(title, ["*N", "*C"]) for title in sheet.header}
    slopes = {
        header.species: (_key(title),)
        for title, header in headers.items()
        if header and header.species and is_adsorbate(header.species)
    }
    table = quantities(sheet, {**slopes, "intercept": ("intercept",)}, adsorbate_name)
    if "intercept" not in table or len(slopes) not in (1, 2):
        raise InputError(
            f"{source.name}: the columns are {listing(sheet.header)}. "
            "Give species, one or two descriptors such as *CO and *OH, and intercept."
        )
    _refuse_gaps(source.name, table)
    return table


def lists_species(sheet: Sheet) -> bool:
    return sheet.find(*_SPECIES[:3]) is not None


def quantities(
    sheet: Sheet, titles: Mapping[str, tuple[str, ...]], spell: Callable[[str], str]
) -> pd.DataFrame:
    """Read the columns that `titles` names, in eV, with the species as index."""
    names = sheet.find(*_SPECIES)
    columns = {}
    for column, title in enumerate(sheet.header):
        for quantity in (quantity for quantity, keys in titles.items() if _key(title) in keys):
            if quantity in columns:
                raise InputError(f"{sheet.source}: two columns hold {quantity}. Remove one.")
            columns[quantity] = energy_column(sheet, column)
    if names is None or not columns:
        raise InputError(
            f"{sheet.source}: the columns are {listing(sheet.header)}. "
            f"Give species, and any of {listing(titles)}."
        )
    table = pd.DataFrame(columns).dropna(how="all")
    if len(table) > MAX_COLUMNS:
        raise InputError(f"{sheet.source} has over {MAX_COLUMNS:,} species. Keep those that matter.")
    species: list[str] = []
    for row in table.index:
        try:
            species.append(spell(*texts([sheet.columns[names][row]])))
        except InputError as error:
            raise InputError(f"{sheet.place(row, names)}: {error}") from error
        if species[-1] in species[:-1]:
            raise InputError(f"{sheet.place(row, names)}: {species[-1]} is listed twice. Keep one row.")
    return table.set_axis(species)


def _refuse_gaps(source: str, table: pd.DataFrame) -> None:
    if len(incomplete := table.index[table.isna().any(axis=1)]):
        raise InputError(f"{source}: the row of {incomplete[0]} has an empty cell. Write 0 if it is zero.")


def _key(title: str) -> str:
    return column_key(split_unit(title)[0])


def _titles(columns: Mapping[str, tuple[str, ...]]) -> list[str]:
    return [*_SPECIES, *(title for titles in columns.values() for title in titles)]
