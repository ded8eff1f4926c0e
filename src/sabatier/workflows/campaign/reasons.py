"""Say in words why a calculation was chosen."""

import numpy as np
import pandas as pd

from sabatier.learning.campaign.contest import Contest
from sabatier.workflows.campaign.belief import Belief


def explained(
    site: int, belief: Belief, contest: Contest, ranks: pd.Series, top: int
) -> tuple[str, float, str]:
    """Return the site's id, its chance of changing the shortlist, and the reason."""
    row, at, cells = (
        belief.table.iloc[site],
        np.searchsorted(contest.sites, site),
        belief.posterior.pool.cells,
    )
    species, rank, siblings = row["adsorbate"], ranks[row["group"]], belief.table[cells == cells[site]]
    decides, unseats = contest.decides[at].mean(), contest.unseats[at].mean()
    wins = contest.wins[contest.owners[at]].mean()
    if belief.is_estimated[site]:
        basis, role = f"an estimated {species}", "would replace the estimate"
    elif siblings["computed"].any():
        basis, role = f"a computed {species}", f"has {chance(decides)} to be lower still"
        role += f", and {chance(unseats)} to unseat it" if unseats else ""
    else:
        basis, role = f"a predicted {species}", f"has {chance(decides)} to be its most stable"
        basis += " outside the domain" if pd.isna(rank) and not siblings["in_domain"].all() else ""
    place = "Unranked" if pd.isna(rank) else f"Rank {rank:,}"
    reason = (
        f"{place} on {basis}, with {chance(wins)} to belong in the top {top}. "
        f"This site, at {row['free_energy']:z.2f} ± {row['error']:.2f} eV, {role}."
    )
    return row["id"], round(float(contest.changes[at].mean()), 3), reason


def chance(share: float) -> str:
    """Draws cannot tell a very small chance from none."""
    if 0.01 <= share <= 0.99:
        return f"a chance of {100 * share:.0f} %"
    return "a chance under 1 %" if share < 0.01 else "a chance over 99 %"
