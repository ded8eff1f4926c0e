"""The rows and columns of a user's table that a formula can be fitted to."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sabatier.core.errors import InputError, listing
from sabatier.core.source import Source
from sabatier.core.words import counted
from sabatier.io.tables.cells import is_text, numbers, texts
from sabatier.io.tables.sheet import Sheet, read_sheet
from sabatier.io.tables.tabulated import summary_rows
from sabatier.learning.formulas.columns import matches, position
from sabatier.learning.formulas.folds import Rows
from sabatier.learning.formulas.printing import Names
from sabatier.learning.formulas.samples import Samples
from sabatier.learning.formulas.tree import Floats

MIN_ROWS, FEW_ROWS, MAX_ROWS = 6, 20, 200_000
MAX_FEATURES = 50
MIN_GROUPS = 3
UNTITLED = "column 1"  # what the reader calls a first column without a name
LARGEST = 1e60  # so that sums of squares stay in range


@dataclass(frozen=True)
class Data:
    """Complete rows only. `rows` holds their numbers in the file, and `notes` says what was left out.

    Columns are spelled as in `header`, whatever letter case they were asked for in.
    """

    source: Source
    header: list[str]
    target: str
    group: str | None
    names: Names
    samples: Samples
    groups: Rows | None
    rows: list[int]
    notes: list[str]

    def units(self, given: Mapping[str, str]) -> dict[str, str]:
        """Return the unit of the target and then of each feature."""
        by_name = {
            self.header[position(name, self.header, self.source.name)]: str(unit)
            # An exact name comes last, and so wins.
            for name, unit in sorted(given.items(), key=lambda pair: pair[0] in self.header)
            if matches(name, self.header)
        }
        needed = [self.target, *self.names.columns]
        if lacking := [name for name in needed if name not in by_name]:
            raise InputError(
                f"{self.source.name}: no unit is given for {listing(lacking)}. Give one for the target and "
                f'each feature, such as "{lacking[0]}=eV", or "{lacking[0]}=1" for a pure number.'
            )
        return {name: by_name[name] for name in needed}


def read_data(
    source: Source, target: str, features: Iterable[str] | None, group: str | None, sheet_name: str | None
) -> Data:
    """Read the columns named; without `features`, every other column of numbers is one."""
    chosen = [] if features is None else list(features)
    wanted = [target, group or target, *chosen]
    sheet = read_sheet(source, lambda cell: matches(cell, wanted), sheet_name)

    def spelled(name: str) -> str:
        return sheet.header[position(name, sheet.header, source.name)]

    notes: list[str] = []
    sheet = _without_summaries(sheet, notes)
    target, group = spelled(target), None if group is None else spelled(group)
    if features is None:
        chosen = [name for name in _numeric_columns(sheet, notes) if name not in (target, group)]
    chosen = list(dict.fromkeys(map(spelled, chosen)))
    if target in chosen:
        raise InputError(f"{source.name}: {target} is the target. Take it out of --features.")
    if not 0 < len(chosen) <= MAX_FEATURES:
        raise InputError(
            f"{source.name}: there are {len(chosen)} features. Name 1 to {MAX_FEATURES} with --features."
        )
    if len(sheet.rows) > MAX_ROWS:
        raise InputError(f"{source.name} has over {MAX_ROWS:,} rows. Give a random sample of them.")

    table = pd.DataFrame({name: _numbers(sheet, name) for name in (target, *chosen)}, index=list(sheet.rows))
    table = _varying(source.name, table, notes)
    gaps = table.isna()
    if group is not None:
        labels = pd.Series(texts(sheet.columns[sheet.header.index(group)]), index=list(sheet.rows))
        gaps[group] = labels == ""
    table = _varying(source.name, _complete(source.name, table, gaps, notes), notes)
    groups = None if group is None else _groups(source.name, group, labels[table.index])

    inputs = table.iloc[:, 1:]
    if groups is None and 2 * (distinct := len(inputs.drop_duplicates())) <= len(inputs):
        # Split at random, nearly every tested row would have been seen.
        if distinct >= MIN_GROUPS:
            groups = np.asarray(inputs.groupby(list(inputs.columns), sort=False).ngroup(), np.intp)
        cases = f"The {len(inputs):,} rows hold only {distinct:,} different sets of features"
        notes.append(
            f"{cases}, too few to hold any out, so cv_rmse is the error on a repeat of a known case."
            if groups is None
            else f"{cases}. Repeats stay in one fold, so that cv_rmse is the error on a new case."
        )
    # A column that is never positive, such as a binding energy, is searched as its negative.
    signs = np.where(inputs.max() <= 0, -1, 1)
    values = np.ascontiguousarray((inputs.to_numpy() * signs + 0.0).T)
    names = Names(tuple(inputs.columns), tuple(signs.tolist()))
    samples = Samples(values, table[target].to_numpy(), values)
    return Data(source, sheet.header, target, group, names, samples, groups, table.index.tolist(), notes)


def _without_summaries(sheet: Sheet, notes: list[str]) -> Sheet:
    if len(summaries := summary_rows(sheet)):
        rows = listing(f"{sheet.rows[row]} ({summaries[row]})" for row in summaries.index)
        notes.append(f"Rows that are summaries or comments are left out: {rows}.")
    return sheet.without(summaries.index)


def _numeric_columns(sheet: Sheet, notes: list[str]) -> list[str]:
    names = [name for name, cells in zip(sheet.header, sheet.columns, strict=True) if not is_text(cells)]
    # pandas writes its row numbers without a title, and in a sorted table they would explain the target.
    if UNTITLED in names:
        names.remove(UNTITLED)
        notes.append("The first column has no name, so it is taken to number the rows and is left out.")
    return names


def _numbers(sheet: Sheet, name: str) -> Floats:
    column = sheet.header.index(name)
    if is_text(sheet.columns[column]):
        raise InputError(
            f"{sheet.source}: column {name} holds text, and a formula needs numbers. "
            "Name another column, or replace each word by a number that describes it."
        )
    values = numbers(sheet, column)
    sizes = np.nan_to_num(np.abs(values))
    if sizes.max() > LARGEST or 0 < sizes.max() < 1 / LARGEST:
        raise InputError(
            f"{sheet.place(row := int(sizes.argmax()), column)}: {values[row]:g} is outside "
            f"{1 / LARGEST:g} to {LARGEST:g}. Rescale the column, or take its logarithm."
        )
    return values


def _varying(source: str, table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Leave out the features that have one value or none."""
    flat = table.columns[table.nunique() < 2]
    if table.columns[0] in flat:
        raise InputError(
            f"{source}: {flat[0]} does not vary, so there is nothing to explain. Check --target."
        )
    if len(flat) == len(table.columns) - 1:
        raise InputError(f"{source}: no feature varies ({listing(flat)}). Name others with --features.")
    if len(flat):
        notes.append(f"Columns that do not vary are left out: {listing(flat)}.")
    return table.drop(columns=flat)


def _complete(source: str, table: pd.DataFrame, gaps: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    lost, gapped = table.index[gaps.any(axis=1)], listing(gaps.columns[gaps.any()])
    table = table.drop(index=lost)
    if len(table) < MIN_ROWS:
        cure = f"Fill the empty cells of {gapped}, or leave those columns out." if len(lost) else "Add rows."
        rows = counted(len(table), "complete row")
        raise InputError(f"{source} has {rows}, and a formula needs {MIN_ROWS}. {cure}")
    if len(lost):
        notes.append(f"Rows with an empty cell in {gapped} are left out: {listing(lost)}.")
    if len(table) < FEW_ROWS:
        notes.append(f"With {len(table)} rows, a formula can fit by chance, and its errors are rough.")
    return table


def _groups(source: str, name: str, labels: pd.Series) -> Rows:
    codes = pd.factorize(labels)[0]
    if (count := codes.max() + 1) < MIN_GROUPS:
        raise InputError(
            f"{source}: column {name} has {counted(count, 'distinct value')}, and folds need "
            f"{MIN_GROUPS} groups. Choose another --group."
        )
    return codes
