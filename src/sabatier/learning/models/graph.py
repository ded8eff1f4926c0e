"""The default for structures: fixed message passing onto the adsorbate, and then a network or a process."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from sabatier.learning.examples import Examples, Floats, Rows
from sabatier.learning.graph.inputs import measure, scaling_of, site_features
from sabatier.learning.graph.layers import MOST_ROWS, Layer
from sabatier.learning.graph.network import SiteNetwork
from sabatier.learning.graph.strain import Strain
from sabatier.learning.learner import Arrays, Fitting, State
from sabatier.learning.networks.learner import WEIGHTS, Network, NetworkLearner
from sabatier.learning.networks.training import Training
from sabatier.structures.graph_site import MEASURES

if TYPE_CHECKING:
    from optuna import Trial

_STRAIN = "strain."
_MANY_ROWS = 12_000
_LOOSE_MARGIN = 0.2  # times the covalent radii, past the loosest bond in training
_FAR = 1e3  # in the embedding, for each covalent distance past that


class Settings(Training):
    """Attributes:
    few_rows: A fit on at most this many rows is a Gaussian process, and one on more is a network.
    steps: Of the search for the process's kernel.
    lattice: Whether to read the lengths of the surface's bonds.
    pose: Whether to read the adsorbate's distances, unless they were evidently set by a rule.
    """

    few_rows: int = Field(4000, ge=0, le=MOST_ROWS)
    steps: int = Field(30, ge=1, le=1000)
    lattice: bool = True
    pose: bool = True
    element_width: int = Field(24, ge=1, le=256)
    width: int = Field(192, ge=1, le=2048)
    blocks: int = Field(3, ge=0, le=16)
    epochs: int = Field(60, ge=1)
    batch_size: int = Field(512, ge=1)
    learning_rate: float = Field(5e-3, gt=0)
    weight_decay: float = Field(0.05, ge=0)
    optimiser: Literal["adamw", "soap"] = "soap"


class Graph(NetworkLearner[Settings, Arrays]):
    settings_type = Settings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {"screening": {"lattice": False, "pose": False}}

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        # Without lengths, it reads only which atoms neighbour which, and a relaxation keeps that.
        self.reads_geometry = settings.lattice or settings.pose

    @classmethod
    def objection(cls, examples: Examples) -> str | None:
        if examples.per_site:
            return "gives one number a row, not one an atom"
        return "needs structures" if examples.structures is None else None

    @classmethod
    def suited(cls, examples: Examples) -> dict[str, Any]:
        batch_size = 512 if len(examples) > _MANY_ROWS else 256
        return {"batch_size": batch_size, "pose": examples.provenance.relaxed is not False}

    @classmethod
    def search_space(cls, trial: "Trial") -> dict[str, Any]:
        return {
            "lattice": trial.suggest_categorical("lattice", [True, False]),
            "steps": trial.suggest_int("steps", 4, 60, log=True),
            "width": trial.suggest_categorical("width", [96, 128, 192, 256]),
            "blocks": trial.suggest_int("blocks", 2, 5),
            "learning_rate": trial.suggest_float("learning_rate", 2e-3, 1.5e-2, log=True),
            "weight_decay": trial.suggest_float("weight_decay", 0.005, 0.3, log=True),
        }

    def featurise(self, examples: Examples) -> Arrays:
        return site_features(examples)

    def fit(self, features: Arrays, fitting: Fitting) -> State:
        start = fitting.start or {}
        loosest = np.maximum(measure(features, "least stretch").max(keepdims=True), start.get("loosest", 0))
        limits = {"loosest": loosest} | Strain.fit(features).state(_STRAIN)
        if len(features) > self.settings.few_rows:
            # So many rows outweigh what a parent's processes knew, so only its network is carried on.
            tuned = replace(fitting, start=start if "center" in start else None)
            return super().fit(features, tuned) | limits
        earlier = self.predict(start, features) if start else np.zeros_like(fitting.values)
        layer = Layer.fit(features, fitting, self._scaling(features), earlier, self.settings.steps)
        return start | layer.state(len(Layer.all_of(start))) | limits

    def predict(self, state: State, features: Arrays) -> Floats:
        return self._through(state, features, Layer.all_of(state))

    def embed(self, state: State, features: Arrays) -> Floats:
        """The last coordinate marks an adsorbate that hovers, which a model blind to the pose would miss."""
        if layers := Layer.all_of(state):
            earlier = self._through(state, features, layers[:-1])
            embedded = layers[-1].embed(features, earlier)
        else:
            embedded = super().embed(state, features)
        excess = measure(features, "least stretch") - state["loosest"] - _LOOSE_MARGIN
        return np.column_stack([embedded, _FAR * excess.clip(0)])

    def outliers(self, state: State, features: Arrays) -> Mapping[int, str]:
        return Strain.of(state, _STRAIN).reasons(features) if f"{_STRAIN}limits" in state else {}

    def network(self, targets: int, measures: int = len(MEASURES)) -> Network:
        settings = self.settings
        return SiteNetwork(targets, measures, settings.element_width, settings.width, settings.blocks)

    def network_for(self, state: State) -> Network:
        return self.network(len(state["center"]), state[f"{WEIGHTS}scaling"].shape[1])

    def prepare(self, network: Network, features: Arrays) -> None:
        network.get_buffer("scaling").copy_(torch.from_numpy(self._scaling(features)))

    def batch(self, features: Arrays, rows: Rows, random: np.random.Generator | None) -> Sequence[Tensor]:
        return [torch.from_numpy(array) for array in features[rows].named.values()]

    def _scaling(self, features: Arrays) -> Floats:
        return scaling_of(features, lattice=self.settings.lattice, pose=self.settings.pose)

    def _through(self, state: State, features: Arrays, layers: list[Layer]) -> Floats:
        """Return the network's prediction, if there is one, with the corrections of some layers."""
        if "center" in state:
            predicted = super().predict(state, features)
        else:
            predicted = np.zeros((len(features), len(Layer.all_of(state)[0].processes)))
        for layer in layers:
            predicted = layer.predict(features, predicted)
        return predicted
