"""The per-site PaiNN of Lunger et al. (arXiv:2305.19930), whose vector features let it see angles."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

import torch
from pydantic import Field
from torch import Tensor, nn

from sabatier.learning.examples import Examples
from sabatier.learning.networks.site_layers import Batch, SiteNetwork, perceptron
from sabatier.learning.networks.site_learner import SiteLearner, SiteSettings
from sabatier.structures.folding import Folded, fading_weights
from sabatier.structures.orbits import fold_by_symmetry

Share = Annotated[float, Field(ge=0, lt=1)]
_SOFTENING = 1e-4  # Vectors vanish on a symmetric site, where a bare norm would magnify their rounding.


class PainnSettings(SiteSettings):
    width: int = Field(32, ge=1, le=1024)
    basis: int = Field(12, ge=1, le=128)
    dropout: Share = 0.0
    readout_dropout: tuple[Share, ...] = ()
    learned_activation: bool = False


class LearnedSwish(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.height, self.slope = nn.Parameter(torch.tensor(1.0)), nn.Parameter(torch.tensor(1.702))

    def forward(self, values: Tensor) -> Tensor:
        return self.height * values * (self.slope * values).sigmoid()


class Round(nn.Module):
    """One message and one update. Scalars are [node, width], and vectors [node, 3, width]."""

    def __init__(self, settings: PainnSettings) -> None:
        super().__init__()
        width, activation = settings.width, LearnedSwish if settings.learned_activation else nn.SiLU
        self.message, self.update = (
            perceptron((inputs, width), activation, [settings.dropout]).append(nn.Linear(width, 3 * width))
            for inputs in (width, 2 * width)
        )
        self.filter = nn.Linear(settings.basis + 1, 3 * width, bias=False)
        self.mix = nn.Linear(width, 2 * width, bias=False)

    def forward(
        self, scalars: Tensor, vectors: Tensor | None, basis: Tensor, directions: Tensor, batch: Batch
    ) -> tuple[Tensor, Tensor]:
        """`vectors` is None in the first round, where they are all zero."""
        sent, scalars = self.message(scalars), scalars.clone()
        if vectors is None:
            of_atoms, vectors = None, scalars.new_zeros(len(scalars), 3, scalars.shape[1])
        else:
            of_atoms, vectors = batch.rotations @ vectors.index_select(0, batch.nodes), vectors.clone()
        for edges in batch.pieces():
            first, second = batch.first[edges], batch.second[edges]
            filtered = sent.index_select(0, batch.nodes[second]) * self.filter(basis[edges])
            along, plain, outward = filtered[:, None].chunk(3, dim=2)
            arrows = outward * directions[edges]
            if of_atoms is not None:
                arrows.addcmul_(along, of_atoms.index_select(0, second))
            scalars.index_add_(0, first, plain[:, 0])
            vectors.index_add_(0, first, arrows)

        u, v = self.mix(vectors).chunk(2, dim=2)
        sizes = (v.square().sum(dim=1) + _SOFTENING).sqrt()
        stretch, overlap, shift = self.update(torch.cat([scalars, sizes], dim=1)).chunk(3, dim=1)
        return scalars + overlap * (u * v).sum(dim=1) + shift, vectors + stretch[:, None] * u


class PainnNetwork(SiteNetwork):
    def __init__(self, settings: PainnSettings, targets: int) -> None:
        super().__init__(settings.width, settings.readout[-1], targets)
        self.cutoff = settings.cutoff
        self.frequencies = nn.Parameter(torch.arange(1.0, settings.basis + 1))
        self.rounds = nn.ModuleList(Round(settings) for _ in range(settings.layers))
        self.readout = perceptron((settings.width, *settings.readout), nn.SiLU, settings.readout_dropout)

    def features(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return each node's scalars, and its vectors, which turn with the structure."""
        lengths = batch.vectors.norm(dim=1, keepdim=True)
        angles = lengths * (torch.pi / self.cutoff)
        # The column of ones is the filters' bias, so the envelope acts here and not on every filter.
        basis = torch.cat([(angles * self.frequencies).sin() / lengths, torch.ones_like(lengths)], dim=1)
        basis = basis * (batch.weights[:, None] * (angles.cos() + 1) / 2)
        directions = (batch.vectors / lengths)[:, :, None]
        scalars, vectors = self.rounds[0](self.elements(batch.numbers), None, basis, directions, batch)
        for later in self.rounds[1:]:
            scalars, vectors = later(scalars, vectors, basis, directions, batch)
        return scalars, vectors

    def describe(self, batch: Batch) -> Tensor:
        described: Tensor = self.readout(self.features(batch)[0])
        return described


class SitePainn(SiteLearner[PainnSettings]):
    settings_type = PainnSettings
    most_work = 10_000_000
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "published": {
            "cutoff": 4,
            "nearest": None,
            "margin": 0.01,
            "basis": 22,
            "width": 98,
            "layers": 4,
            "dropout": 0.15,
            "learned_activation": True,
            "readout": (128, 256, 256),
            "readout_dropout": (0.3, 0.08, 0.08),
            "residual": False,
            "neutral": False,
            "loss": "l2",
            "optimiser": "adamw",
            "epochs": 50,
            "batch_size": 64,
            "learning_rate": 0.002,
            "weight_decay": 0,
        }
    }

    def featurise(self, examples: Examples) -> Folded:
        graphs, settings = self.graphs(examples), self.settings
        weights = fading_weights(
            graphs, graphs.lengths.astype(float), settings.cutoff, settings.nearest, settings.margin
        )
        return fold_by_symmetry(examples.structures or (), graphs, weights, settings.cutoff)

    def network(self, targets: int) -> PainnNetwork:
        return PainnNetwork(self.settings, targets)
