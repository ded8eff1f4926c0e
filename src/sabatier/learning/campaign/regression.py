"""Bayesian linear regression of results that share part of their noise, and of which some are wild."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.sparse import csr_array

from sabatier.learning.campaign.posterior import FREEDOM, MEDIAN_MISS
from sabatier.learning.examples import Floats, Rows

SHARED = 0.4  # of the variance of the noise, among the results of one cell
_REWEIGHTINGS = 2
_PRIOR_RESULTS = 10  # that the stated errors count as, beside the real ones
_NORMAL_MEDIAN = 0.7  # of the size of a standard normal number


@dataclass(frozen=True, eq=False)
class Regression:
    """The weights have a standard normal prior, and the noise of a trusted result a variance of 1.

    Attributes:
        rows: [result, weight], and last its value.
        cells: [result], from 0 with no gap.
        trust: [result], by which the variance of its own noise is divided.
    """

    rows: Floats
    cells: Rows
    trust: Floats

    @classmethod
    def robust(cls, rows: Floats, cells: Rows) -> Self:
        """Trust a result the less, the more the others contradict it, as Student's t would."""
        fit = cls(rows, cells, np.ones(len(rows)))
        for _ in range(_REWEIGHTINGS):
            sizes = fit.surprises / _spread(fit.surprises, _NORMAL_MEDIAN)
            fit = cls(rows, cells, np.minimum((FREEDOM + 1) / (FREEDOM + sizes**2), 1))
        return fit

    @property
    def widening(self) -> float:
        """The factor on all errors with which they would have foretold the `surprises`."""
        return _spread(self.surprises, MEDIAN_MISS)

    @cached_property
    def left(self) -> Floats:
        """[cell], the share of its part's variance that is left, given the weights."""
        return np.asarray((1 - SHARED) / (1 - SHARED + np.bincount(self.cells, self.trust) * SHARED))

    @cached_property
    def pulls(self) -> Floats:
        """[cell, column], how much of its rows a cell's own part takes up."""
        places = (self.cells, np.arange(len(self.cells)))
        sums = csr_array((self.trust, places), shape=(len(self.left), len(self.cells))) @ self.rows
        return np.asarray(sums * (self.left * SHARED / (1 - SHARED))[:, None])

    @cached_property
    def root(self) -> Floats:
        """[weight, weight], whose product with its transpose is the covariance of the weights."""
        factor = cholesky(self._products[:-1, :-1] + np.eye(len(self._products) - 1), lower=True)
        return np.asarray(solve_triangular(factor, np.eye(len(factor)), lower=True).T)

    @cached_property
    def weights(self) -> Floats:
        return self.root @ (self._products[:-1, -1] @ self.root)

    @cached_property
    def surprises(self) -> Floats:
        """[result], by how many standard deviations it misses its prediction from all the others."""
        sharpness = self.trust / (1 - SHARED)
        solved = (self.rows - self.pulls[self.cells]) * sharpness[:, None]
        precisions = sharpness * (1 - sharpness * SHARED * self.left[self.cells])
        precisions = np.maximum(precisions - np.square(solved[:, :-1] @ self.root).sum(axis=1), 1e-9)
        misses = (solved[:, -1] - solved[:, :-1] @ self.weights) / precisions
        # Against the error that a trusted result would have had.
        return np.asarray(misses / np.sqrt(1 / precisions - 1 / sharpness + 1 - SHARED))

    @cached_property
    def _products(self) -> Floats:
        # This makes the noise of results that share a cell independent.
        white = self.rows - (self.pulls / (1 + np.sqrt(self.left))[:, None])[self.cells]
        white *= np.sqrt(self.trust / (1 - SHARED))[:, None]
        return np.asarray(white.T @ white)


def _spread(surprises: Floats, expected: float) -> float:
    """Return their median size over the `expected` one, drawn towards 1 while they are few."""
    count = len(surprises)
    ratio = np.median(np.abs(surprises)) / expected if count else 1.0
    return float(np.sqrt((count * ratio**2 + _PRIOR_RESULTS) / (count + _PRIOR_RESULTS)))
