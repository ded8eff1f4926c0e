"""Which broken runs of a tree bear on the shortlist, and so are the first to repeat."""

import pandas as pd

from sabatier.chemistry.species import BARE
from sabatier.collection.skipped import cause_of, with_catalysts
from sabatier.core.errors import listing
from sabatier.screening.findings import Finding
from sabatier.screening.uncertainty import TOP

_FAIR_CHANCE = 0.1


def runs_to_repeat(runs: pd.DataFrame, ranking: pd.DataFrame) -> pd.DataFrame:
    """List the skipped runs whose energy a contender lacks, best first, then those that lost a whole row.

    A contender is in the top ten, has a fair chance of it, or lacks too much to be ranked.
    """
    runs = with_catalysts(runs)
    places = ranking.drop_duplicates("catalyst").set_index("catalyst")
    skipped = runs[(runs["status"] == "skipped") & runs["catalyst"].notna()].join(
        places[["rank", "top_ten_chance", "estimated", "route"]], on="catalyst"
    )
    used = runs[runs["status"] == "used"]
    known = set(zip(used["catalyst"], used["species"], strict=True))

    def is_missed(run: pd.Series) -> bool:
        if pd.isna(run["route"]):
            # Without a row, a catalyst was filtered out or has no bare surface.
            return run["role"] == "surface" and (run["catalyst"], BARE) not in known
        if pd.notna(run["rank"]) and run["rank"] > TOP and run["top_ten_chance"] < _FAIR_CHANCE:
            return False
        if run["role"] == "unknown":
            # A run that cannot be read may be any of the missing ones.
            return bool(run["estimated"] or not run["route"])
        is_needed = run["species"] in run["estimated"].split() or not run["route"]
        return is_needed and (run["catalyst"], run["species"]) not in known

    chosen = skipped.loc[[label for label, run in skipped.iterrows() if is_missed(run)]]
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
