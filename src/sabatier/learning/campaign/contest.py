"""Play the ranking out in many joint draws of all energies, and count what each calculation would change."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.random import Generator

from sabatier.learning.campaign.goal import HOPELESS, Goal
from sabatier.learning.campaign.pool import Mask, Pool, Singles
from sabatier.learning.campaign.posterior import Posterior
from sabatier.learning.examples import Floats, Rows

FIRST_DRAWS = 32  # of every catalyst, to find the contenders
SMALL_RISK = 0.1
_SWAY_DRAWS = 128
_USUAL_SITES, _MOST_SITES = 10_000, 40_000  # of the contenders


@dataclass(frozen=True)
class Effort:
    """The most catalysts that are followed closely, and their draws: a multiple of `FIRST_DRAWS`."""

    contenders: int
    draws: int = 1024

    @classmethod
    def suited(cls, pool: Pool, count: int) -> Self:
        """Follow several catalysts for each of `count` calculations, as far as memory allows."""
        sites_each = len(pool) / pool.shape[1]
        return cls(round(np.clip(3 * count, _USUAL_SITES / sites_each, _MOST_SITES / sites_each)) + 1)


@dataclass(frozen=True, eq=False)
class Contest:
    """The outcome of each draw, for the `sites` of the contending `catalysts`.

    Attributes:
        wins: [catalyst, draw], whether it is in the top.
        decides: [site, draw], whether it is the most stable site of an adsorbate on its catalyst's route.
        unseats: [site, draw], whether it also undercuts a computed site of a shortlisted catalyst that loses.
        unproven: [site], whether it may give a number that a shortlisted catalyst only has by prediction.
        regrets: [draw], by how many V the best catalyst off the shortlist beats the worst on it.
        sway: [site], how much its adsorbate's error moves its catalyst; 1 for the adsorbate that does most.
    """

    catalysts: Rows
    sites: Rows
    owners: Rows
    wins: Mask
    decides: Mask
    unseats: Mask
    unproven: Mask
    regrets: Singles
    sway: Floats

    @classmethod
    def play(
        cls,
        posterior: Posterior,
        goal: Goal,
        shortlist: Rows,
        allowed: Mask,
        effort: Effort,
        random: Generator,
    ) -> Self:
        """Only `allowed` sites take part. The `shortlist` holds the catalysts that now fill the top."""
        pool, top = posterior.pool, len(shortlist)
        catalysts, others = _contenders(posterior, goal, shortlist, allowed, effort.contenders, random)
        sites = np.flatnonzero(allowed & np.isin(pool.catalysts, catalysts))
        owners, species = np.searchsorted(catalysts, pool.catalysts[sites]), pool.species[sites]
        energies = posterior.draw(sites, effort.draws, random)
        lowest = pool.lowest(energies, sites)
        costs, routes = goal.costs(lowest)

        field = np.vstack([costs, np.tile(others, effort.draws // FIRST_DRAWS)])
        wins = (costs <= _ranked(field, top)) & (costs < HOPELESS)
        decides = energies <= lowest[species, owners]
        decides &= (
            goal.uses[0, species, None]
            if len(goal.routes) == 1
            else goal.uses[routes[owners], species[:, None]]
        )
        listed = np.isin(catalysts, shortlist)
        is_begun = np.isin(pool.cells[sites], pool.cells[posterior.own == 0])
        unseats = decides & ~wins[owners] & (listed[owners] & is_begun)[:, None]
        rivals = np.vstack([costs[~listed], field[len(costs) :]]).min(axis=0, initial=HOPELESS)
        unproven = decides.any(axis=1) & listed[owners] & ~is_begun
        regrets = costs[listed].max(axis=0) - rivals
        sway = _sway(goal, lowest[..., :_SWAY_DRAWS], costs[:, :_SWAY_DRAWS])[species, owners]
        return cls(catalysts, sites, owners, wins, decides, unseats, unproven, regrets, sway)

    @cached_property
    def changes(self) -> Mask:
        """[site, draw], whether its result would be a number of the true top, or unseat a false one."""
        return self.decides & self.wins[self.owners] | self.unseats

    def risk(self, tolerance: float) -> float:
        """Return the chance that a catalyst off the shortlist beats one on it by more than so many V."""
        return float((self.regrets > tolerance + 1e-5).mean())

    def is_settled(self, tolerance: float, computable: Mask) -> bool:
        """Say whether the shortlist is computed, as far as sites are `computable`, and likely to stand."""
        return self.risk(tolerance) <= SMALL_RISK and not (self.unproven & computable[self.sites]).any()

    def chances(self, count: int) -> Floats:
        """Return the chance of the top for each of all `count` catalysts."""
        return np.asarray(np.bincount(self.catalysts, self.wins.mean(axis=1), count), dtype=float)


def _contenders(
    posterior: Posterior, goal: Goal, shortlist: Rows, allowed: Mask, most: int, random: Generator
) -> tuple[Rows, Singles]:
    """Return the catalysts with the best prospects, and the best [place, draw] costs of all others."""
    pool, sites, top = posterior.pool, np.flatnonzero(allowed), len(shortlist)
    catalysts = np.unique(pool.catalysts[sites])
    if len(catalysts) <= most + top:
        return catalysts, np.zeros((0, FIRST_DRAWS), np.float32)
    costs = goal.costs(pool.lowest(posterior.draw(sites, FIRST_DRAWS, random), sites))[0]
    # So few draws seldom reach the top itself, so coming near it counts too.
    places = np.searchsorted(np.sort(costs[:, :4], axis=None), costs) / 4
    prospects = (1 / (1 + places / top) ** 2).mean(axis=1)
    prospects[np.isin(catalysts, shortlist)] = np.inf
    order = np.argsort(-prospects, kind="stable")
    return np.sort(catalysts[order[: most + top]]), np.sort(costs[order[most + top :]], axis=0)[:top]


def _sway(goal: Goal, lowest: Singles, costs: Singles) -> Floats:
    """Return [adsorbate, catalyst]: how far the cost moves when that energy alone is drawn anew."""
    moves = np.empty(lowest.shape[:2])
    for species, energies in enumerate(lowest):
        redrawn = lowest.copy()
        redrawn[species] = np.roll(energies, 1, axis=1)
        moves[species] = np.abs(goal.costs(redrawn)[0] - costs).clip(max=1).mean(axis=1) + 1e-6
    return np.asarray(moves / moves.max(axis=0))


def _ranked(costs: Singles, place: int) -> Singles:
    """Return the cost at a place, from 1, in each draw."""
    return np.partition(costs.T.copy(), place - 1)[:, place - 1]
