"""The Gaussian process for few rows. Fine-tuning adds one more, on the errors of what is there."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag

from sabatier.learning.dos.evidence import Evidence, Points
from sabatier.learning.dos.process import Process, fit_process
from sabatier.learning.examples import Floats
from sabatier.learning.graph.inputs import PROPERTIES, properties, scaled
from sabatier.learning.learner import Arrays, Fitting, State
from sabatier.structures.graph_site import MEASURES, SHELLS

_NAMED = [SHELLS.index("anchor"), SHELLS.index("site")]  # where an element counts beyond its properties
# The likeliest weights. Those of the shells fall with the distance from the bond.
_SHELL_WEIGHTS = np.array([1, 0.7, 0.7, 1.5, 0.7, 0.5, 0.5, 0.4, 0.4, 0.3, 0.3, 0.4])
_WEIGHT = 0.09


@dataclass(frozen=True, eq=False)
class Layer:
    """Attributes:
    scaling: The centre and gain of the measures.
    elements: Those of the training rows.
    """

    scaling: Floats
    elements: NDArray[np.int64]
    process: Process

    @classmethod
    def all_of(cls, state: State) -> list[Self]:
        prefixes = [_prefix(depth) for depth in range(sum(name.endswith(".elements") for name in state))]
        return [cls(state[p + "scaling"], state[p + "elements"], Process.of(state, p)) for p in prefixes]

    def state(self, depth: int) -> State:
        prefix = _prefix(depth)
        own = {prefix + "scaling": self.scaling, prefix + "elements": self.elements}
        return own | self.process.state(prefix)

    def inputs(self, features: Arrays, earlier: Floats) -> Floats:
        """`earlier` is the prediction so far, since another functional also stretches the energies."""
        return _inputs(features, self.scaling, self.elements, earlier)

    @classmethod
    def fit(cls, features: Arrays, fitting: Fitting, scaling: Floats, earlier: Floats, steps: int) -> Self:
        elements = np.setdiff1d(features.named["elements"], 0)
        x, errors = _inputs(features, scaling, elements, earlier), fitting.values - earlier
        rows, tasks = np.nonzero(~np.isnan(errors))
        points = Points(x, rows, tasks, errors[rows, tasks], np.ones(len(rows)))
        evidence = Evidence(*_prior(x, len(elements), earlier.shape[1]), earlier.shape[1])
        steps, random = math.ceil(steps * fitting.effort), np.random.default_rng(fitting.seed)
        return cls(scaling, elements, fit_process(points, fitting.groups[rows], evidence, steps, random))


def _prefix(depth: int) -> str:
    return f"process{depth}."


def _inputs(features: Arrays, scaling: Floats, known: NDArray[np.int64], earlier: Floats) -> Floats:
    elements, shells = features.named["elements"], features.named["amounts"].mT.astype(float)
    parts = [shells @ properties()[elements], shells[:, _NAMED] @ (elements[:, :, None] == known)]
    return np.hstack(
        [
            *(part.reshape(len(part), -1) for part in parts),
            scaled(features.named["measures"], scaling),
            earlier,
        ]
    )


def _prior(x: Floats, elements: int, targets: int) -> tuple[Floats, Floats]:
    """Return the likeliest logarithms of the inputs' weights, and which of them move together."""
    shells, kinds, singles = len(SHELLS), len(PROPERTIES), len(MEASURES) + targets
    spreads = np.sqrt(x[:, : shells * kinds].var(axis=0).reshape(shells, kinds).mean(axis=1))
    weights = np.ones(x.shape[1])
    weights[: shells * kinds] = np.repeat(_SHELL_WEIGHTS / (spreads + 0.15), kinds)
    weights[-targets:] = 3 / (x[:, -targets:].std(axis=0) + 0.1)
    pooled = np.hstack([np.repeat(np.eye(shells), kinds, axis=0), np.tile(np.eye(kinds), (shells, 1))])
    related = block_diag(pooled, np.repeat(np.eye(len(_NAMED)), elements, axis=0), np.eye(singles))
    return np.log(_WEIGHT * weights), np.column_stack([np.ones(len(weights)), related])
