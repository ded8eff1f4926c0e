"""The network of Lunger et al. (arXiv:2305.19930) that joins a site's descriptors to the crystal graph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import torch
from ase import Atoms
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from sabatier.learning.examples import Examples, Floats, Rows, points_of
from sabatier.learning.models.site_cgcnn import LightConvolution
from sabatier.learning.networks.learner import Network, NetworkLearner
from sabatier.learning.networks.site_layers import Batch, Elements, perceptron
from sabatier.learning.networks.training import Training
from sabatier.learning.site_columns import JoinedColumns, standardiser
from sabatier.learning.site_descriptors import active_sites
from sabatier.structures.active_site import Cluster
from sabatier.structures.folding import Folded, Singles, fading_weights
from sabatier.structures.graphs import build_graphs

if TYPE_CHECKING:
    from optuna import Trial

_ROLES = 4  # the anchor, the rest of the adsorbate, the site, and the rest of the surface
_MARGIN = 0.3  # Å, over which an edge fades out
_FAINTEST = 30.0  # Past exp(-30) come denormal numbers, on which a processor is many times slower.
_WIDEST = 4.0  # spreads from the training mean, beyond which a descriptor counts no more
_STEPS, _MOST_EPOCHS = 800, 150


class Settings(JoinedColumns, Training):
    """docs/oxides.md describes each. Lengths are in Å."""

    reach: float = Field(4.2, ge=2, le=10)
    cutoff: float = Field(3.8, ge=2, le=8)
    spacing: float = Field(0.5, ge=0.05, le=2)
    width: int = Field(32, ge=1, le=1024)
    layers: int = Field(2, ge=1, le=8)
    readout: tuple[PositiveInt, ...] = Field((64,), min_length=1)
    optimiser: Literal["adamw", "soap"] = "soap"
    batch_size: int = Field(32, ge=1)
    learning_rate: float = Field(5e-3, gt=0)
    weight_decay: float = Field(0.1, ge=0)


@dataclass(frozen=True, eq=False)
class Sites:
    """The graph of the atoms around each site, with their `roles` [atom, role] and the row's `columns`."""

    folded: Folded
    roles: Singles
    columns: Floats

    def __len__(self) -> int:
        return len(self.columns)

    def __getitem__(self, rows: Rows) -> "Sites":
        atoms = points_of(rows, self.folded.graphs.atom_counts)
        return Sites(self.folded[rows], self.roles[atoms], self.columns[rows])


class BindingNetwork(Network):
    """Descriptors join the atoms' vectors, which are convolved, and then pooled over each role."""

    centres: Tensor
    scaling: Tensor

    def __init__(self, settings: Settings, targets: int) -> None:
        super().__init__()
        width, described, self.spacing = settings.width, len(settings.columns) + 1, settings.spacing
        count = round(settings.cutoff / self.spacing) + 1
        self.register_buffer("centres", torch.arange(float(count)), persistent=False)
        self.register_buffer("scaling", torch.zeros(2, described - 1, dtype=torch.float64))
        self.elements = Elements(width)
        self.joined = nn.Linear(_ROLES * described, width, bias=False)
        self.layers = nn.ModuleList(LightConvolution(width, count) for _ in range(settings.layers))
        self.readout = perceptron((_ROLES * width, *settings.readout), nn.SiLU)
        self.head = nn.Linear(settings.readout[-1] + described - 1, targets)
        # So training starts from the mean, and a small set need not unlearn a random function first.
        nn.init.zeros_(self.head.weight)

    def embed(self, roles: Tensor, columns: Tensor, *parts: Tensor) -> Tensor:
        batch = Batch(*parts)
        columns = ((columns - self.scaling[0]) * self.scaling[1]).nan_to_num().clip(-_WIDEST, _WIDEST).float()
        # With a constant among them, the descriptors also tell each atom its role.
        described = nn.functional.pad(columns, (0, 1), value=1)[batch.owners]
        nodes = self.elements(batch.numbers) + self.joined(
            (roles[:, :, None] * described[:, None]).flatten(1)
        )
        steps = batch.vectors.norm(dim=1, keepdim=True) / self.spacing - self.centres
        basis = steps.square_().clamp_(max=_FAINTEST).neg_().exp_()
        for layer in self.layers:
            nodes = layer(nodes, basis, batch.second, batch)
        sizes = roles.new_zeros(len(columns), _ROLES).index_add_(0, batch.owners, roles).clamp(min=1)
        pooled = nodes.new_zeros(*sizes.shape, nodes.shape[1])
        pooled.index_add_(0, batch.owners, roles[:, :, None] * nodes[:, None])
        return torch.cat([self.readout((pooled / sizes[:, :, None]).flatten(1)), columns], dim=1)


class BindingCgcnn(NetworkLearner[Settings, Sites]):
    settings_type = Settings
    members = 4
    rows_at_once = 128
    describes_data = ("origin",)

    @classmethod
    def objection(cls, examples: Examples) -> str | None:
        return Settings.objection(examples)

    @classmethod
    def suited(cls, examples: Examples) -> dict[str, Any]:
        epochs = np.clip(_STEPS / np.ceil(len(examples) / 32), 30, _MOST_EPOCHS)
        return Settings.suited(examples) | {"epochs": round(epochs)}

    @classmethod
    def search_space(cls, trial: "Trial") -> dict[str, Any]:
        return {
            "width": trial.suggest_categorical("width", [16, 32, 48, 64]),
            "layers": trial.suggest_int("layers", 1, 4),
            "learning_rate": trial.suggest_float("learning_rate", 1e-3, 2e-2, log=True),
            "weight_decay": trial.suggest_float("weight_decay", 1e-2, 1, log=True),
        }

    def featurise(self, examples: Examples) -> Sites:
        columns, cutoff = self.settings.read_columns(examples), self.settings.cutoff
        clusters = [site.cluster(self.settings.reach) for site in active_sites(examples)]
        graphs = build_graphs((Atoms(numbers=c.numbers, positions=c.positions) for c in clusters), cutoff)
        roles = np.concatenate([_roles(cluster) for cluster in clusters], dtype=np.float32)
        weights = fading_weights(graphs, graphs.lengths.astype(float), cutoff, None, _MARGIN)
        folded = Folded.of(graphs, weights * roles.sum(axis=1)[graphs.second], np.arange(len(roles)))
        return Sites(folded, roles, columns)

    def network(self, targets: int) -> BindingNetwork:
        return BindingNetwork(self.settings, targets)

    def prepare(self, network: Network, features: Sites) -> None:
        network.get_buffer("scaling").copy_(torch.from_numpy(standardiser(features.columns)))

    def batch(self, features: Sites, rows: Rows, random: np.random.Generator | None) -> Sequence[Tensor]:
        sites = features[rows]
        graphs, folded = sites.folded.graphs, sites.folded
        ends = graphs.first.astype(np.intp), graphs.second.astype(np.intp)
        parts = (graphs.numbers, folded.nodes, graphs.owners, *ends, graphs.vectors, folded.weights)
        return [
            torch.from_numpy(part) for part in (sites.roles, sites.columns, *parts, np.empty(0, np.float32))
        ]

    def doubts(self, examples: Examples) -> Mapping[int, str]:
        return self.settings.gaps(examples)


def _roles(cluster: Cluster) -> Floats:
    is_anchor = np.arange(len(cluster.numbers)) == 0
    others = ~cluster.adsorbed & ~cluster.in_site
    kinds = np.column_stack([is_anchor, cluster.adsorbed & ~is_anchor, cluster.in_site, others])
    return np.asarray(kinds * cluster.weights[:, None])
