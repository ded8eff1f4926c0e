"""Whether a catalyst lasts, in plain words."""

import pandas as pd

from sabatier.report.typography import number, series
from sabatier.screening.stability.assessment import MARGINS, Service
from sabatier.screening.stability.sintering import format_duration

_VERBS = {"sinters": "sinters", "dissolves": "dissolves", "above hull": "may decompose"}


def fate(site: pd.Series) -> str:
    """Say what happens to a catalyst, as in "sinters and dissolves"; nothing if it fails no test."""
    failed = [_VERBS[flag] for flag, margin in MARGINS.items() if site.get(margin, 0) < 0]
    return series(failed) if failed else ""


def reasons(site: pd.Series, service: Service) -> list[tuple[str, bool]]:
    """Explain each test that a row of the stability table took, and say whether it failed."""
    explain = {"sinters": _sintering, "dissolves": _dissolution, "above hull": _hull}
    found = [
        (explain[flag](site, service), bool(site[margin] < 0))
        for flag, margin in MARGINS.items()
        if pd.notna(site.get(margin))
    ]
    # Passing the other tests says nothing of the electrolyte.
    untested = found and pd.isna(site.get("dissolution_margin"))
    return found + ([("Its dissolution was not assessed.", False)] if untested else [])


def _sintering(site: pd.Series, service: Service) -> str:
    formation = site["formation_energy"]
    if formation <= 0:
        return f"The atom lies {number(-formation)} eV below the bulk metal, so clusters do not pay."
    law = "" if site["in_fitted_range"] else " (extrapolated)"
    stay = f"stays put for {format_duration(site['lifetime_s'])} at {service.temperature:g} K{law}"
    link = "and it" if site["sintering_margin"] < 0 else "but it"
    return f"Clusters pay by {number(formation)} eV an atom, {link} {stay}."


def _dissolution(site: pd.Series, service: Service) -> str:
    point = f"At {number(site['working_potential'])} V and pH {service.ph:g}"
    margin = site["dissolution_margin"]
    if margin < 0:
        return f"{point} it gains {number(-margin)} eV by leaving as {site['resting_state']}."
    return f"{point} it would cost {number(margin)} eV to dissolve."


def _hull(site: pd.Series, service: Service) -> str:
    height = service.hull_limit - site["hull_margin"]
    return f"Its bulk lies {number(height)} eV/atom above the hull, and the limit is {service.hull_limit:g}."
