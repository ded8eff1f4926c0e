"""The surrogate, against a Gaussian process that is written out in full."""

from dataclasses import replace

import numpy as np
import pytest

from sabatier.learning.campaign.pool import Results
from sabatier.learning.campaign.regression import SHARED, Regression
from sabatier.learning.campaign.surrogate import OPEN_OFFSET, Surrogate
from tests.learning.campaign.pools import results_of, toy_pool


def test_a_surprise_is_that_of_a_fit_without_the_result():
    random = np.random.default_rng(0)
    rows, cells, trust = random.normal(size=(12, 4)), np.arange(12) % 5, random.uniform(0.1, 1, 12)
    x, y = rows[:, :-1], rows[:, -1]
    smooth = x @ x.T + SHARED * (cells[:, None] == cells)
    whole, expected = smooth + np.diag((1 - SHARED) / trust), []
    for left_out, others in enumerate(~np.eye(12, dtype=bool)):
        gain = np.linalg.solve(whole[np.ix_(others, others)], whole[left_out, others])
        variance = smooth[left_out, left_out] + 1 - SHARED - gain @ whole[left_out, others]
        expected.append((y[left_out] - gain @ y[others]) / variance**0.5)
    fit = Regression(rows, cells, trust)
    assert fit.surprises == pytest.approx(expected)
    assert fit.weights == pytest.approx(x.T @ np.linalg.solve(whole, y))


def test_the_posterior_is_that_of_the_dense_process(monkeypatch):
    fit = lambda rows, cells: Regression(rows, cells, np.ones(len(rows)))  # noqa: E731
    monkeypatch.setattr(Regression, "robust", fit)
    monkeypatch.setattr(Regression, "widening", 1.0)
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
    unseen = posterior.own > 0
    drawn = (posterior.draw(np.arange(len(pool)), 20_000, random) - posterior.means[:, None])[unseen]
    assert np.quantile(drawn, 0.95, axis=1) == pytest.approx(1.645 * posterior.errors[unseen], rel=0.06)
    # The signs of two errors agree as their correlation says, whatever the tails.
    correlation = (covariance / np.outer(*[posterior.errors + 1e-9] * 2))[np.ix_(unseen, unseen)]
    assert np.sin(np.pi / 2 * np.corrcoef(np.sign(drawn))) == pytest.approx(correlation, abs=0.07)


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


@pytest.mark.parametrize("factor", [0.3, 3])
def test_errors_follow_the_surprises_when_the_prior_misjudged_them(factor):
    pool, energies = toy_pool(catalysts=150, model_error=0.1)
    results = results_of(np.arange(0, len(pool), 3), energies)
    prior = Surrogate.learn(pool, results, np.random.default_rng(0))
    posterior = replace(prior, noise=factor * prior.noise).given(results)
    unseen = posterior.own > 0
    assert 0.85 < (np.abs(posterior.means - energies) < 1.645 * posterior.errors)[unseen].mean() < 0.995


def test_an_adsorbate_with_no_result_may_be_as_far_off_as_the_others():
    pool, _ = toy_pool(species=2, model_error=0.05)
    results = results_of(np.flatnonzero(pool.species == 0)[::30], pool.expected - 2)
    posterior = Surrogate.learn(pool, results, np.random.default_rng(0)).given(results)
    assert posterior.errors[pool.species == 1] == pytest.approx(2, rel=0.25)
