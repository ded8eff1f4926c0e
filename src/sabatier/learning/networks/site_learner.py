"""What the networks that give a value for each atom share: settings, batches and what the labels imply."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from sabatier.learning.examples import Examples, Floats, Rows
from sabatier.learning.learner import Fitting, State
from sabatier.learning.models.element_mean import ElementMean, smoothed_means
from sabatier.learning.networks.learner import WEIGHTS, Network, NetworkLearner
from sabatier.learning.networks.site_layers import Batch, SiteNetwork
from sabatier.learning.networks.training import Training
from sabatier.learning.site_graphs import site_graphs
from sabatier.learning.site_ranges import out_of_range, ranges_of
from sabatier.structures.folding import Folded
from sabatier.structures.graphs import Graphs

if TYPE_CHECKING:
    from optuna import Trial

MOST_LAYERS = 6
MANY_ROWS = 4000  # from which a set gets larger batches, and finer detail
_ATOMS_AT_ONCE = 2000  # when predicting
_BALANCED = 0.02  # the net over the gross sum of labels that cancel
_FEWEST_BALANCED = 5  # structures; fewer could be chance
_NEAR_ZERO = 0.05  # of a target's spread


class SiteSettings(Training):
    """docs/site-models.md describes each. Lengths are in Å."""

    optimiser: Literal["adamw", "soap"] = "soap"
    batch_size: int = Field(32, ge=1)
    learning_rate: float = Field(5e-3, gt=0)
    cutoff: float = Field(7.0, ge=2, le=12)
    nearest: PositiveInt | None = 12
    margin: float = Field(0.1, ge=0.01, le=2)
    width: int = Field(48, ge=1, le=1024)
    layers: int = Field(3, ge=1, le=MOST_LAYERS)
    readout: tuple[PositiveInt, ...] = Field((64,), min_length=1)
    residual: bool = True
    neutral: bool = True


T = TypeVar("T", bound=SiteSettings)


class SiteLearner(NetworkLearner[T, Folded]):
    members = 4
    # Atoms times epochs that one member may take, and the steps that it needs on a small set.
    most_work = 14_000_000
    least_steps = 2500

    @classmethod
    def objection(cls, examples: Examples) -> str | None:
        return ElementMean.objection(examples)

    @classmethod
    def suited(cls, examples: Examples) -> dict[str, Any]:
        rows, atoms = len(examples), examples.point_counts.sum()
        size = 32 if rows < MANY_ROWS else 64
        epochs = min(max(cls.least_steps / np.ceil(rows / size), 100), 300, cls.most_work / atoms)
        return {"batch_size": size, "epochs": max(round(epochs), 10)}

    @classmethod
    def search_space(cls, trial: "Trial") -> dict[str, Any]:
        return {
            "width": trial.suggest_categorical("width", [32, 48, 64, 96]),
            "layers": trial.suggest_int("layers", 2, 4),
            "learning_rate": trial.suggest_float("learning_rate", 1e-3, 2e-2, log=True),
            "weight_decay": trial.suggest_float("weight_decay", 1e-3, 0.5, log=True),
            "residual": trial.suggest_categorical("residual", [True, False]),
        }

    def graphs(self, examples: Examples) -> Graphs:
        settings = self.settings
        return site_graphs(examples, settings.cutoff, settings.nearest, settings.margin)

    def blocks(self, features: Folded) -> Sequence[Rows]:
        blocks = features.graphs.atom_counts.cumsum() // _ATOMS_AT_ONCE
        return np.split(np.arange(len(features)), np.flatnonzero(np.diff(blocks)) + 1)

    def batch(self, features: Folded, rows: Rows, random: np.random.Generator | None) -> Sequence[Tensor]:
        folded = features[rows]
        graphs, nodes = folded.graphs, folded.nodes
        parts = (
            graphs.numbers[folded.steps == 0],
            nodes,
            graphs.owners,
            nodes[graphs.first],
            graphs.second.astype(np.intp),
            graphs.vectors,
            folded.weights,
            np.empty(0, np.float32) if folded.rotations is None else folded.rotations,
        )
        return Batch(*map(torch.from_numpy, parts))

    def prepare_outputs(self, network: Network, features: Folded, standard: Floats, scales: State) -> None:
        assert isinstance(network, SiteNetwork)
        if self.settings.residual:
            graphs = features.graphs
            offsets = [smoothed_means(graphs.numbers, graphs.owners, labels) for labels in standard.T]
            network.offsets.copy_(torch.tensor(np.column_stack(offsets)))
        # So training starts from the means, and a small set need not unlearn a random function first.
        for weight in network.head.parameters():
            nn.init.zeros_(weight)
        values = standard * scales["scale"] + scales["center"]
        network.is_neutral.copy_(torch.tensor(self._sums_to_zero(features, values)))
        network.set_zero(scales)

    def fit(self, features: Folded, fitting: Fitting) -> State:
        if fitting.start is not None:  # The new labels need not be neutral as the parent's were.
            is_neutral = {f"{WEIGHTS}is_neutral": self._sums_to_zero(features, fitting.values)}
            fitting = replace(fitting, start=fitting.start | is_neutral)
        state = super().fit(features, fitting) | {"lowest": _lowest(fitting.values)}
        if fitting.start is not None and "ranges" not in fitting.start:  # a folder of release 0.2
            return state
        return state | {"ranges": ranges_of(features, fitting.start["ranges"] if fitting.start else None)}

    def outliers(self, state: State, features: Folded) -> Mapping[int, str]:
        return out_of_range(features, state["ranges"]) if "ranges" in state else {}

    def predict(self, state: State, features: Folded) -> Floats:
        return np.asarray(np.maximum(super().predict(state, features), state.get("lowest", -np.inf)))

    def restored(self, state: State) -> SiteNetwork:
        network = super().restored(state)
        assert isinstance(network, SiteNetwork)
        network.set_zero(state)
        return network

    def _sums_to_zero(self, features: Folded, values: Floats) -> NDArray[np.bool_]:
        """Tell of each target whether it cancels within each fully labelled structure, as charges do."""
        starts = features.graphs.atom_counts.cumsum() - features.graphs.atom_counts
        net, gross = np.abs(np.add.reduceat(values, starts)), np.add.reduceat(np.abs(values), starts)
        cancels = np.nansum(net, axis=0) < _BALANCED * np.nansum(gross, axis=0)
        return np.asarray(cancels & ((gross > 0).sum(axis=0) >= _FEWEST_BALANCED) & self.settings.neutral)


def _lowest(values: Floats) -> Floats:
    """Return 0 for each target whose labels reach down to it and no further, as sizes of moments do."""
    least = np.nanmin(values, axis=0)
    return np.where((least >= 0) & (least < _NEAR_ZERO * np.nanstd(values, axis=0)), 0.0, -np.inf)
