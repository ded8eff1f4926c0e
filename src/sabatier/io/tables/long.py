"""A long table: one energy a row, with columns that name the catalyst and the species."""

import re
from collections.abc import Collection, Mapping

import pandas as pd

from sabatier.chemistry.conversion import Kind
from sabatier.chemistry.species import BARE
from sabatier.core.errors import InputError, listing
from sabatier.io.tables.cells import texts
from sabatier.io.tables.families import ENERGY_FAMILIES, are_totals, choose_columns, settle_kind
from sabatier.io.tables.headers import Header, parse_header
from sabatier.io.tables.names import IDENTITY, full_names
from sabatier.io.tables.sheet import MAX_CELLS, MAX_COLUMNS, Sheet, column_key
from sabatier.io.tables.tabulated import Tabulated, catalyst_columns, is_summary, name_column, require_names
from sabatier.io.tables.units import energy_column

SPECIES_COLUMNS = ("species", "adsorbate", "intermediate", "species_name")
# Rows that differ in one of these are attempts at the same thing, of which the lowest counts.
_ATTEMPT = re.compile(
    r"(.*_)?(site|config|configuration|conformer|geometry|orientation|position|run|id|index|path|folder|file)"
    r"(_.*)?|column_1"
)


def read_long(
    sheet: Sheet, headers: Mapping[int, Header], kind: Kind | None, wanted: Collection[str]
) -> Tabulated:
    species_column = sheet.find(*SPECIES_COLUMNS)
    assert species_column is not None
    species = species_in(sheet, species_column, wanted)
    energies = {i: h for i, h in headers.items() if h.species is None and h.family in ENERGY_FAMILIES}
    entries = pd.DataFrame({"species": species}, index=pd.Index(sheet.rows))
    if kind is None:
        values = energy_column(sheet, next(iter(energies)))
        kind = settle_kind(sheet, energies, has_bare=are_totals(values[entries["species"] == BARE]))
    [(column, header)] = choose_columns(sheet, energies, kind).items()
    entries["value"] = energy_column(sheet, column)
    families = ["uncertainty", *(["correction"] if kind in ("total", "electronic") else [])]
    beside = {i: h for i, h in headers.items() if h.species is None and h.family in families}
    for i, other in beside.items():
        entries[other.family] = energy_column(sheet, i)

    taken = {species_column, column, *beside}
    catalysts = catalyst_columns(sheet, name_column(sheet, taken), taken)
    keep = entries["value"].notna() & ~is_summary(catalysts)
    keep &= (entries["species"] != BARE) | (kind == "total")
    require_names(sheet.source, catalysts[keep])
    catalysts, entries = _with_full_names(sheet.source, catalysts[keep]), entries[keep]
    labels = catalysts.drop(columns=[sheet.header[i] for i in headers], errors="ignore")
    _refuse_unexplained_repeats(sheet.source, labels, entries["species"])
    return pivot(sheet.source, kind, catalysts, entries, kind == "total" and header.family.endswith("G"))


def species_in(sheet: Sheet, column: int, wanted: Collection[str]) -> list[str | None]:
    """Read a column of adsorbates, in which `*` or `slab` is the bare surface."""
    cells = texts(sheet.columns[column])
    names: dict[str, str | None] = {"": None}
    if len(distinct := dict.fromkeys(filter(None, cells))) > MAX_COLUMNS:
        raise InputError(f"{sheet.source} has over {MAX_COLUMNS:,} species. Keep those that matter.")
    for cell in distinct:
        header = parse_header(cell, wanted) or parse_header(f"*{cell}", wanted)
        if header is None or header.species is None:
            raise InputError(
                f"{sheet.place(cells.index(cell), column)}: {cell[:40]!r} is not an adsorbate. Write "
                "a formula such as *OH, or * for the bare surface; molecules belong in --molecules."
            )
        names[cell] = header.species
    return [names[cell] for cell in cells]


def pivot(
    source: str, kind: Kind, catalysts: pd.DataFrame, entries: pd.DataFrame, already_free: bool = False
) -> Tabulated:
    """Turn entries (`species`, `value` and extras) into columns, with the lowest of any repeats."""
    if len(nameless := entries.index[entries["species"].isna()]):
        raise InputError(f"{source}, row {nameless[0]}: the species is missing. Name it, or remove the row.")
    entries = entries.assign(catalyst=catalysts["catalyst"])
    lowest = entries.sort_values("value", kind="stable").drop_duplicates(["catalyst", "species"])
    by_name = catalysts.groupby("catalyst", sort=False)
    # A column belongs to the catalyst only if all of the catalyst's rows agree on it.
    constant = [name for name in catalysts.columns[1:] if by_name[name].nunique().max() <= 1]
    rows = (
        by_name[constant].first().reset_index().set_axis(catalysts.index[~entries["catalyst"].duplicated()])
    )
    species = list(entries["species"].unique())
    if len(rows) * len(species) > MAX_CELLS:
        raise InputError(f"{source}: its catalysts and species make over {MAX_CELLS:,} cells. Split it.")
    frames = {
        name: lowest.pivot(index="catalyst", columns="species", values=name)
        .reindex(index=rows["catalyst"], columns=species)
        .set_axis(rows.index)
        .rename_axis(columns=None)
        for name in entries.columns.difference(["catalyst", "species"])
    }
    repeats = entries.drop(index=lowest.index)["catalyst"].unique()
    note = f"Where a species has several entries the lowest energy was kept: {listing(repeats)}."
    values = frames.pop("value")
    headers = {name: name for name in species}
    return Tabulated(
        source, kind, rows, values, headers, frames, None, already_free, (note,) if len(repeats) else ()
    )


def _with_full_names(source: str, catalysts: pd.DataFrame) -> pd.DataFrame:
    names = full_names(catalysts, IDENTITY)
    # A slip of the pen would split one catalyst into two, yet Co and CO must not be merged.
    spellings = names.drop_duplicates()
    plain = spellings.str.normalize("NFKC").str.casefold().str.replace(r"\.(?= |$)", "", regex=True)
    if plain.duplicated().any():
        first, second = spellings[plain == plain[plain.duplicated()].iloc[0]].index[:2]
        raise InputError(
            f"{source}, rows {first} and {second}: {names[first]!r} and {names[second]!r} differ only in "
            "spelling. Write them alike if they are one catalyst, and tell them further apart if not."
        )
    return catalysts.assign(catalyst=names)


def _refuse_unexplained_repeats(source: str, labels: pd.DataFrame, species: pd.Series) -> None:
    """Stop where taking the lowest of a species' entries might merge two catalysts."""
    attempts = [labels[title] for title in labels.columns if _ATTEMPT.fullmatch(column_key(title))]
    repeats = labels.groupby([labels["catalyst"], species, *attempts], dropna=False)
    for title in labels.columns[1:]:
        if len(rows := labels.index[repeats[title].transform("nunique") > 1]):
            raise InputError(
                f"{source}, row {rows[0]}: {labels['catalyst'][rows[0]]} has several energies of "
                f"{species[rows[0]]}, which differ in {title}. If they are different catalysts, give each "
                f"its own name. To keep the lowest, rename the column `{title} site`."
            )
