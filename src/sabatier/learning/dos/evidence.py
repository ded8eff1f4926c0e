"""Choose a Gaussian process's kernel by the evidence for it: the marginal likelihood, with priors.

    cov(y, y') = B[task, task'] (1 / √(1 + |z − z'|²) + slope z·z') + offset and noise,  z = weights × x

A task is one adsorbate and target. B is learned, so tasks share what scaling relations let them share.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize
from scipy.sparse import csr_array

from sabatier.learning.examples import Floats, Rows

RANK = 3  # of what the tasks share, besides each one's own part
OFFSET = 1.0  # the variance of a task's mean, in the variance of its values
LEAST_NOISE = 1e-5
HOPELESS = 100.0  # a cost for each point that any sound kernel stays below


@dataclass(frozen=True)
class Points:
    """Labelled points. Many share one description.

    Attributes:
        x: [description, feature].
        rows: The description of each point.
        values: Standardised.
        doubt: The factor on each point's noise, which is large for an outlier.
    """

    x: Floats
    rows: Rows
    tasks: Rows
    values: Floats
    doubt: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Rows) -> "Points":
        used, rows = np.unique(self.rows[chosen], return_inverse=True)
        return Points(self.x[used], rows, self.tasks[chosen], self.values[chosen], self.doubt[chosen])


@dataclass(frozen=True)
class Kernel:
    weights: Floats  # [feature]
    shared: Floats  # [task, RANK]
    own: Floats  # [task]
    noise: Floats  # [task]
    slope: float

    @property
    def coupling(self) -> Floats:
        return self.shared @ self.shared.T + np.diag(self.own)


def likeness(z: Floats, centres: Floats) -> Floats:
    """Return 1 / √(1 + distance²). Its long tail lets far rows still count."""
    # Two more columns let one product of matrices give the whole sum under the root.
    left = np.column_stack([z, 1 + np.square(z).sum(axis=1), np.ones(len(z), z.dtype)])
    right = np.column_stack([-2 * centres, np.ones(len(centres), z.dtype), np.square(centres).sum(axis=1)])
    values: Floats = left @ right.T
    return np.reciprocal(np.sqrt(values, out=values), out=values)


def inverted(covariance: Floats) -> tuple[Floats, float]:
    """Return the inverse and the log-determinant, overwriting the matrix."""
    factor, failed = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("The covariance is not positive definite.")
    logarithm = 2 * float(np.log(factor.diagonal()).sum())
    lower = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    inverse = lower + lower.T
    np.fill_diagonal(inverse, lower.diagonal())
    return inverse, logarithm


class Evidence:
    """The parameters are scaled so that each has a standard normal prior.

    Args:
        centre: The likeliest logarithm of each feature's weight.
        design: [feature, parameter], by which related features move together.
    """

    def __init__(self, centre: Floats, design: Floats, tasks: int) -> None:
        self.centre, self.design, self.tasks = centre, design, tasks
        self.spread = np.array([0.25] + [0.3] * (RANK - 1))
        sizes = [design.shape[1], tasks * RANK, tasks, tasks, 4]
        self.cuts = np.cumsum(sizes)

    def start(self, random: np.random.Generator) -> Floats:
        parameters = np.zeros(self.cuts[-1])
        # The tasks could never part from an even start.
        parameters[self.cuts[0] : self.cuts[1]] = random.normal(0, 0.3, self.tasks * RANK)
        return parameters

    def kernel(self, parameters: Floats) -> Kernel:
        features, shared, own, noise, (size, all_own, all_noise, slope) = np.split(parameters, self.cuts[:-1])
        return Kernel(
            weights=np.exp(self.centre + self.design @ features),
            shared=np.exp(size / 2) * (np.eye(1, RANK) + self.spread * shared.reshape(-1, RANK)),
            own=0.05 * np.exp(size + all_own + 0.7 * own),
            noise=LEAST_NOISE + 0.02 * np.exp(1.5 * all_noise + 0.5 * noise),
            slope=0.1 * float(np.exp(slope)),
        )

    def best(self, parameters: Floats, blocks: Sequence[Points], steps: int) -> Floats:
        """Improve the parameters for blocks of points that are taken as independent of each other."""
        count = sum(map(len, blocks))

        def cost(trial: Floats) -> tuple[float, Floats]:
            try:
                parts = [self.misfit(trial, block) for block in blocks]
            except np.linalg.LinAlgError:  # a trial step went so far that round-off won
                return HOPELESS, trial - parameters
            total = sum(part[0] for part in parts) + trial @ trial / 2
            return float(total) / count, (sum(part[1] for part in parts) + trial) / count

        options: Any = {"maxiter": steps, "maxfun": steps + 5, "ftol": 1e-5, "maxcor": 30}
        bounds = [(-6.0, 6.0)] * len(parameters)
        return np.asarray(
            minimize(cost, parameters, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
        )

    def misfit(self, parameters: Floats, points: Points) -> tuple[float, Floats]:
        """Return minus the log marginal likelihood, less a constant, and its gradient."""
        kernel = self.kernel(parameters)
        z, member = points.x * kernel.weights, np.eye(self.tasks)[points.tasks]
        near, products = likeness(z, z), z @ z.T
        spatial = (near + kernel.slope * products)[points.rows][:, points.rows]
        coupled = member @ kernel.coupling @ member.T
        covariance = coupled * spatial + OFFSET * member @ member.T
        covariance[np.diag_indices(len(points))] += kernel.noise[points.tasks] * points.doubt
        inverse, logarithm = inverted(covariance)
        alpha = inverse @ points.values
        # Twice the derivative by the covariance. The chain rule does the rest.
        pull = inverse - np.outer(alpha, alpha)
        by_coupling = member.T @ (pull * spatial) @ member / 2
        by_noise = (pull.diagonal() * points.doubt) @ member / 2 * (kernel.noise - LEAST_NOISE)
        by_spatial = _summed(pull * coupled, points.rows, len(z))
        by_distance = -by_spatial * near * near * near / 2
        by_weight = 2 * by_distance.sum(axis=1) @ z**2 + np.einsum(
            "ij,ij->j", z, (kernel.slope * by_spatial - 2 * by_distance) @ z
        )
        by_own, size = by_coupling.diagonal() * kernel.own, parameters[-4]
        gradient = [
            by_weight @ self.design,
            (2 * by_coupling @ kernel.shared * np.exp(size / 2) * self.spread).ravel(),
            0.7 * by_own,
            0.5 * by_noise,
            [np.vdot(by_coupling, kernel.coupling), by_own.sum(), 1.5 * by_noise.sum()],
            [kernel.slope * np.vdot(by_spatial, products) / 2],
        ]
        return float(alpha @ points.values + logarithm) / 2, np.concatenate(gradient)


def _summed(matrix: Floats, rows: Rows, count: int) -> Floats:
    """Sum the entries of a symmetric matrix over points that share a description."""
    gather = csr_array((np.ones(len(rows)), (rows, np.arange(len(rows)))), shape=(count, len(rows)))
    return np.asarray(gather @ (gather @ matrix).T)
