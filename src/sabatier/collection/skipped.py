"""The runs that gave no number, by cause. A reason is its cause, then perhaps a colon and the details."""

import posixpath

import pandas as pd

from sabatier.core.errors import listing
from sabatier.core.words import counted

_NAMED = 5


def by_cause(runs: pd.DataFrame) -> pd.DataFrame:
    """Give the `cause`, `count` and `paths` of the skipped runs, the commonest cause first."""
    skipped = runs[runs["status"] == "skipped"]
    rows = [
        (_shared_part(group["reason"]), len(group), listing(group["path"], _NAMED))
        for _, group in skipped.groupby(skipped["reason"].map(cause_of), sort=False)
    ]
    table = pd.DataFrame(rows, columns=["cause", "count", "paths"])
    return table.sort_values("count", ascending=False, kind="stable", ignore_index=True)


def skipped_runs(runs: pd.DataFrame) -> list[str]:
    """Return a sentence for each cause."""
    return [
        f"Skipped {counted(count, 'run')} ({paths}). {cause}."
        for cause, count, paths in by_cause(runs).itertuples(index=False)
    ]


def cause_of(reason: str) -> str:
    return reason.partition(": ")[0].removesuffix(".")


def with_catalysts(runs: pd.DataFrame) -> pd.DataFrame:
    """Give a run that shows no structure the catalyst of the runs beside it, if they all have the same."""
    folders = runs["path"].map(posixpath.dirname)
    beside = runs["catalyst"].groupby(folders)
    only = beside.transform("first").where(beside.transform("nunique") == 1)
    return runs.assign(catalyst=runs["catalyst"].fillna(only.where(runs["role"] == "unknown")))


def _shared_part(reasons: pd.Series) -> str:
    first = str(reasons.iloc[0])
    return first.removesuffix(".") if (reasons == first).all() else cause_of(first)
