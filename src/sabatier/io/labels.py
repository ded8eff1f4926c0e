"""The labels of a data set, as `write_csv` wrote them or as a spreadsheet saved them again."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sabatier.core.errors import InputError
from sabatier.core.source import Source
from sabatier.io.tables.cells import carried, is_text, numbers, texts
from sabatier.io.tables.sheet import Sheet, column_key, read_sheet
from sabatier.io.tables.tabulated import summary_rows
from sabatier.io.tables.units import with_units_in_header

# Found in any letter case, and text whatever they look like: 007 and NA are names.
NAMES = ("id", "group", "adsorbate", "role", "site", "site_atoms")
_TRUTHS = {"true": True, "false": False}


def read_labels(source: Source, numeric: Sequence[str] = (), worksheet: str | None = None) -> pd.DataFrame:
    """Read a table, indexed by the row numbers that its user sees. Columns in `numeric` must hold numbers."""
    wanted = set(map(column_key, numeric))
    sheet = _only_data(read_sheet(source, lambda cell: column_key(cell) in {*NAMES, *wanted}, worksheet))
    columns: dict[str, object] = {}
    for column, title in enumerate(sheet.header):
        key = column_key(title)
        if (name := key if key in NAMES else title) in columns:
            raise InputError(f"{source.name} has two columns named {name}. Rename one.")
        if key in wanted:
            columns[name] = numbers(sheet, column)
        elif key in ("id", "group"):
            columns[name] = pd.Series(texts(sheet.columns[column]), dtype="str")
        else:
            columns[name] = _text(sheet.columns[column]) if key in NAMES else _typed(sheet, column)
    labels = pd.DataFrame(columns).set_axis(list(sheet.rows))
    if "id" in labels and (repeated := labels["id"].duplicated() & (labels["id"] != "")).any():
        row, name = next(iter(labels["id"][repeated].items()))
        raise InputError(f"{source.name}, row {row}: the id {name!r} is repeated. Rename it.")
    return labels


def _only_data(sheet: Sheet) -> Sheet:
    """Leave out the row of units and, where no id tells them apart, the totals that people add."""
    stated = with_units_in_header(sheet)
    # A column in another unit takes that into its name, so that it cannot pass for one in eV.
    titles = zip(sheet.header, stated.header, strict=True)
    sheet = replace(stated, header=[old if new == f"{old} (ev)" else new for old, new in titles])
    if sheet.find("id") is not None:
        return sheet
    return sheet.without([*summary_rows(sheet).index, *([0] if _starts_with_other_units(sheet) else [])])


def _starts_with_other_units(sheet: Sheet) -> bool:
    """Recognise a row such as `,Å,-`: it has no name and no number, and words above numbers."""
    filled = [cells for cells in sheet.columns if cells[0].strip()]
    return (
        not sheet.columns[0][0].strip()
        and all(is_text(cells[:1]) or cells[0].strip() == "-" for cells in filled)
        and any(not is_text(cells[1:]) for cells in filled)
    )


def _text(cells: Sequence[str]) -> pd.Series:
    codes, distinct = pd.factorize(np.array(cells, dtype=object))
    return pd.Series(np.array([text or None for text in texts(distinct.tolist())])[codes], dtype="str")


def _typed(sheet: Sheet, column: int) -> pd.Series:
    cells = sheet.columns[column]
    distinct = {cell.strip().lower() for cell in set(cells)}
    if distinct <= _TRUTHS.keys():
        return pd.Series([_TRUTHS[cell.strip().lower()] for cell in cells])
    # The Miller indices 1 1 1 are no number with spaces in it.
    if any(" " in cell for cell in distinct):
        return _text(cells)
    values = carried(sheet, column)
    return values.astype(float if values.hasnans else int) if values.dtype == "Int64" else values
