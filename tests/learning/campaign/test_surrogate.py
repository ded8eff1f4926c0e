"""The surrogate, against a Gaussian process that is written out in full."""

import numpy as np
import pytest

from sabatier.learning.campaign.pool import Results
from sabatier.learning.campaign.surrogate import OPEN_OFFSET, SHARED, Surrogate
from tests.learning.campaign.pools import results_of, toy_pool


def test_the_posterior_is_that_of_the_dense_process():
    pool, energies = toy_pool(catalysts=15, species=2)
    random = np.random.default_rng(0)
    sites = random.permutation(len(pool))[:30]
    foreign = np.arange(30) < 5
    results = Results(sites, energies[sites] + 0.3 * foreign, foreign)
    prior = Surrogate.learn(pool, results, random)
    posterior = prior.given(results)

    alike = SHARED * (pool.cells[:, None] == pool.cells) + (1 - SHARED) * np.eye(len(pool))
    whole = prior.basis.astype(float) @ prior.basis.T + np.outer(prior.noise, prior.noise) * alike
    offsets = np.eye(2)[pool.species[sites]] * (OPEN_OFFSET * prior.scales[sites] * foreign)[:, None]
    gain = np.linalg.solve(whole[np.ix_(sites, sites)] + offsets @ offsets.T, whole[sites]).T
    covariance = whole - gain @ whole[sites]
    assert posterior.means == pytest.approx(
        prior.centres + gain @ (results.energies - prior.centres[sites]), abs=1e-4
    )
    assert posterior.errors == pytest.approx(np.sqrt(covariance.diagonal().clip(0)), abs=1e-4)
    drawn = np.cov(posterior.draw(np.arange(len(pool)), 20_000, random))
    assert np.abs(drawn - covariance).max() < 0.06 * covariance.max()


def test_it_learns_a_smooth_rule_and_its_intervals_hold():
    pool, energies = toy_pool(catalysts=150)
    results = results_of(np.arange(0, len(pool), 5), energies)
    posterior = Surrogate.learn(pool, results, np.random.default_rng(0)).given(results)
    unseen = posterior.own > 0
    misses = np.abs(posterior.means - energies)[unseen]
    assert misses.mean() < 0.3 * np.abs(energies - energies.mean()).mean()
    assert 0.8 < (misses < 1.645 * posterior.errors[unseen]).mean() < 0.99


@pytest.mark.parametrize(("unshifted", "low", "high"), [((), 0.099, 0.101), ((0,), 0.0, 0.05)])
def test_only_another_method_gets_a_free_offset(unshifted, low, high):
    pool, _ = toy_pool(model_error=0.05)
    results = Results(np.array([7]), pool.expected[[7]] + 0.1, np.zeros(1, bool), unshifted)
    posterior = Surrogate.learn(pool, results, np.random.default_rng(0)).given(results)
    assert low < np.median(posterior.means - pool.expected) < high
    assert posterior.means[7] == results.energies[0]


def test_before_any_result_the_errors_are_the_models():
    pool, energies = toy_pool(model_error=0.1)
    nothing = Results(np.zeros(0, int), energies[:0], np.zeros(0, bool), [0])
    posterior = Surrogate.learn(pool, nothing, np.random.default_rng(0)).given(nothing)
    assert posterior.means == pytest.approx(pool.expected)
    assert np.median(posterior.errors) == pytest.approx(0.1, rel=0.1)


def test_one_wild_result_does_not_spoil_the_rest():
    pool, energies = toy_pool(catalysts=100)
    results = results_of(np.arange(0, len(pool), 5), np.where(np.arange(len(pool)) == 0, -15, energies))
    posterior = Surrogate.learn(pool, results, np.random.default_rng(0)).given(results)
    assert np.median(np.abs(posterior.means - energies)[posterior.own > 0]) < 0.25
