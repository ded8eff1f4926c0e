"""LERN, a residual network on the elements in three Voronoi shells (Li et al., J. Mater. Inf. 4, 4, 2024)."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from sabatier.chemistry.elements import element_descriptors
from sabatier.core.toml_file import Strict
from sabatier.learning.examples import Examples, Floats, Rows
from sabatier.learning.learner import Arrays, Fitting, State
from sabatier.learning.local.environments import environments, listed_elements, lists_shells
from sabatier.learning.local.matrix import census, held_out_matrices, matrices, typical_energies
from sabatier.learning.models.mean import Mean
from sabatier.learning.networks.learner import Network, NetworkLearner
from sabatier.learning.networks.residual import Compact, ResNet34
from sabatier.learning.networks.training import Training
from sabatier.structures.environment import ADSORBATE, Environment

if TYPE_CHECKING:
    from optuna import Trial

ANCHOR = ("column", "row", "electronegativity")  # what the network is told of the atoms that bind


class LernSettings(Training):
    """`width`, `blocks` and `dropout` shape the compact layout only."""

    reads: Literal["structures", "shells"] = "structures"
    layout: Literal["compact", "resnet34"] = "compact"
    width: int = Field(96, ge=1, le=1024)
    blocks: int = Field(2, ge=0, le=32)
    dropout: float = Field(0.1, ge=0, lt=1)
    epochs: int = Field(60, ge=1)
    batch_size: int = Field(64, ge=1)
    learning_rate: float = Field(3e-3, gt=0)
    weight_decay: float = Field(0.1, ge=0)


class Lern(NetworkLearner[LernSettings, Arrays]):
    settings_type = LernSettings
    slow_features = True
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "published": {
            "layout": "resnet34",
            "epochs": 591,
            "batch_size": 700,
            "learning_rate": 1e-3,
            "weight_decay": 0.0,
            "loss": "l1",
            "optimiser": "adamw",
        }
    }

    @classmethod
    def objection(cls, examples: Examples) -> str | None:
        if examples.per_site:
            return "gives one number a row, not one an atom"
        if examples.structures is None and not lists_shells(examples):
            return "needs structures, or the shells around each site"
        return None

    @classmethod
    def suited(cls, examples: Examples) -> dict[str, Any]:
        reads = {"reads": "shells" if examples.structures is None else "structures"}
        large = {"optimiser": "soap", "epochs": 30, "batch_size": 256, "width": 144}
        return reads | large if len(examples) > 5000 else reads

    @classmethod
    def search_space(cls, trial: "Trial") -> dict[str, Any]:
        return {
            "width": trial.suggest_int("width", 48, 288, step=48),
            "blocks": trial.suggest_int("blocks", 1, 4),
            "dropout": trial.suggest_float("dropout", 0, 0.3),
            "learning_rate": trial.suggest_float("learning_rate", 5e-4, 1e-2, log=True),
            "weight_decay": trial.suggest_float("weight_decay", 1e-3, 1, log=True),
        }

    def featurise(self, examples: Examples) -> Arrays:
        found = environments(examples, listed=self.settings.reads == "shells")
        censuses, adsorbates = zip(*((census(each), _adsorbate(each)) for each in found), strict=True)
        kinds = Mean(Strict()).featurise(examples)
        adsorbate = np.array(adsorbates, np.float32)
        return Arrays({"census": np.array(censuses), "adsorbate": adsorbate, "kinds": kinds})

    def fit(self, features: Arrays, fitting: Fitting) -> State:
        if fitting.start is not None:
            typical = fitting.start["typical"]
            return super().fit(_inputs(features, typical), fitting) | {"typical": typical}
        # Less each adsorbate's mean, so that one column serves them all.
        mean, kinds, censuses = Mean(Strict()), features.named["kinds"], features.named["census"]
        energies = (fitting.values - mean.predict(mean.fit(kinds, fitting), kinds))[:, 0]
        matrix = held_out_matrices(censuses, energies, fitting.groups, fitting.seed)
        state = super().fit(Arrays({"matrix": matrix, "adsorbate": features.named["adsorbate"]}), fitting)
        return state | {"typical": typical_energies(censuses, energies)}

    def predict(self, state: State, features: Arrays) -> Floats:
        return super().predict(state, _inputs(features, state["typical"]))

    def embed(self, state: State, features: Arrays) -> Floats:
        return super().embed(state, _inputs(features, state["typical"]))

    def elements(self, examples: Examples) -> Sequence[set[str]] | None:
        return listed_elements(examples) if self.settings.reads == "shells" else super().elements(examples)

    def network(self, targets: int) -> Network:
        settings, adsorbate = self.settings, len(ADSORBATE) + len(ANCHOR)
        if settings.layout == "resnet34":
            return ResNet34(adsorbate, targets)
        return Compact(adsorbate, targets, settings.width, settings.blocks, settings.dropout)

    def prepare(self, network: Network, features: Arrays) -> None:
        assert isinstance(network, Compact | ResNet34)
        network.learn_scales(*self.batch(features, np.arange(len(features)), None))

    def batch(self, features: Arrays, rows: Rows, random: np.random.Generator | None) -> Sequence[Tensor]:
        return [torch.from_numpy(features.named[name][rows]) for name in ("matrix", "adsorbate")]


def _adsorbate(environment: Environment) -> Floats:
    anchors = element_descriptors(*ANCHOR)[environment.numbers[environment.shells == 0]]
    return np.concatenate([environment.adsorbate, anchors.sum(axis=0) / max(len(anchors), 1)])


def _inputs(features: Arrays, typical: Floats) -> Arrays:
    matrix = matrices(features.named["census"], typical)
    return Arrays({"matrix": matrix, "adsorbate": features.named["adsorbate"]})
