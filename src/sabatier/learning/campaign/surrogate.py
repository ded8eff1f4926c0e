"""A Gaussian process of what the results add to a model's energies, or of the energies themselves.

    energy = model + offset + scale × (smooth function of the site + its catalyst's part + its own part)

The function is carried by a few hundred landmarks, so an update costs milliseconds.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy.linalg import cholesky, solve_triangular

from sabatier.learning.campaign.pool import FAMILIES, FEATURES, Mask, Pool, Results, Singles
from sabatier.learning.campaign.posterior import Posterior
from sabatier.learning.campaign.regression import SHARED, Regression
from sabatier.learning.dos.evidence import Evidence, Kernel, Points, likeness
from sabatier.learning.examples import Floats, Rows

LANDMARKS = 384
FEWEST_TO_LEARN, BLOCK, MOST_BLOCKS, STEPS = 12, 400, 2, 12  # of the search for the kernel
SPREAD = 0.6  # eV, of adsorption energies about which nothing is known
METHOD_SCATTER = 0.1  # eV, by which two DFT methods differ from site to site, beyond an offset
# The distance of a usual site from the mean one, in the kernel's length: for energies, and a model's errors.
ENERGY_REACH, MODEL_REACH = 1.0, 2.0
MODEL_SCALE = 0.7  # in the model's error, with which all parts of the prior add up to that error
# Factors on the noise that is expected before any result. A model's errors are less smooth than energies.
ENERGY_NOISE, MODEL_NOISE = 4.0, 25.0
WILD = 3.5  # scales; a result beyond is most likely a failed run, and pulls no further
# The standard deviation of an offset, in scales: to the model's own method, and to any other.
KNOWN_OFFSET, OPEN_OFFSET = 0.3, 3.0
_SITES_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Surrogate:
    """The prior of every site, in eV: `centres` + `basis` @ standard normal weights, and `noise`."""

    pool: Pool
    centres: Floats
    scales: Floats
    basis: Singles
    noise: Floats

    @classmethod
    def learn(cls, pool: Pool, results: Results, random: Generator) -> Self:
        """Choose the scales and the kernel that suit the results. `given` then takes them in."""
        centres, scales = _centres_and_scales(pool, results)
        values = _standardised(results, centres, scales)
        doubts = np.where(np.isnan(pool.expected), ENERGY_NOISE, MODEL_NOISE)
        sites = results.sites
        points = Points(
            pool.described[sites], np.arange(len(sites)), pool.species[sites], values, doubts[sites]
        )
        reach = ENERGY_REACH if np.isnan(pool.expected).mean() > 0.5 else MODEL_REACH
        kernel = _kernel(points[np.flatnonzero(~results.foreign)], pool.shape[0], reach, random)
        basis, missed = _basis(pool, kernel, results.sites, random)
        noise = np.sqrt(missed + kernel.noise[pool.species] * doubts)

        offsets = (
            np.eye(pool.shape[0])[pool.species] * _offset_errors(pool, results, centres, scales)[:, None]
        )
        basis = np.hstack([basis, offsets], dtype=np.float32)
        basis *= scales[:, None]
        return cls(pool, centres, scales, basis, noise * scales)

    def given(self, results: Results) -> Posterior:
        pool, sites, width = self.pool, results.sites, self.basis.shape[1]
        # Foreign results have offsets of their own, which no other site follows.
        foreign = (
            np.eye(pool.shape[0])[pool.species[sites]]
            * (OPEN_OFFSET * self.scales[sites] * results.foreign)[:, None]
        )
        gaps = _standardised(results, self.centres, self.scales) * self.scales[sites]
        rows = np.column_stack([self.basis[sites], foreign, gaps]) / self.noise[sites, None]
        cells, of_results = np.unique(pool.cells[sites], return_inverse=True)
        fit = Regression.robust(rows, of_results)

        loads = np.hstack([self.basis, np.zeros((len(pool), pool.shape[0]), np.float32)])
        means, shared = self.centres.copy(), self.noise * np.sqrt(SHARED)
        siblings = np.flatnonzero(np.isin(pool.cells, cells))
        of_siblings = np.searchsorted(cells, pool.cells[siblings])
        pulls = fit.pulls[of_siblings] * self.noise[siblings, None]
        loads[siblings] -= pulls[:, :-1]
        means[siblings] += pulls[:, -1]
        shared[siblings] *= np.sqrt(fit.left[of_siblings])
        means += loads @ fit.weights.astype(np.float32)

        own = self.noise * np.sqrt(1 - SHARED)
        loads[sites, :width], loads[sites, width:], shared[sites], own[sites] = 0, -foreign, 0, 0
        means[sites] = results.energies - foreign @ fit.weights[width:]
        wider = fit.widening
        return Posterior(
            pool, means, loads, (wider * fit.root).astype(np.float32), wider * shared, wider * own
        )


def _offset_errors(pool: Pool, results: Results, centres: Floats, scales: Floats) -> Floats:
    """Return the prior error of each site's offset, in scales."""
    is_open = ~_on_known_scale(pool, results)
    is_tied = np.isin(pool.species, pool.species[results.sites[~results.foreign]])
    moves = (centres - pool.expected)[is_open & is_tied & ~np.isnan(pool.expected)]
    # An offset that no result gives yet may well be as large as the others.
    unknown = np.sqrt(np.square(moves).mean()) / scales if len(moves) else 0.0
    return np.where(is_open, np.hypot(OPEN_OFFSET, unknown * ~is_tied), KNOWN_OFFSET)


def _on_known_scale(pool: Pool, results: Results) -> Mask:
    return np.asarray(np.isin(pool.species, results.unshifted) & ~np.isnan(pool.expected))


def _centres_and_scales(pool: Pool, results: Results) -> tuple[Floats, Floats]:
    """Move and stretch the model's energies and errors to suit the results, one adsorbate at a time."""
    is_known = _on_known_scale(pool, results)
    centres = np.nan_to_num(pool.expected)
    scales = np.nan_to_num(MODEL_SCALE * np.hypot(pool.errors, METHOD_SCATTER * ~is_known), nan=SPREAD)
    for species in range(pool.shape[0]):
        own, members = (pool.species[results.sites] == species) & ~results.foreign, pool.species == species
        if not own.any():
            continue
        sites = results.sites[own]
        gaps = results.energies[own] - centres[sites]
        if is_fitted := not is_known[sites[0]]:
            centres[members] += np.median(gaps)
            gaps = gaps - np.median(gaps)
        # The mean size is safer from wild results than the variance. A few results may agree by luck, so
        # they narrow the scale more slowly than they widen it.
        sizes = np.abs(gaps / scales[sites]) * np.sqrt(np.pi / 2)
        scales[members] *= max((sizes.sum() + n) / (len(sizes) - is_fitted + n) for n in (2, 12))
    return centres, scales


def _standardised(results: Results, centres: Floats, scales: Floats) -> Floats:
    values = (results.energies - centres[results.sites]) / scales[results.sites]
    return np.where(results.foreign, values, values.clip(-WILD, WILD))


def _kernel(points: Points, tasks: int, reach: float, random: Generator) -> Kernel:
    weights = np.array([*FEATURES.values(), 1.5])
    families = np.vstack([FAMILIES, np.zeros(FAMILIES.shape[1])])
    design = np.column_stack([np.full(len(weights), 0.5), 0.5 * families, 0.5 * np.eye(len(weights))])
    evidence = Evidence(np.log(reach * weights / np.linalg.norm(weights)), design, tasks)
    parameters = evidence.start(random)
    if len(points) >= FEWEST_TO_LEARN:
        chosen = random.permutation(len(points))[: BLOCK * MOST_BLOCKS]
        blocks = [points[rows] for rows in np.array_split(chosen, -(-len(chosen) // BLOCK))]
        parameters = evidence.best(parameters, blocks, STEPS)
    return evidence.kernel(parameters)


def _basis(pool: Pool, kernel: Kernel, computed: Rows, random: Generator) -> tuple[Singles, Floats]:
    """Return the kernel's Nyström features of each site, and the variance that they miss."""
    # Half of the landmarks lie where the search has been, and half anywhere.
    order = np.concatenate([random.permutation(computed)[: LANDMARKS // 2], random.permutation(len(pool))])
    marks = order[np.sort(np.unique(order, return_index=True)[1])][:LANDMARKS]
    z, coupling = pool.described * kernel.weights, kernel.coupling

    def covariance(sites: Rows) -> Floats:
        spatial = likeness(z[sites], z[marks]) + kernel.slope * z[sites] @ z[marks].T
        return np.asarray(spatial * coupling[:, pool.species[marks]][pool.species[sites]])

    factor = cholesky(covariance(marks) + 1e-4 * np.eye(len(marks)), lower=True)
    whiten = solve_triangular(factor, np.eye(len(marks)), lower=True).T.astype(np.float32)
    blocks = np.array_split(np.arange(len(pool)), -(-len(pool) // _SITES_AT_ONCE))
    basis = np.vstack([covariance(block).astype(np.float32) @ whiten for block in blocks])
    whole = coupling.diagonal()[pool.species] * (1 + kernel.slope * np.square(z).sum(axis=1))
    return basis, (whole - np.square(basis).sum(axis=1)).clip(0)
