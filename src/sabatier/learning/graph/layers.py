"""The Gaussian processes for few rows. Fine-tuning adds one more layer, on the errors of what is there."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import block_diag

from sabatier.learning.examples import Floats
from sabatier.learning.graph.fallback import blended, fit_fallback
from sabatier.learning.graph.inputs import BOND_MEASURES, PROPERTIES, properties, scaled, scaling_of
from sabatier.learning.graph.process import Process
from sabatier.learning.learner import Arrays, Fitting, State
from sabatier.learning.networks.learner import reproducible
from sabatier.structures.graph_site import MEASURES, SHELLS

MOST_ROWS = 8000  # in one process, which then needs about 3 GB
_NAMED = [SHELLS.index("anchor"), SHELLS.index("site")]  # where an element counts beyond its properties
# The likeliest weights. Those of the shells fall with the distance from the bond.
_WEIGHT, _NAME_WEIGHT = 0.09, 8.0
_SHELL_WEIGHTS = np.array([1, 0.7, 0.7, 1.5, 0.7, 0.5, 0.5, 0.4, 0.4, 0.3, 0.3, 0.4])
_FEW_METALS = 6
_TREES = "fallback."


@dataclass(frozen=True, eq=False)
class Layer:
    """One process a target, with the `scaling` of the measures and the `elements` of its training rows.

    It also reads the `earlier` layers' prediction, since another functional stretches the energies too.
    """

    scaling: Floats
    elements: NDArray[np.int64]
    processes: list[Process]
    fallback: State

    @classmethod
    def all_of(cls, state: State) -> list[Self]:
        prefixes = [f"layer{depth}." for depth in range(sum(name.endswith(".elements") for name in state))]
        targets = range(sum(name.startswith("layer0.") and name.endswith(".middle") for name in state))
        return [
            cls(
                state[p + "scaling"],
                state[p + "elements"],
                [Process.of(state, f"{p}{t}.") for t in targets],
                {name.removeprefix(p + _TREES): state[name] for name in state if name.startswith(p + _TREES)},
            )
            for p in prefixes
        ]

    def state(self, depth: int) -> State:
        state: State = {f"layer{depth}.scaling": self.scaling, f"layer{depth}.elements": self.elements}
        for target, process in enumerate(self.processes):
            state |= process.state(f"layer{depth}.{target}.")
        return state | {f"layer{depth}.{_TREES}{name}": array for name, array in self.fallback.items()}

    def predict(self, features: Arrays, earlier: Floats) -> Floats:
        x = _inputs(features, self.scaling, self.elements, earlier)
        with reproducible(0):
            errors = np.column_stack([process.predict(x) for process in self.processes])
        return earlier + blended(self.fallback, x, features, self.elements, errors)

    def embed(self, features: Arrays, earlier: Floats) -> Floats:
        return self.processes[0].embed(_inputs(features, self.scaling, self.elements, earlier))

    @classmethod
    def fit(cls, features: Arrays, fitting: Fitting, scaling: Floats, earlier: Floats, steps: int) -> Self:
        elements = np.setdiff1d(features.named["elements"], 0)
        x, processes = _inputs(features, scaling, elements, earlier), []
        metals = _metals(features)
        prior, steps = _prior(x, len(elements), metals), math.ceil(steps * fitting.effort)
        with reproducible(fitting.seed):
            for errors in (fitting.values - earlier).T:
                labelled = ~np.isnan(errors)
                processes.append(Process.fit(x[labelled], errors[labelled], *prior, steps))
                fitting.advance(len(processes) / earlier.shape[1])
        # A new metal's size changes every length, whether or not it binds as the known ones do.
        blind = _inputs(features, scaling_of(features, lattice=False, pose=False), elements, earlier)
        return cls(
            scaling, elements, processes, fit_fallback(blind, fitting.values - earlier, metals, fitting)
        )


def _inputs(features: Arrays, scaling: Floats, known: NDArray[np.int64], earlier: Floats) -> Floats:
    elements, shells = features.named["elements"], features.named["amounts"].mT.astype(float)
    pooled = [shells @ properties()[elements], shells[:, _NAMED] @ (elements[:, :, None] == known)]
    measures = scaled(features.named["measures"], scaling)
    return np.hstack([*(part.reshape(len(part), -1) for part in pooled), measures, earlier])


def _metals(features: Arrays) -> int:
    """Count the elements to which some adsorbate binds."""
    elements, at_site = features.named["elements"], features.named["amounts"][:, :, SHELLS.index("site")]
    return int(np.count_nonzero(np.bincount(elements.ravel(), at_site.ravel()) > 0.5))


def _prior(x: Floats, elements: int, metals: int) -> tuple[Floats, Floats]:
    """Return the likeliest weights, and which change together: those of one shell, and of one property."""
    shells, kinds = len(SHELLS), len(PROPERTIES)
    pooled, named, measures, earlier = np.split(
        x, np.cumsum([shells * kinds, len(_NAMED) * elements, len(MEASURES)]), axis=1
    )
    # Any property tells a few metals apart, so it takes many before a trend deserves belief.
    belief = metals / (metals + _FEW_METALS)
    spreads = np.sqrt(pooled.var(axis=0).reshape(shells, kinds).mean(axis=1))
    of_shells = (
        _SHELL_WEIGHTS / (spreads + 0.15) * np.where(np.arange(shells) < SHELLS.index("site"), 1, belief)
    )
    weights = [
        np.repeat(of_shells, kinds),
        np.full(named.shape[1], _NAME_WEIGHT),
        np.where([name in BOND_MEASURES for name in MEASURES], belief, 1),
        3 / (earlier.std(axis=0) + 0.1),
    ]
    related = block_diag(
        np.hstack([np.repeat(np.eye(shells), kinds, axis=0), np.tile(np.eye(kinds), (shells, 1))]),
        np.repeat(np.eye(len(_NAMED)), elements, axis=0),
        np.eye(measures.shape[1] + earlier.shape[1]),
    )
    return _WEIGHT * np.concatenate(weights), related
