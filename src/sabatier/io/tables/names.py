"""The names of catalysts that a table spreads over several columns, such as `metal` and `support`."""

import re

import pandas as pd

from sabatier.io.tables.sheet import column_key

# Rows that differ in one of these are different catalysts, and not different sites of one.
IDENTITY = re.compile(
    r"metal|dopant|composition|support|substrate|facet|termination|strain|(super)?cell|coverage"
    r"|functional|method"
)
# A wide table has no sites to choose among, so there they tell catalysts apart too.
WIDE_IDENTITY = re.compile(f"{IDENTITY.pattern}|site|coordination|environment")


def full_names(catalysts: pd.DataFrame, identity: re.Pattern[str]) -> pd.Series:
    """Extend the names by each `identity` column in which rows of one name differ."""
    names = catalysts["catalyst"]
    for title, column in catalysts.items():
        if _tells_apart(str(title), identity) and column.groupby(names).nunique().max() > 1:
            names = names + " " + column.astype("str").fillna("")
    return names.str.strip()


def with_dittos(catalysts: pd.DataFrame) -> pd.DataFrame:
    """Repeat a name that stands once beside a block of rows, as a merged cell does.

    A name that was only forgotten stays empty: in blocks, half of all rows or more have none, and
    another column tells them apart.
    """
    names = catalysts["catalyst"]
    others = catalysts[[title for title in catalysts.columns if _tells_apart(title, WIDE_IDENTITY)]]
    if (names == "").mean() < 0.5 or others.empty:
        return catalysts
    filled = catalysts.assign(catalyst=names.where(names != "").ffill().fillna(""))
    return catalysts if filled.duplicated(["catalyst", *others.columns]).any() else filled


def _tells_apart(title: str, identity: re.Pattern[str]) -> bool:
    return bool(identity.fullmatch(column_key(title)))
