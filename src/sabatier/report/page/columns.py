"""The columns of the page's table, with the free-energy levels that its diagram shows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sabatier.report.catalysts import Catalysts
from sabatier.report.typography import percent, printable, with_symbols
from sabatier.screening.uncertainty import COVERAGE

_LONGEST_TEXT = 300
# The heading, unit and decimals of each column that the ranking may have, in the table's order.
_KNOWN: dict[str, tuple[str, str, int | None]] = {
    "rank": ("Rank", "", 0),
    "catalyst": ("Catalyst", "", None),
    "limiting_potential": ("Limiting potential", "V vs RHE", 3),
    "limiting_potential_she": ("Limiting potential", "V vs SHE", 3),
    "limiting_potential_low": (f"{percent(COVERAGE)} from", "V", 3),
    "limiting_potential_high": (f"{percent(COVERAGE)} to", "V", 3),
    "overpotential": ("Overpotential", "V", 3),
    "top_ten_chance": ("Top-ten chance", "", 3),
    "selectivity": ("Selectivity", "V", 3),
    "stable": ("Stable", "", None),
    "promising": ("Promising", "", None),
    "limiting_step": ("Limiting step", "", None),
    "estimated": ("Estimated", "", None),
    "predicted": ("Predicted", "", None),
    "flags": ("Flags", "", None),
    "pareto": ("Pareto front", "", None),
    "stability_margin": ("Stability margin", "eV", 3),
    "resting_state": ("Resting state", "", None),
    "formation_energy": ("Formation energy", "eV", 3),
    "dissolution_potential": ("Dissolves from", "V vs RHE", 3),
    "log10_lifetime_s": ("Lifetime", "log₁₀ s", 1),
    "direction": ("To reach the apex", "", None),
    "distance_from_ideal": ("From ideal scaling", "eV", 3),
    "route": ("Route", "", None),
    "limiting_step_number": ("Step", "number", 0),
    "chemical_step": ("Worst chemical step", "", None),
    "chemical_step_energy": ("Chemical step", "eV", 3),
}


@dataclass(frozen=True)
class Column:
    """A column with no `heading` is not in the table. One without `decimals` keeps all its digits."""

    key: str
    values: pd.Series
    heading: str = ""
    unit: str = ""
    decimals: int | None = None
    carried: bool = False

    def encoded(self, rows: int) -> dict[str, Any]:
        """Return the first `rows` as plain data: numbers, or else codes into a list of labels."""
        values = self.values.iloc[:rows]
        head = {"key": self.key, "heading": self.heading, "unit": self.unit, "decimals": self.decimals}
        if pd.api.types.is_bool_dtype(values):
            values = values.map({True: "yes", False: "no"})
        if not pd.api.types.is_numeric_dtype(values):
            codes, texts = pd.factorize(values.astype(str).fillna(""))
            labels = [printable(text, _LONGEST_TEXT) for text in texts]
            ours = not self.carried and self.key != "catalyst"
            return {
                **head,
                "labels": [*map(with_symbols, labels)] if ours else labels,
                "values": codes.tolist(),
            }
        numbers = values.to_numpy(float, na_value=np.nan)
        known = np.isfinite(numbers)
        cells = np.where(known, numbers, 0)
        if self.decimals is not None:
            # Whole thousandths are shorter than decimals, and faster to write.
            cells = (cells.clip(-1e12, 1e12) * 10**self.decimals).round().astype(np.int64)
        return {**head, "values": np.where(known, cells.astype(object), np.array(None)).tolist()}


def table_columns(catalysts: Catalysts) -> list[Column]:
    """List the results, the energies and the levels, and last what the input carried along."""
    ranking, analysis = catalysts.ranking, catalysts.analysis
    known = dict(_KNOWN)
    known |= {f"move_{name}": (f"Move {name}", "eV", 3) for name in analysis.descriptors}
    for rival in (mechanism.reaction for mechanism in analysis.rivals):
        known[f"limiting_potential_{rival.name}"] = (rival.title, "V vs RHE", 3)
    # The page's header states the first two. The others would be the same in every row.
    needless = {"reference", "corrections"}
    needless |= {
        name for name, used in (("selectivity", analysis.rivals), ("pareto", catalysts.merits)) if not used
    }
    results = ranking.columns.difference([*catalysts.carried, *needless], sort=False)
    columns = [Column(key, ranking[key], *known[key]) for key in known if key in results]
    columns += [
        Column(name, ranking[name], name.replace("_", " ").capitalize())
        for name in results
        if name not in known
    ]
    marks = {"estimated": catalysts.estimated, "predicted": catalysts.predicted, "doubted": catalysts.doubted}
    for species, energies in catalysts.energies.items():
        columns.append(Column(f"energy {species}", energies, f"ΔG({species})", "eV", 3))
        for mark, rows in marks.items():
            if rows[species].any():
                columns.append(Column(f"{mark} energy {species}", rows[species].astype(int), decimals=0))
    if "metal" in catalysts.stability:
        columns.append(Column("site metal", catalysts.stability["metal"]))
    columns += [
        Column(f"level {i}", pd.Series(level), decimals=3) for i, level in enumerate(_levels(catalysts))
    ]
    return columns + [
        Column(f"input {name}", ranking[name], printable(name, 40) or "–", carried=True)
        for name in catalysts.carried
    ]


def _levels(catalysts: Catalysts) -> np.ndarray:
    """Return [state, catalyst] free energies at 0 V, each catalyst along its own route."""
    mechanism = catalysts.analysis.mechanism
    levels = np.full((1 + max(map(len, mechanism.routes)), len(catalysts.ranking)), np.nan)
    for route, name in enumerate(mechanism.reaction.routes):
        takes = (catalysts.ranking["route"] == name).to_numpy(bool)
        along = mechanism.levels(catalysts.energies[takes], route).T
        levels[: len(along), takes] = along
    return levels
