"""Which broken runs of a tree bear on the shortlist, and so are the first to repeat."""

import pandas as pd

from sabatier.collection.skipped import cause_of, with_catalysts
from sabatier.core.errors import listing
from sabatier.screening.findings import Finding
from sabatier.screening.uncertainty import TOP

_FAIR_CHANCE = 0.1


def runs_to_repeat(runs: pd.DataFrame, ranking: pd.DataFrame) -> pd.DataFrame:
    """List the skipped runs whose energy a contender lacks, best first, then those that lost a whole row.

    A contender is in the top ten, or has a fair chance of it.
    """
    runs = with_catalysts(runs)
    places = ranking.drop_duplicates("catalyst").set_index("catalyst")
    skipped = runs[(runs["status"] == "skipped") & runs["catalyst"].notna()].join(
        places[["rank", "top_ten_chance", "estimated"]], on="catalyst"
    )
    contends = (skipped["rank"] <= TOP).fillna(False) | (skipped["top_ten_chance"] >= _FAIR_CHANCE)
    # A run that cannot be read may be any of the missing ones.
    needed = [
        bool(missing) and (role == "unknown" or species in missing.split())
        for role, species, missing in skipped[["role", "species", "estimated"]].fillna("").to_numpy()
    ]
    has_row = skipped["catalyst"].isin(runs.loc[runs["status"] == "used", "catalyst"])
    lost = ~has_row & (skipped["role"] == "surface")
    chosen = skipped[(contends & pd.Series(needed, skipped.index, bool)) | lost]
    return chosen.sort_values("rank", kind="stable", ignore_index=True)[
        ["path", "catalyst", "species", "rank", "reason"]
    ]


def repeat_findings(runs: pd.DataFrame, ranking: pd.DataFrame) -> list[Finding]:
    if (repeats := runs_to_repeat(runs, ranking)).empty:
        return []
    causes = [
        f"{path} ({cause_of(reason)[:1].lower()}{cause_of(reason)[1:]})"
        for path, reason in repeats[["path", "reason"]].to_numpy()
    ]
    message = f"The shortlist may change once these runs are mended, the best first: {listing(causes)}."
    return [Finding("warning", "repeat", message, tuple(repeats["catalyst"].unique()))]
