"""Errors, from a table of `computed` values and their `prediction`."""

import numpy as np
import pandas as pd


def scores(points: pd.DataFrame, column: str = "prediction") -> dict[str, float]:
    """Return the measures that the table's columns allow. One that is not defined is left out.

    `r_within` is the correlation once the mean of each adsorbate or element is taken off, which
    alone would give a high `r`.
    """
    points = points.dropna(subset=["computed", column])
    if points.empty:
        return {}
    pair = points[["computed", column]]
    error = pair[column] - pair["computed"]
    within = pair - pair.groupby(points["kind"]).transform("mean")
    found = {
        "count": len(points),
        "mae": error.abs().mean(),
        "rmse": np.sqrt(np.square(error).mean()),
        "r": _correlation(pair - pair.mean()),
        "r_within": _correlation(within),
    }
    if column == "prediction" and "low" in points:
        is_covered = points["computed"].between(points["low"], points["high"])
        found["coverage"] = is_covered.mean()
        found["half_width"] = ((points["high"] - points["low"]) / 2).replace(np.inf, np.nan).mean()
        found["in_domain"] = points["in_domain"].mean()
        if not points["in_domain"].all():
            found["coverage_in_domain"] = is_covered[points["in_domain"]].mean()
    return {name: np.asarray(value).item() for name, value in found.items() if np.isfinite(value)}


def _correlation(centered: pd.DataFrame) -> float:
    first, second = centered.to_numpy().T
    sizes = np.linalg.norm(first), np.linalg.norm(second)
    return float(first @ second / sizes[0] / sizes[1]) if min(sizes) > 1e-9 else np.nan
