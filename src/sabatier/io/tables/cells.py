"""Numbers and text from the cells of a column."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sabatier.core.errors import InputError, listing
from sabatier.io.csv_output import FORMULA_STARTS
from sabatier.io.tables.sheet import Sheet

_EMPTY = {"", "nan", "na", "n/a", "#n/a", "n.a.", "none", "null", "-", "--", "—", "?"}
# What people write for a run that gave no number, without its spaces.
_NO_RESULT = {"failed", "notconverged", "unconverged", "running", "pending", "missing", "tbd", "todo"}
_EMPTY |= _NO_RESULT
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?")
_GROUPED_BY_COMMAS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_GROUPED_BY_POINTS = re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+,\d*")
_PADDED = re.compile(r"^0\d", re.MULTILINE)


class NotNumbersError(InputError):
    """Cells of one file that should hold numbers. Each of `cells` is a place and its content."""

    def __init__(self, source: str, cells: Sequence[str]) -> None:
        super().__init__(source, cells)
        self.cells = cells

    def __str__(self) -> str:
        first, *others = self.cells
        rest = f" Nor {'are' if others[1:] else 'is'} {listing(others, separator='; ')}." if others else ""
        return (
            f"{self.args[0]}, {first} is not a number.{rest} "
            "Write one such as -0.25, or leave the cell empty."
        )


def numbers(sheet: Sheet, column: int, unit: str = "ev") -> NDArray[np.float64]:
    """Read a column of numbers, with NaN for an empty cell. A cell may repeat the column's `unit`."""
    cells = sheet.columns[column]
    if (values := _plain_numbers(cells)) is not None:
        return values
    tidy = [_tidy(cell).removesuffix(unit) for cell in cells]
    pointed = _with_decimal_points(sheet, column, tidy)
    if wrong := [
        f"row {sheet.rows[row]}, column {sheet.header[column]}: {cells[row][:40]!r}"
        for row, cell in enumerate(pointed)
        if cell not in _EMPTY and not (_NUMBER.fullmatch(cell) and np.isfinite(float(cell)))
    ]:
        raise NotNumbersError(sheet.source, wrong)
    return np.array([np.nan if cell in _EMPTY else float(cell) for cell in pointed])


def texts(cells: Sequence[str]) -> list[str]:
    """Tidy a column of text, and undo the guard that `write_csv` puts before a formula."""
    tidy = [unicodedata.normalize("NFC", cell).strip().rstrip("\0") for cell in cells]
    return [cell[1:] if cell[:1] == "'" and cell[1:].startswith(FORMULA_STARTS) else cell for cell in tidy]


def carried(sheet: Sheet, column: int) -> pd.Series:
    """Read a column that is only carried along: as numbers if nothing is lost by that, else as text."""
    cells = sheet.columns[column]
    # A facet such as 001 and a long identifier look like numbers but are not.
    if not is_text(cells[:1]) and not _PADDED.search("\n".join(cells)):
        try:
            values = pd.Series(numbers(sheet, column))
        except InputError:
            pass
        else:
            is_status = values.isna().all() and not _NO_RESULT.isdisjoint(map(_tidy, set(cells)))
            if not is_status and not (values.abs() > 2**53).any():
                return values.astype("Int64") if (values.dropna() % 1 == 0).all() else values
    return pd.Series(texts(cells), dtype="str").replace("", None)


def is_text(cells: Sequence[str]) -> bool:
    """Say whether words, and not numbers, fill most of the top of a column."""
    top = [cell for cell in map(_tidy, cells[:100]) if cell not in _EMPTY]
    return 2 * sum(not _NUMBER.fullmatch(re.sub(r",|ev$", "", cell)) for cell in top) > len(top)


def _plain_numbers(cells: Sequence[str]) -> NDArray[np.float64] | None:
    try:
        values = np.array([float(cell or "nan") for cell in cells])
    except ValueError:
        return None
    # Python also reads "inf" and "1_2".
    return None if np.isinf(values).any() or "_" in "".join(cells) else values


def _tidy(cell: str) -> str:
    return re.sub(r"[−–]", "-", unicodedata.normalize("NFKC", cell)).replace(" ", "").strip().lower()


def _with_decimal_points(sheet: Sheet, column: int, cells: list[str]) -> list[str]:
    """Settle from the whole column whether a comma is a decimal mark or groups thousands."""
    with_comma = [cell for cell in cells if "," in cell]
    others = [cell for cell in cells if "," not in cell and cell not in _EMPTY]
    if with_comma and all(_GROUPED_BY_COMMAS.fullmatch(cell) for cell in with_comma):
        if any("." in cell or cell.count(",") > 1 for cell in with_comma):
            return [cell.replace(",", "") for cell in cells]
        if any("." in cell or len(cell.lstrip("+-")) > 2 for cell in others):
            raise InputError(
                f"{sheet.place(cells.index(with_comma[0]), column)}: the comma in {with_comma[0]} may be a "
                "decimal mark or may group thousands. Write the number without a comma."
            )
    return [(c.replace(".", "") if _GROUPED_BY_POINTS.fullmatch(c) else c).replace(",", ".") for c in cells]
