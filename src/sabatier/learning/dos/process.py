"""A Gaussian process of several tasks: fitting it, and predicting from a few arrays."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import DTypeLike, NDArray
from scipy.linalg import cho_factor, cho_solve

from sabatier.learning.dos.evidence import OFFSET, Evidence, Kernel, Points, inverted, likeness
from sabatier.learning.examples import Floats, Rows
from sabatier.learning.learner import Stored

BLOCK, MOST_BLOCKS = 700, 3  # points from which the kernel is learned
SHARE = 0.85  # at most, so that an ensemble's members learn different kernels
MOST_EXACT, CARRIERS = 9000, 6000  # points; beyond the first number, the second carry the fit of all
WITNESSES = 2400  # points, among which each one is judged an outlier or not
TAIL = 4.0  # degrees of freedom of the noise
ROWS_AT_ONCE = 256  # which keeps the kernel's values in the processor's cache


@dataclass(frozen=True)
class Search:
    """The `steps` and `freedom` of the search for a kernel, and the `dimensions` in which it is kept."""

    steps: int
    freedom: float
    dimensions: int


@dataclass(frozen=True, eq=False)
class Process(Stored):
    """A fitted process. Its tasks are in the target's unit.

    Attributes:
        middle: [feature], the training mean.
        weights: [feature], by which distances are measured.
        axes: [feature, dimension], the directions in which weighted training rows differ most.
        centres: [centre, dimension].
        amounts: [centre, task], of each centre's kernel.
        slopes: [dimension, task].
        offsets: [task].
        shares: [feature], of the squared distances between training rows.
    """

    middle: NDArray[Any]
    weights: NDArray[Any]
    axes: NDArray[Any]
    centres: NDArray[Any]
    amounts: NDArray[Any]
    slopes: NDArray[Any]
    offsets: NDArray[Any]
    shares: NDArray[Any]

    def rounded(self, precision: DTypeLike) -> Self:
        return type(self)(*(array.astype(precision) for array in vars(self).values()))

    def predict(self, x: Floats) -> Floats:
        """Return [row, task]."""
        projection = self.weights[:, None] * self.axes
        z = x @ projection - self.middle @ projection
        predicted: Floats = z @ self.slopes + self.offsets
        for at in range(0, len(z), ROWS_AT_ONCE):
            predicted[at : at + ROWS_AT_ONCE] += (
                likeness(z[at : at + ROWS_AT_ONCE], self.centres) @ self.amounts
            )
        return predicted

    def embed(self, x: Floats) -> Floats:
        """Return the coordinates, and last how far a row lies from the space that they span."""
        weighted = (x - self.middle) * self.weights
        z = weighted @ self.axes
        return np.column_stack([z, np.linalg.norm(weighted - z @ self.axes.T, axis=1)])


def fit_process(
    points: Points, groups: Rows, evidence: Evidence, search: Search, random: Generator
) -> Process:
    """Learn the kernel from some whole groups, and then fit all points. Their values may have any scale."""
    counts = np.bincount(points.tasks, minlength=evidence.tasks)
    means = np.bincount(points.tasks, points.values) / counts
    errors = points.values - means[points.tasks]
    # A task with few points borrows the spread of all.
    scales = np.sqrt((np.bincount(points.tasks, errors**2) + 3 * errors.var()) / (counts + 3)) + 1e-12
    middle = points.x.mean(axis=0).astype(np.float32)
    points = replace(points, x=points.x - middle, values=errors / scales[points.tasks])
    kernel = _learned(points, groups, evidence, search.steps, random)

    weights = kernel.weights.astype(np.float32)
    weighted = points.x * weights
    # Half precision keeps models small. It loses nothing, since the fit sees the rounded numbers.
    axes = np.linalg.eigh(weighted.T @ weighted)[1][:, ::-1]
    axes = axes[:, : search.dimensions].astype(np.float16, order="C")
    points = replace(points, x=(weighted @ axes).astype(np.float16).astype(float))
    doubt = np.ones(len(points))
    for chosen in np.array_split(np.argsort(groups, kind="stable"), math.ceil(len(points) / WITNESSES)):
        doubt[chosen] = _doubt(points[chosen], kernel)
    trusted, points = points, replace(points, doubt=doubt)
    if len(points) <= MOST_EXACT:
        support, alpha = points, _solved(points, kernel)
    else:
        support = trusted[np.sort(random.choice(len(points), CARRIERS, replace=False))]
        alpha = _solved_on(support, points, kernel)
    table = np.zeros((len(support.x), evidence.tasks))
    np.add.at(table, (support.rows, support.tasks), alpha)
    amounts = table @ kernel.coupling * scales
    return Process(
        middle=middle,
        weights=weights,
        axes=axes,
        centres=support.x.astype(np.float16),
        amounts=amounts.astype(np.float32),
        slopes=kernel.slope * support.x.T @ amounts,
        offsets=means + OFFSET * table.sum(axis=0) * scales,
        shares=(weighted.var(axis=0) / (weighted.var(axis=0).sum() or 1)).astype(np.float32),
    )


def _learned(points: Points, groups: Rows, evidence: Evidence, steps: int, random: Generator) -> Kernel:
    """Search for half of the steps, then find the outliers, and search on with less trust in them."""
    order = np.argsort(random.permutation(groups.max() + 1)[groups], kind="stable")
    order = order[: min(math.ceil(SHARE * len(order)), BLOCK * MOST_BLOCKS)]
    blocks = [points[chosen] for chosen in np.array_split(order, math.ceil(len(order) / BLOCK))]
    parameters = evidence.best(evidence.start(random), blocks, math.ceil(steps / 2))
    kernel = evidence.kernel(parameters)
    blocks = [replace(one, doubt=_doubt(replace(one, x=one.x * kernel.weights), kernel)) for one in blocks]
    return evidence.kernel(evidence.best(parameters, blocks, math.ceil(steps / 2)))


def _covariance(one: Points, other: Points, kernel: Kernel) -> Floats:
    """Both sets have weighted descriptions."""
    spatial = likeness(one.x, other.x)
    spatial += kernel.slope * one.x @ other.x.T
    covariance: Floats = spatial[one.rows].take(other.rows, axis=1)
    for task in np.unique(one.tasks):
        own = one.tasks == task
        covariance[own] = covariance[own] * kernel.coupling[task, other.tasks] + OFFSET * (
            other.tasks == task
        )
    return covariance


def _noisy(points: Points, kernel: Kernel) -> Floats:
    covariance = _covariance(points, points, kernel)
    covariance[np.diag_indices(len(points))] += kernel.noise[points.tasks] * points.doubt
    return covariance


def _doubt(points: Points, kernel: Kernel) -> Floats:
    """Return factors on the noise that widen each point's leave-one-out variance as Student's t would."""
    inverse = inverted(_noisy(points, kernel))[0]
    variances = 1 / inverse.diagonal()
    excess = (TAIL + np.square(inverse @ points.values) * variances) / (TAIL + 1) - 1
    return np.asarray(1 + excess.clip(0) * variances / kernel.noise[points.tasks])


def _solved(points: Points, kernel: Kernel) -> Floats:
    return np.asarray(cho_solve(cho_factor(_noisy(points, kernel).T, overwrite_a=True), points.values))


def _solved_on(support: Points, points: Points, kernel: Kernel) -> Floats:
    """Fit all points with the kernels of a few, in memory that does not grow with the points."""
    normal, wanted = _noisy(support, replace(kernel, noise=1e-3 * kernel.noise)), np.zeros(len(support))
    for chosen in np.array_split(np.arange(len(points)), -(-len(points) // 2000)):
        block = points[chosen]
        trust = (kernel.noise[block.tasks] * block.doubt) ** -0.5
        design = _covariance(block, support, kernel) * trust[:, None]
        normal += design.T @ design
        wanted += (block.values * trust) @ design
    normal[np.diag_indices(len(support))] *= 1 + 1e-12
    return np.asarray(cho_solve(cho_factor(normal.T, overwrite_a=True), wanted))
