"""The lines behind the page's Pourbaix diagram."""

from typing import Any

import numpy as np
import pandas as pd
from ase.data import chemical_symbols

from sabatier.report.catalysts import Catalysts
from sabatier.report.figures import pourbaix as drawing
from sabatier.report.typography import with_symbols
from sabatier.screening.selectivity import BLOCKERS
from sabatier.screening.stability.pourbaix import WATER_WINDOW, Pourbaix


def pourbaix_data(catalysts: Catalysts) -> dict[str, Any] | None:
    """Give the states of each metal's sites, or None if only the bare site is known.

    A state's free energy is `plane` · (pH, U, 1), plus `factor` times the catalyst's number in `column`.
    """
    stability = catalysts.analysis.stability
    if "resting_state" not in stability.table:
        return None
    service, states = stability.service, {}
    zeros = pd.DataFrame(0.0, [0], stability.adsorption.columns)
    for metal in ["", *sorted(set(stability.table.get("metal", ())).intersection(chemical_symbols))]:
        found = Pourbaix.of(zeros, metal, pd.Series([0.0 if metal else np.nan]), service.concentration)
        states[metal] = [
            _state(*pair) for pair in zip(found.energies.columns, found.planes.tolist(), strict=True)
        ]
    return {
        "states": states,
        "ph": service.ph,
        "acidity": drawing.ph_span(service.ph),
        "potentials": drawing.POTENTIALS,
        "room": drawing.ROOM,
        "leastNamed": drawing.LEAST_NAMED,
        "narrow": drawing.NARROW,
        "water": WATER_WINDOW,
        "potential": service.potential,
    }


def _state(name: str, plane: list[float]) -> dict[str, Any]:
    kind = drawing.state_kind(name)
    state = {"label": with_symbols(drawing.state_name(name)), "fill": drawing.FILLS[kind], "plane": plane}
    if name in BLOCKERS:
        return state | {"column": f"energy {name}", "factor": 1}
    return state | ({"column": "formation_energy", "factor": -1} if kind == drawing.DISSOLVED else {})
