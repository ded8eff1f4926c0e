"""From a prediction for every site to one energy for each adsorbate on each catalyst."""

from dataclasses import replace
from statistics import NormalDist

import pandas as pd

from sabatier.chemistry.corrections import Corrections
from sabatier.chemistry.table import LOWER_SITE, OUT_OF_DOMAIN, EnergyTable
from sabatier.screening.predictions import Reference, predicted_table
from sabatier.screening.uncertainty import COVERAGE

_CELL = ["group", "adsorbate"]
_WIDTH_IN_SIGMAS = 2 * NormalDist().inv_cdf((1 + COVERAGE) / 2)


def standard_deviation(sites: pd.DataFrame) -> pd.Series:
    """Return that of the normal error which has each site's 90 % interval."""
    return (sites["high"] - sites["low"]) / _WIDTH_IN_SIGMAS


def most_stable(sites: pd.DataFrame) -> pd.Series:
    """Mark the one site that stands for each adsorbate on each catalyst.

    `sites` has the columns `group`, `adsorbate`, `prediction`, `low`, `high` and `in_domain`. A site
    outside the domain must undercut the lowest inside it by more than that one's error. It cannot be
    passed over altogether: a weaker site would make a catalyst that binds too strongly look ideal.
    """
    handicapped = sites["prediction"] - standard_deviation(sites).where(sites["in_domain"], 0)
    lowest = _lowest(sites, "prediction", [*_CELL, "in_domain"])
    finalists = sites[lowest].assign(handicapped=handicapped)
    return _lowest(finalists, "handicapped", _CELL).reindex(sites.index, fill_value=False)


def table_of_sites(
    sites: pd.DataFrame, reference: Reference, corrections: Corrections | None = None
) -> EnergyTable:
    """Tabulate the free energy of the `most_stable` sites, with the model's own error.

    The catalysts' columns name each `site`, and list the adsorbates that are out of domain. If `sites`
    marks those that were `computed`, they also list the adsorbates whose best site is not among them.
    """
    best = sites[most_stable(sites)]
    best = best.assign(error=standard_deviation(best), outside=~best["in_domain"])
    if "computed" in sites:
        tried = sites[sites["computed"]].groupby(_CELL)["prediction"].min().rename("tried")
        best["lower"] = best.join(tried, on=_CELL)["tried"] - best["prediction"] > best["error"]

    def wide(column: str) -> pd.DataFrame:
        cells = best.pivot(index="group", columns="adsorbate", values=column)
        return cells.reindex(index=sites["group"].unique(), columns=sites["adsorbate"].unique())

    table = predicted_table(wide("prediction"), reference, wide("error"), corrections)
    if "site" in sites:
        names = wide("site").set_axis(table.species, axis=1).add_prefix("site_").reset_index(drop=True)
        table = replace(table, catalysts=table.catalysts.join(names))
    for name, column in {OUT_OF_DOMAIN: "outside", LOWER_SITE: "lower"}.items():
        if column in best:
            table = table.listing(name, wide(column).eq(True).set_axis(table.species, axis=1))
    return table


def _lowest(sites: pd.DataFrame, column: str, within: list[str]) -> pd.Series:
    return sites.groupby(within)[column].rank(method="first") == 1
