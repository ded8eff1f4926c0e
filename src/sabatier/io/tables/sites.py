"""The columns that describe a catalyst's site: its metal and support, and what holds it there."""

import re

import numpy as np
import pandas as pd
from ase.data import atomic_names, chemical_symbols

from sabatier.chemistry.metals import MEASURED_COHESION
from sabatier.core.errors import InputError
from sabatier.core.source import Source
from sabatier.io.tables.cells import numbers, texts
from sabatier.io.tables.energies import read_species_sheet
from sabatier.io.tables.headers import UNITS, split_unit
from sabatier.io.tables.sheet import Sheet
from sabatier.io.tables.tabulated import NAME_COLUMNS, catalyst_columns, is_summary

# Each quantity, by the names that its column may have once they are lower-case letters only.
_COLUMNS = {
    "binding_energy": ("ebind", "ebinding", "eb", "metalbindingenergy"),
    "cohesive_energy": ("ec", "ecoh", "ecohesive", "cohesiveenergy"),
    # A plain `formation_energy` is more often that of a compound.
    "formation_energy": ("metalformationenergy",),
    "energy_above_hull": ("energyabovehull", "eabovehull", "ehull"),
}
_METAL = ("metal", "element", "activeelement")
_SYMBOLS = {
    text.lower(): symbol
    for symbol, name in zip(chemical_symbols[1:], atomic_names[1:], strict=True)
    for text in (symbol, name)
}
# Only a nitrogen or carbon site may follow another mark than @: Fe-N4 is a single atom, and Pt-Ni an alloy.
_NAME = r"^(?P<metal>[A-Z][a-z]?)\d?(?:(?:@|[-/_ ](?=[NC]\d|N-?C))(?P<support>.+)|\s?(?P<facet>\(\d+\)))?$"
# No atom binds, no solid coheres and no crystal lies above the hull by more than this, in eV.
_LARGEST = 25.0


def read_site_sheet(source: Source, sheet_name: str | None) -> Sheet:
    names = (
        "metal",
        "support",
        "e_bind",
        "binding_energy",
        *(n for names in _COLUMNS.values() for n in names),
    )
    return read_species_sheet(source, names=names, sheet_name=sheet_name)


def catalysts_of_sheet(sheet: Sheet) -> pd.DataFrame:
    """Carry every column along, under `catalyst`, or else under a name like `Pt@CeO2`."""
    names = sheet.find("catalyst", "name")
    metal = sheet.find("metal", "element")
    if names is None and metal is None and (names := sheet.find(*NAME_COLUMNS)) is None:
        raise InputError(f"{sheet.source}: no column names the metal. Add one, `metal`.")
    catalysts = catalyst_columns(sheet, names if names is not None else metal or 0, ())
    if names is None:
        catalysts.insert(1, "metal", catalysts["catalyst"])
        if (support := sheet.find("support", "substrate")) is not None:
            catalysts["catalyst"] += pd.Series(
                [name and f"@{name}" for name in texts(sheet.columns[support])], catalysts.index
            )
    summary = is_summary(catalysts) | is_summary(catalysts[[]].assign(catalyst=texts(sheet.columns[0])))
    return catalysts[~summary & (catalysts.notna() & (catalysts != "")).any(axis=1)]


def metals_and_supports(catalysts: pd.DataFrame) -> pd.DataFrame:
    """Find each catalyst's metal and support, in their own columns or else in its name."""
    columns = {
        _key(title): catalysts[title].astype("str")
        for title in catalysts.columns[::-1]
        if _key(title) in (*_METAL, "support")
    }
    named = catalysts["catalyst"].str.extract(_NAME)
    metals = [*(_symbols(columns[name]) for name in _METAL if name in columns), named["metal"]]
    metal = max(metals, key=lambda column: column.isin(chemical_symbols[1:]).sum())
    support = columns.get("support", named["support"].fillna(named["facet"]))
    return pd.DataFrame({"metal": metal, "support": support.fillna("")})


def read_sites(source: str, catalysts: pd.DataFrame, only_metal_binds: bool = False) -> pd.DataFrame:
    """Return those of the energies in `_COLUMNS` that are given and, for single atoms, `metal`.

    Binding and cohesive energies come back positive. A column `binding_energy` could be an
    adsorbate's, so it counts only if `only_metal_binds`.
    """
    keys = {key: quantity for quantity, keys in _COLUMNS.items() for key in keys}
    keys |= {"bindingenergy": "binding_energy"} if only_metal_binds else {}
    sites = catalysts[[]].copy()
    for title in (title for title in catalysts.columns if _key(title) in keys):
        if (quantity := keys[_key(title)]) in sites:
            raise InputError(f"{source}: two columns hold the {quantity.replace('_', ' ')}. Rename one.")
        either_sign = quantity in ("binding_energy", "cohesive_energy")
        sites[quantity] = _energies(source, catalysts, title, either_sign)
    sites = sites.dropna(axis=1, how="all")
    is_atom = sites.filter(["binding_energy", "formation_energy"]).notna().any(axis=1)
    if not is_atom.any():
        return sites
    sites["metal"] = metals_and_supports(catalysts)["metal"]
    given = sites.reindex(columns=["cohesive_energy"]).notna().any(axis=1)
    if (lacking := is_atom & ~given & ~sites["metal"].isin(MEASURED_COHESION)).any():
        raise InputError(
            f"{source}, row {lacking.idxmax()}: no cohesive energy is built in for the metal "
            f"{sites['metal'].fillna('')[lacking].iloc[0]!r}. Give its symbol, or the energy under `Ec`."
        )
    return sites


def _symbols(column: pd.Series) -> pd.Series:
    """Read `pt` and `platinum` as Pt, and leave what names no element as it is."""
    spellings = {text: _SYMBOLS.get(text.lower(), text) for text in column.dropna().unique()}
    return column.map(spellings).astype("str")


def _key(title: str) -> str:
    return re.sub(r"[^a-z/]", "", _split_unit(title)[0].lower())


def _split_unit(title: str) -> tuple[str, str]:
    return split_unit(re.sub(r"(?i)(/|\sper\s|_per_)atom", "", title))


def _energies(source: str, catalysts: pd.DataFrame, title: str, either_sign: bool) -> pd.Series:
    column, unit = catalysts[title], _split_unit(title)[1] or "ev"
    if not pd.api.types.is_numeric_dtype(column):
        column = pd.Series(
            numbers(Sheet(source, [title], [column.fillna("").tolist()], list(column.index)), 0, unit),
            column.index,
        )
    values = column.astype(float) * UNITS[unit]

    def row_of(mask: pd.Series) -> str:
        return f"row {mask.idxmax()} ({values[mask].iloc[0]:g})"

    if (too_large := values.abs() > _LARGEST).any():
        raise InputError(
            f"{source}, {row_of(too_large)}: {title} is impossible in eV. Name the unit: `{title} (kJ/mol)`."
        )
    if either_sign and (values < 0).any() and (values > 0).any():
        raise InputError(
            f"{source}: {title} is positive in {row_of(values > 0)} and negative in {row_of(values < 0)}. "
            "Either sign may mean bound, but not both. Use one; for an atom that does not bind, write 0."
        )
    if _key(title) in _COLUMNS["cohesive_energy"] and (values == 0).any():
        raise InputError(
            f"{source}, {row_of(values == 0)}: {title} is never zero. Empty the cell to use the built-in one."
        )
    return pd.Series(np.abs(values)) if either_sign else values
