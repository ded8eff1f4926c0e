"""Put the catalysts in order, with everything that bears on each one's place."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from sabatier.chemistry.table import Origin
from sabatier.screening.filters import Condition, refuse_unknown, select
from sabatier.screening.flags import SLOW_CHEMICAL_STEP, Texts, joined
from sabatier.screening.mechanism import NERNST, Floats, Indices, Limits, Mask, Mechanism
from sabatier.screening.review import Review
from sabatier.screening.selectivity import margin, pareto_front
from sabatier.screening.uncertainty import propagate
from sabatier.screening.volcano import Volcano

# A descriptor within this many eV of the apex need not move.
_AT_APEX = 0.05
_MERITS = ["selectivity", "stability_margin"]
_FIRST = [
    "rank",
    "catalyst",
    "limiting_potential",
    "overpotential",
    "limiting_step",
    "limiting_step_number",
    "selectivity",
    "estimated",
    "predicted",
    "flags",
    "limiting_potential_low",
    "limiting_potential_high",
    "top_ten_chance",
    "pareto",
]


def activity(mechanism: Mechanism, limits: Limits, ph: float | None) -> pd.DataFrame:
    equations = [step.equation for step in mechanism.steps]
    columns = {
        "limiting_potential": limits.potential,
        "overpotential": (limits.cost - mechanism.sign * mechanism.equilibrium_potential).round(12) + 0.0,
        "limiting_step": _looked_up(equations, limits.step),
        "limiting_step_number": pd.Series(limits.step_number, dtype="Int64").mask(limits.step < 0),
        "route": _looked_up(list(mechanism.reaction.routes), limits.route),
    }
    if not mechanism.electrons.all():
        columns["chemical_step"] = _looked_up(equations, limits.chemical_step)
        columns["chemical_step_energy"] = limits.chemical_energy
    if ph is not None:
        columns["limiting_potential_she"] = limits.potential - NERNST * ph
    return pd.DataFrame(columns)


def competition(
    review: Review, mechanism: Mechanism, limits: Limits, rivals: Sequence[Mechanism]
) -> pd.DataFrame:
    """Give the margin over the strongest rival, and name the estimates and predictions in use."""
    trusted = review.trusted
    used = mechanism.on_route(limits.route).reindex(columns=trusted.columns, fill_value=False)
    columns: dict[str, Floats | Texts] = {}
    margins = []
    for rival in rivals:
        found = rival.limits(trusted, review.fitted)
        columns[f"limiting_potential_{rival.reaction.name}"] = found.potential
        margins.append(margin(mechanism, limits, found))
        used |= rival.on_route(found.route).reindex(columns=trusted.columns, fill_value=False)
    for origin in (Origin.ESTIMATED, Origin.PREDICTED):
        cells = review.table.origin == origin.value
        if origin == Origin.ESTIMATED or cells.to_numpy().any():
            marks = {name: (used[name] & cells[name]).to_numpy() for name in used.columns}
            columns[origin.name.lower()] = joined(marks, " ")
    return pd.DataFrame({"selectivity": np.min(margins, axis=0) if margins else np.nan, **columns})


def directions(
    energies: pd.DataFrame, mechanism: Mechanism, limits: Limits, volcano: Volcano | None
) -> pd.DataFrame:
    """Say how each catalyst's descriptors must move to reach the apex; positive is weaker binding."""
    apex = volcano.apex if volcano else None
    # An apex that never releases its product is nothing to aim for.
    if volcano is None or apex is None or volcano.limits_at(apex).chemical_energy[0] > SLOW_CHEMICAL_STEP:
        return energies[[]]
    moves = {name: (best - energies[name]).to_numpy() for name, best in apex.descriptors.items()}
    at_apex = np.abs([*moves.values()]).max(axis=0) <= _AT_APEX
    # The volcano has no advice for a catalyst that departs from scaling and does better than its top.
    above = ~at_apex & (limits.cost < mechanism.sign * apex.limiting_potential - 1e-9)
    marks = {"at the apex": at_apex, "already above the apex": above}
    for name, move in moves.items():
        marks[f"bind {name} more weakly"] = ~above & (move > _AT_APEX)
        marks[f"bind {name} more strongly"] = ~above & (move < -_AT_APEX)
    return pd.DataFrame(
        {"direction": joined(marks, ", "), **{f"move_{name}": m for name, m in moves.items()}}
    )


def flags(set_apart: Texts, marks: Mapping[str, Mask]) -> pd.DataFrame:
    texts = joined(marks, "; ")
    texts[set_apart != ""] = "set apart: " + set_apart[set_apart != ""]
    return pd.DataFrame({"flags": texts})


def rank(
    results: pd.DataFrame,
    review: Review,
    mechanism: Mechanism,
    limits: Limits,
    ranked: Mask,
    conditions: Sequence[Condition],
) -> pd.DataFrame:
    """Filter, add the uncertainty and sort. The index still points at the rows of the table."""
    table = review.table
    passing, conditions = select(pd.concat([results, table.energies], axis=1), conditions)
    competing = ranked & passing.to_numpy()
    low, high, chance = propagate(mechanism, table.energies, table.uncertainty, limits, competing)
    overpotential = np.where(competing, results["overpotential"], np.nan)
    ranking = results.assign(
        catalyst=table.names,
        limiting_potential_low=low,
        limiting_potential_high=high,
        top_ten_chance=chance,
        pareto=pareto_front(overpotential, results.reindex(columns=_MERITS).to_numpy(float).T),
        rank=~competing,
    )[passing].sort_values(["rank", "overpotential", "catalyst"])
    ranking["rank"] = pd.Series(range(1, len(ranking) + 1), ranking.index, dtype="Int64").mask(
        ranking["rank"]
    )

    passing, unknown = select(ranking, conditions)
    refuse_unknown(unknown, [*table.catalysts.columns, *table.species, *ranking.columns])
    first = [name for name in _FIRST if name in ranking]
    ranking = ranking.loc[passing, [*first, *ranking.columns.drop(first)]]
    basis = {"reference": table.basis.reference, "corrections": table.basis.corrections}
    ranking = with_carried(ranking.assign(**basis), table.catalysts)
    return ranking[[*ranking.columns.drop(list(basis)), *basis]]


def with_carried(results: pd.DataFrame, catalysts: pd.DataFrame) -> pd.DataFrame:
    """Add the input's other columns; one whose name is taken ends in `_input`."""
    carried = catalysts.drop(columns="catalyst")
    return results.join(carried.rename(columns=lambda name: f"{name}_input" if name in results else name))


def _looked_up(labels: list[str], indices: Indices) -> Texts:
    """Return each index's label, and an empty string for -1."""
    return np.array([*labels, ""], dtype=object)[indices]
