"""Goals, chances and batches, against the ranking's own arithmetic, closed forms and a replay."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks import replay
from sabatier.chemistry.reaction import BUILT_IN, built_in_reaction
from sabatier.chemistry.references import measured_energies
from sabatier.learning.campaign.choice import choose, survey
from sabatier.learning.campaign.contest import Contest, Effort
from sabatier.learning.campaign.goal import HOPELESS, Goal
from sabatier.learning.campaign.pool import Pool
from sabatier.learning.campaign.posterior import FREEDOM, Posterior
from sabatier.report.replay import replay_plot
from sabatier.screening.estimates import parse_estimate
from sabatier.screening.mechanism import Mechanism
from tests.learning.campaign.pools import toy_pool

LOWEST = Goal.near(-10.0)


def contest(means, own, catalysts=None, loads=None, shortlist=(0,), contenders=1000):
    count = len(means)
    catalysts = np.arange(count) if catalysts is None else np.array(catalysts)
    pool = Pool(np.zeros((count, 1), np.float32), catalysts, np.zeros(count, int), *np.zeros((2, count)))
    loads = np.array(np.zeros((count, 1)) if loads is None else loads, np.float32)
    root = np.eye(loads.shape[1], dtype=np.float32)
    posterior = Posterior(pool, np.array(means, float), loads, root, np.zeros(count), np.array(own, float))
    effort, random = Effort(contenders, 4096), np.random.default_rng(0)
    return Contest.play(posterior, LOWEST, np.array(shortlist), np.ones(count, bool), effort, random)


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_goal_is_the_rankings_cost(name):
    mechanism = Mechanism.of(built_in_reaction(name), measured_energies(), 0.0)
    energies = np.random.default_rng(0).normal(0.3, 1, (len(mechanism.species), 300)).astype(np.float32)
    limits = mechanism.limits(pd.DataFrame(energies.T, columns=mechanism.species))
    costs = Goal.of(mechanism, mechanism.species).costs(energies)[0]
    stalled = (limits.chemical_energy > 0.75) & (
        limits.cost < mechanism.sign * mechanism.equilibrium_potential
    )
    assert costs == pytest.approx(np.where(stalled, HOPELESS, limits.cost), abs=1e-5)


def test_a_relation_and_a_term_enter_the_goal():
    mechanism = Mechanism.of(built_in_reaction("oer"), measured_energies())
    relation = parse_estimate("*OOH = *OH + 3.2").relation
    goal = Goal.of(mechanism, ["*OH", "*O", "*OOH"], [relation], {"*OOH": -0.3})
    # *O to *OOH limits: 1.0 + 3.2 + 0.1 - 0.3 - 2.0.
    assert goal.costs(np.array([[1.0], [2.0], [0.1]], np.float32))[0] == pytest.approx(2.0)
    assert goal.costs(np.array([[np.inf], [2.0], [0.1]], np.float32))[0] == HOPELESS


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 2), st.integers(-9, 9)), min_size=1, max_size=30))
def test_each_adsorbate_takes_its_lowest_site(rows):
    catalysts, species, energies = np.array(rows).T
    pool = Pool(np.zeros((len(rows), 1), np.float32), catalysts, species, energies, energies)
    lowest = pool.lowest(energies[:, None].astype(np.float32), np.arange(len(rows)))[..., 0]
    table = pd.Series(energies).groupby([species, catalysts]).min().unstack()
    assert (lowest == table.reindex(range(species.max() + 1)).fillna(np.inf)).all(axis=None)


def test_the_chances_of_two_catalysts_have_a_closed_form():
    played = contest([0.0, 0.2], [0.0, 0.2])
    gap = stats.t(FREEDOM, 0.2, 0.2 * stats.norm.ppf(0.95) / stats.t(FREEDOM).ppf(0.95))
    assert played.chances(2)[1] == pytest.approx(gap.cdf(0), abs=0.02)
    assert (played.regrets > 0.1).mean() == pytest.approx(gap.cdf(-0.1), abs=0.02)


def test_many_far_rivals_keep_a_campaign_from_settling():
    """Each is four errors away. By a normal law, all together would have a chance of 0.3 %."""
    played = contest([0.0] + [0.45] * 100, [0.0] + [0.125] * 100)
    assert not played.is_settled(0.05, np.ones(101, bool))
    assert contest([0.0, 0.45], [0.0, 0.125]).is_settled(0.05, np.ones(2, bool))


def test_the_adsorbate_that_limits_a_catalyst_is_computed_first():
    """*O has one site, which is sure to be its lowest. But only *OH, with two, can move the potential."""
    pool = Pool(np.zeros((3, 1), np.float32), np.zeros(3, int), np.array([0, 1, 1]), *np.zeros((2, 3)))
    loads, root = np.zeros((3, 1), np.float32), np.eye(1, dtype=np.float32)
    posterior = Posterior(pool, np.array([1.8, 0.4, 0.45]), loads, root, np.zeros(3), np.full(3, 0.1))
    every, random = np.ones(3, bool), np.random.default_rng(0)
    played = Contest.play(posterior, replay.oxygen_goal("orr"), np.zeros(1, int), every, Effort(9), random)
    assert choose(played, every, ~every, 1).tolist() == [1]


def test_following_only_the_contenders_keeps_their_chances():
    means, own = np.linspace(0, 2, 300), np.full(300, 0.1)
    few, every = (contest(means, own, shortlist=range(5), contenders=n).chances(300) for n in (40, 300))
    assert np.abs(few - every).max() < 0.05


def test_a_batch_does_not_stake_all_on_one_guess():
    """The first two challengers win or lose together. The third is a little less likely."""
    loads = [[0, 0], [0.2, 0], [0.2, 0], [0, 0.2]]
    played = contest(
        [0, 0.1, 0.1, 0.12, 0], [0, 1e-3, 1e-3, 1e-3, 0], None, [*loads, [0, 0]], shortlist=(0, 4)
    )
    untried, idle = np.array([0, 1, 1, 1, 0], bool), np.zeros(5, bool)
    assert choose(played, untried, idle, 2)[1] == 3
    assert choose(played, untried & (np.arange(5) != 1), np.arange(5) == 1, 1).tolist() == [3]


def test_a_batch_is_spread_over_catalysts_and_leaves_out_the_hopeless():
    played = contest([0, 0, 0.15, 50], [0.1] * 4, catalysts=[0, 0, 1, 2])
    chosen = choose(played, np.ones(4, bool), np.zeros(4, bool), 4).tolist()
    assert chosen[1] == 2
    assert sorted(chosen) == [0, 1, 2]


def test_a_site_that_may_unseat_a_computed_leader_is_chosen():
    """The leader's computed site is at the apex, but its other site may bind far too strongly."""
    played = contest([-10, -10.5, -9.9], [0, 0.1, 0], catalysts=[0, 0, 1])
    assert played.chances(2)[0] < 0.02
    assert choose(played, np.array([0, 1, 0], bool), np.zeros(3, bool), 1).tolist() == [1]


def test_a_survey_takes_turns_among_adsorbates_and_catalysts():
    pool, _ = toy_pool(catalysts=10, species=2)
    chosen = survey(pool, np.ones(len(pool), bool), np.zeros(len(pool), bool), 8, np.random.default_rng(0))
    assert np.bincount(pool.species[chosen]).tolist() == [4, 4]
    assert len(set(pool.catalysts[chosen])) == 8


def test_a_replay_finds_the_best_far_sooner_than_chance():
    pool, energies = toy_pool(catalysts=300)
    curves = replay.measure("Toy", pool, energies, Goal.near(0.7), seeds=1)
    needs = curves.groupby("policy")["median"].max()
    assert needs["suggest"] < needs["random"] / 5
    assert [line.get_label() for line in replay_plot(curves).figure.axes[0].lines] == list(replay.POLICIES)


def test_a_replay_cannot_see_the_energies_that_it_has_not_asked_for():
    pool, energies = toy_pool(catalysts=200)
    first = next(replay.campaign(pool, energies, Goal.near(0.7), replay.by_chance, 0))
    hidden = np.where(np.isin(np.arange(len(pool)), first[: replay.FIRST]), energies, np.nan)
    assert next(replay.campaign(pool, hidden, Goal.near(0.7), replay.by_chance, 0)).tolist() == first.tolist()
