"""A table of energies as it was written, whatever its layout."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from sabatier.chemistry.conversion import Kind
from sabatier.core.errors import InputError, listing
from sabatier.io.tables.cells import carried, is_text, texts
from sabatier.io.tables.sheet import Sheet

NAME_COLUMNS = ("catalyst", "name", "id", "surface", "surface_name", "material", "system")
_NO_CATALYST = (
    r"# .*|(?:(?:grand )?totals?|sum|count|mean|average|avg|median|min(?:imum)?|max(?:imum)?"
    r"|sd|std|(?:std?|standard)\W*dev(?:iation)?|variance|mae|rmse)[.:]?"
)


@dataclass(frozen=True)
class Tabulated:
    """Numbers in eV, one catalyst a row, before any reference or correction is applied.

    Every frame is indexed by the row number in the file. `values` has a column for each adsorbate
    and, for total energies, one for the bare surface; `headers` gives their names as written.
    `extras` holds frames of the same shape for `correction`, `uncertainty`, `origin` and
    `harmonic` (corrections from frequencies). `molecules` are those of a CatMAP table.
    """

    source: str
    kind: Kind
    catalysts: pd.DataFrame
    values: pd.DataFrame
    headers: Mapping[str, str]
    extras: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    molecules: Mapping[str, float] | None = None
    already_free: bool = False
    notes: tuple[str, ...] = ()

    def where(self, keep: pd.Series) -> "Tabulated":
        extras = {name: frame[keep] for name, frame in self.extras.items()}
        return replace(self, catalysts=self.catalysts[keep], values=self.values[keep], extras=extras)


def name_column(sheet: Sheet, taken: Collection[int]) -> int:
    """Return the column that names the rows: `catalyst`, or else the first with text."""
    text = (i for i, cells in enumerate(sheet.columns) if i not in taken and is_text(cells))
    for column in (sheet.find("catalyst"), next(text, None), sheet.find(*NAME_COLUMNS)):
        if column is not None and column not in taken:
            return column
    raise InputError(
        f"{sheet.source}: no column of {listing(sheet.header)} names the rows. Add one, `catalyst`."
    )


def catalyst_columns(sheet: Sheet, names: int, taken: Collection[int]) -> pd.DataFrame:
    """Return the rows' names, and the columns that are only carried along."""
    columns = {"catalyst": pd.Series(texts(sheet.columns[names]), dtype="str")}
    for column, title in enumerate(sheet.header):
        if column != names and column not in taken:
            columns[f"{title} ({column + 1})" if title in columns else title] = carried(sheet, column)
    return pd.DataFrame(columns).set_axis(pd.Index(sheet.rows))


def is_summary(catalysts: pd.DataFrame) -> pd.Series:
    """Mark the rows of statistics that a spreadsheet has below its data, and those commented out."""
    return catalysts["catalyst"].str.fullmatch(_NO_CATALYST, case=False)


def summary_rows(sheet: Sheet) -> pd.Series:
    """Return the labels of a spreadsheet's totals, means and comments, which would pass for data, by row."""
    labels = pd.DataFrame({"catalyst": texts(sheet.columns[0])})
    summary = is_summary(labels)
    # Where most rows are labelled "min" or "max", say, those are kinds of data.
    found: pd.Series = labels.loc[summary & (summary.mean() < 0.5), "catalyst"]
    return found


def require_names(source: str, catalysts: pd.DataFrame) -> None:
    if len(nameless := catalysts.index[catalysts["catalyst"] == ""]):
        raise InputError(
            f"{source}, row {nameless[0]}: the catalyst has no name. Give it one, or remove the row."
        )
