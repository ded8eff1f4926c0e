"""How far a point lies from the training data, as a model's own embedding sees it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from sabatier.learning.examples import Floats, Rows
from sabatier.learning.learner import State

SAMPLE = 8000  # training points that are embedded
LANDMARKS = 1024
DIMENSIONS = 32
# The limit is this many times the distance within which this share of points lies of another group.
MARGIN, SHARE = 1.25, 0.99
_POINTS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class Reach:
    """Landmarks that cover the training points, in their leading principal components."""

    center: Floats
    axes: Floats
    landmarks: Floats
    limit: Floats

    @classmethod
    def of(cls, embedded: Floats, groups: Rows) -> Self:
        center = embedded.mean(axis=0)
        centered = embedded - center
        axes = _short(np.linalg.eigh(centered.T @ centered)[1][:, ::-1][:, :DIMENSIONS])
        chosen = _spread_out(centered @ axes)
        unit = cls(center, axes, _short(centered[chosen] @ axes), np.ones(1))
        # A new material has no relatives among the landmarks, so a point's own group does not count.
        groups = groups if len(np.unique(groups[chosen])) > 1 else np.arange(len(groups))
        apart = unit.distances(embedded, groups[:, None] == groups[chosen] if len(chosen) > 1 else None)
        floor = 1e-3 * np.linalg.norm(centered, axis=1).mean() + 1e-6  # where all groups coincide
        return cls(center, axes, unit.landmarks, np.array([max(MARGIN * np.quantile(apart, SHARE), floor)]))

    def distances(self, embedded: Floats, ignored: np.ndarray | None = None) -> Floats:
        """Return the distance to the nearest landmark, in units of the limit."""
        centered = embedded - self.center
        within = centered @ self.axes
        # What the components miss counts too: that is where a new kind of point would differ.
        squares = np.square(centered - within @ self.axes.T).sum(axis=1)
        for start in range(0, len(within), _POINTS_AT_ONCE):
            part = slice(start, start + _POINTS_AT_ONCE)
            pairs = np.square(self.landmarks).sum(axis=1) - 2 * within[part] @ self.landmarks.T
            if ignored is not None:
                pairs[ignored[part]] = np.inf
            squares[part] += pairs.min(axis=1) + np.square(within[part]).sum(axis=1)
        return np.asarray(np.sqrt(squares.clip(0)) / self.limit)

    @property
    def arrays(self) -> State:
        return dict(vars(self))


def _spread_out(points: Floats) -> Rows:
    """Take again and again the point that is farthest from those taken, so that rare ones are kept."""
    chosen: list[int] = []
    gaps = np.full(len(points), np.inf)
    while len(chosen) < LANDMARKS and gaps.max() > 0:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, cdist(points[chosen[-1:]], points, "sqeuclidean")[0])
    return np.array(chosen)


def _short(array: Floats) -> Floats:
    """Round to single precision, which halves the array in a model's folder."""
    return array.astype(np.float32).astype(float)
