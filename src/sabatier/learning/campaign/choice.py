"""Choose a batch of calculations."""

import numpy as np
from numpy.random import Generator

from sabatier.learning.campaign.contest import Contest
from sabatier.learning.campaign.pool import Mask, Pool
from sabatier.learning.examples import Floats, Rows

# What a calculation is worth beside another of the same catalyst, whose result may make it needless.
SECOND_OF_CATALYST = 0.1
_TRIES = 8


def choose(contest: Contest, untried: Mask, under_way: Mask, count: int) -> Rows:
    """Return up to `count` untried sites, the most telling first. Both masks are of the whole pool.

    Each is the likeliest to change the shortlist, given those before it and those `under_way`: a draw
    counts for less, the more of them succeed in it. So a batch does not stake all on one guess. Of a
    catalyst's adsorbates, the one that could move it most comes first.
    """
    changes, owners = contest.changes, contest.owners
    busy = under_way[contest.sites]
    successes = changes[busy].sum(axis=0).astype(np.float32)
    rows = np.flatnonzero(untried[contest.sites] & changes.any(axis=1))
    table = changes[rows].astype(np.float32)
    worth = SECOND_OF_CATALYST ** np.bincount(owners[busy], minlength=len(contest.catalysts))[owners[rows]]
    worth *= contest.sway[rows]
    chosen: list[int] = []
    for _ in range(min(count, len(rows))):
        scores = table @ (1 / (1 + successes)) * worth
        scores[chosen] = -1
        chosen.append(best := int(scores.argmax()))
        successes += table[best]
        worth[owners[rows] == owners[rows[best]]] *= SECOND_OF_CATALYST
    return contest.sites[rows[chosen]]


def survey(pool: Pool, untried: Mask, tried: Mask, count: int, random: Generator) -> Rows:
    """Return sites that stand for all kinds, when nothing can be predicted yet. The adsorbates take turns."""
    untried, tried, x = untried.copy(), tried.copy(), pool.described
    gaps = np.full(len(pool), 4.0 * x.shape[1])
    squares = np.square(x).sum(axis=1)

    def closed(site: int) -> Floats:
        """Return each site's squared distance from the nearest chosen one, if this one is chosen too."""
        return np.asarray(np.clip(squares + squares[site] - 2 * (x @ x[site]), 0, gaps))

    for site in np.flatnonzero(tried).tolist():
        gaps = closed(site)
    chosen: list[int] = []
    while len(chosen) < count and untried.any():
        counts = np.bincount(pool.species[tried], minlength=pool.shape[0])[pool.species]
        sites = np.flatnonzero(untried & (counts == counts[untried].min()))
        visits = np.bincount(pool.catalysts[tried], minlength=pool.shape[1])[pool.catalysts[sites]]
        sites = sites[visits == visits.min()]
        # As in k-means++: of a few far sites, the one that leaves the rest nearest to a chosen one.
        odds = gaps[sites] + 1e-9
        site = min(random.choice(sites, _TRIES, p=odds / odds.sum()), key=lambda site: closed(site).sum())
        gaps, untried[site], tried[site] = closed(site), False, True
        chosen.append(site)
    return np.array(chosen, dtype=np.intp)
