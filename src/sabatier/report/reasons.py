"""Why the leader wins: which energy parts it from the next best, and what holds back the rest."""

import numpy as np
import pandas as pd

from sabatier.report.typography import brief_step, printable
from sabatier.screening.analysis import Analysis

# A difference in potential, in V, that shows in two decimals.
CLEARLY = 0.01
NAME_LENGTH = 40


def why_it_wins(analysis: Analysis) -> list[str]:
    """Compare the leader with the first catalyst that is clearly behind it, and with all of those."""
    ranked = analysis.ranking.iloc[: analysis.ranking["rank"].count()]
    if ranked.empty:
        return []
    behind = ranked[ranked["overpotential"] >= ranked["overpotential"].iloc[0] + CLEARLY]
    if behind.empty:
        return []
    return [_duel(analysis, ranked.iloc[0], behind.iloc[0]), *_field(analysis, behind)]


def _duel(analysis: Analysis, leader: pd.Series, other: pd.Series) -> str:
    """The other's limiting step is easier on the leader. Name the energy that does most of that."""
    mechanism = analysis.mechanism
    step = [step.equation for step in mechanism.steps].index(other["limiting_step"])
    name = printable(other["catalyst"], NAME_LENGTH)
    start = f"It beats {name} by {other['overpotential'] - leader['overpotential']:.2f} V"
    equation = brief_step(other["limiting_step"])
    if step not in mechanism.routes[list(mechanism.reaction.routes).index(leader["route"])]:
        return f"{start}: its route avoids {equation}."
    rows = analysis.rows[np.array([leader.name, other.name])]
    ours, theirs = analysis.review.table.energies.loc[rows, mechanism.species].to_numpy()
    part = np.nanargmin(mechanism.coefficients[step] * (ours - theirs))
    change = ours[part] - theirs[part]
    how = f"{abs(change):.2f} eV more {'weakly' if change > 0 else 'strongly'}"
    return f"{start}: it binds {mechanism.species[part]} {how}, which eases {equation}."


def _field(analysis: Analysis, behind: pd.DataFrame) -> list[str]:
    """Count the catalysts at the two commonest limiting steps, often the two sides of a volcano."""
    if len(behind) < 2:
        return []
    faults = behind["limiting_step"].value_counts().head(2)
    parts = [f"{count:,} {_fault(analysis, str(step), count)}" for step, count in faults.items()]
    return [f"Of the {len(behind):,} behind it, {' and '.join(parts)}."]


def _fault(analysis: Analysis, equation: str, count: int) -> str:
    mechanism, ending = analysis.mechanism, "s" * (count == 1)
    amounts = mechanism.coefficients[[step.equation for step in mechanism.steps].index(equation)]
    if np.count_nonzero(amounts) != 1:
        return f"{'is' if ending else 'are'} limited by {brief_step(equation)}"
    only = np.flatnonzero(amounts)[0]
    return f"bind{ending} {mechanism.species[only]} too {'weakly' if amounts[only] > 0 else 'strongly'}"
