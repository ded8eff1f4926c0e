"""Decide what to compute next and say why, or say that the search may stop."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from numpy.random import Generator

from sabatier.learning.campaign.choice import choose, survey
from sabatier.learning.campaign.contest import Contest, Effort
from sabatier.learning.campaign.goal import HOPELESS, Goal
from sabatier.learning.campaign.pool import Mask
from sabatier.learning.examples import Rows
from sabatier.screening.analysis import Analysis
from sabatier.screening.uncertainty import TOP
from sabatier.workflows.campaign.belief import SURVEY, Belief
from sabatier.workflows.campaign.reasons import explained
from sabatier.workflows.campaign.record import Choices

Status = Literal["surveying", "searching", "settled", "exhausted"]
_MOST_FAILURES = 3 * SURVEY  # after which the survey gives up an adsorbate that will not stay on any site


@dataclass(frozen=True)
class Batch:
    """
    Attributes:
        picks: The id, the chance of changing the shortlist, and the reason.
        risk: The chance that a catalyst off the shortlist beats one on it by more than the tolerance.
        chances: Of each catalyst, to belong on the shortlist.
    """

    status: Status
    picks: Sequence[tuple[str, float | None, str]] = ()
    shortlist: list[str] = field(default_factory=list)
    risk: float | None = None
    chances: pd.Series = field(default_factory=lambda: pd.Series(dtype=float))


def next_batch(
    belief: Belief, ranked: tuple[Analysis, Goal] | None, choices: Choices, passing: Mask, random: Generator
) -> Batch:
    """Fill the calculations under way up to the count. Only `passing` sites are surveyed."""
    sites, pool = belief.sites, belief.posterior.pool
    tried = sites["tried"].to_numpy()
    untried = ~tried & sites["base"].notna().to_numpy()
    under_way = tried & (sites["energy"].isna() & ~sites["failed"]).to_numpy()
    count = max(0, choices.count - int(under_way.sum()))

    unknown = passing & ((belief.evidence < SURVEY) & (sites["failures"] < _MOST_FAILURES)).to_numpy()
    if (unknown & (untried | under_way)).any():
        surveyed = survey(pool, untried & unknown, tried & ~sites["failed"].to_numpy(), count, random)
        reason = "Too little is known of {} to predict it. This site is unlike the others chosen."
        return Batch(
            "surveying", [(sites["id"][s], None, reason.format(sites["adsorbate"][s])) for s in surveyed]
        )
    if ranked is None:
        return Batch("exhausted")

    analysis, goal = ranked
    allowed, shortlist = _field(belief, analysis, goal, choices.top)
    if not len(shortlist):
        return Batch("exhausted")
    contest = Contest.play(belief.posterior, goal, shortlist, allowed, Effort.suited(pool, count), random)
    status: Status = "settled"
    chosen = np.zeros(0, np.intp)
    if not contest.is_settled(choices.tolerance, untried | under_way):
        chosen = choose(contest, untried, under_way, count)
        has_more = under_way.any() or contest.changes[untried[contest.sites]].any()
        status = "searching" if has_more else "exhausted"
    ranks = analysis.ranking.drop_duplicates("catalyst").set_index("catalyst")["rank"]
    picks = [explained(site, belief, contest, ranks, len(shortlist)) for site in chosen.tolist()]
    chances = pd.Series(contest.chances(pool.shape[1]), belief.catalysts)
    return Batch(
        status, picks, belief.catalysts[shortlist].tolist(), contest.risk(choices.tolerance), chances
    )


def _field(belief: Belief, analysis: Analysis, goal: Goal, top: int | None) -> tuple[Mask, Rows]:
    """Return the sites of the catalysts that can still earn a rank, and the best of those catalysts."""
    sites, pool, ranking = belief.sites, belief.posterior.pool, analysis.ranking
    # One that a prediction set apart may yet be ranked, once it is computed.
    is_open = ranking["rank"].notna() | (ranking.get("predicted", "") != "")
    order = belief.catalysts.get_indexer(pd.Index(ranking.loc[is_open, "catalyst"].unique()))
    allowed = np.isin(pool.catalysts, order) & ~sites["failed"].to_numpy()
    rows = np.flatnonzero(allowed)
    if len(rows):
        costs = goal.costs(pool.lowest(belief.posterior.means[rows, None], rows))[0][:, 0]
        order = order[np.isin(order, np.unique(pool.catalysts[rows])[costs < HOPELESS])]
    order = order[np.isin(order, pool.catalysts[rows])]
    # Of a few catalysts, a top ten would be all.
    return allowed, order[: top or min(TOP, -(-len(order) // 4))]
