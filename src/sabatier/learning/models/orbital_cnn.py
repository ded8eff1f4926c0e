"""The network of Yang et al. (arXiv:2402.03876): a branch for each orbital, and a root that joins them."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, ClassVar, Literal, cast

import numpy as np
import torch
from pydantic import Field, PositiveInt
from scipy.ndimage import gaussian_filter1d
from torch import Tensor, nn

from sabatier.learning.dos.curves import Curves
from sabatier.learning.examples import Rows
from sabatier.learning.networks.dos import (
    CurveLearner,
    CurveNetwork,
    CurveSettings,
    same_convolution,
    same_pool,
    shortened,
    spread_of,
)
from sabatier.learning.networks.masking import Masked
from sabatier.learning.networks.patches import Trace

if TYPE_CHECKING:
    from optuna import Trial

Activation = Literal["tanh", "relu", "sigmoid"]
ACTIVATIONS: dict[str, type[nn.Module]] = {"tanh": nn.Tanh, "relu": nn.ReLU, "sigmoid": nn.Sigmoid}
PUBLISHED = {
    "window": (-14.0, 6.0),
    "step": 0.005,
    "points": 4000,
    "spin": "up",
    "adsorbate_atoms": 5,
    "scaled": False,
    "convolutions": 3,
    "filters": 17,
    "kernel": 10,
    "pool": 22,
    "branch": 256,
    "root": (256, 512, 128),
    "dropout": 0.3,
    "loss": "l2",
    "epochs": 200,
    "batch_size": 64,
    "learning_rate": 1e-3,
    "weight_decay": 0.0,
}


class Settings(CurveSettings):
    """The layers, and the augmentation. The defaults are far smaller than the published ones.

    Attributes:
        blocks: Each has `convolutions` of stride 1, one of stride 2 and width `halving`, and a `pool`.
        branch: The width of a branch's first dense layer. The second has half.
        root: The widths of the root's dense layers.
        scaled: Whether each orbital's curves are divided by their spread.
        smearing: In training, each row is broadened by a Gaussian whose σ is up to this, in eV.
        images: In training, each row is drawn from its bare site and its approach images.
    """

    blocks: int = Field(1, ge=1, le=16)
    convolutions: int = Field(1, ge=1, le=16)
    filters: int = Field(8, ge=1, le=256)
    kernel: int = Field(10, ge=1, le=64)
    halving: int = Field(2, ge=1, le=64)
    pool: int = Field(8, ge=1, le=64)
    branch: int = Field(32, ge=2, le=4096)
    root: tuple[PositiveInt, ...] = (64, 64)
    branch_activation: Activation = "tanh"
    root_activation: Activation = "relu"
    dropout: float = Field(0.1, ge=0, lt=1)
    scaled: bool = True
    smearing: float = Field(0.1, ge=0, le=2)
    images: bool = True
    batch_size: int = Field(32, ge=1)


def _dense(widths: Sequence[int], activation: str, outputs: int) -> nn.Sequential:
    hidden = [layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), ACTIVATIONS[activation]())]
    return nn.Sequential(*hidden, nn.Linear(widths[-1], outputs))


class Branch(nn.Module):
    """Turns one orbital of the site and of the adsorbate's atoms, [row, atom, point], into [row, 1]."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.convolutions = nn.Sequential()
        length, inputs, filters = settings.points, 1 + settings.adsorbate_atoms, settings.filters
        for _ in range(settings.blocks):
            for kernel, stride in [(settings.kernel, 1)] * settings.convolutions + [(settings.halving, 2)]:
                self.convolutions.extend(same_convolution(length, inputs, filters, kernel, stride))
                length, inputs = shortened(length, stride), filters
            window = min(settings.pool, length)
            self.convolutions.extend([same_pool(length, window, window), nn.Dropout(settings.dropout)])
            length = shortened(length, window)
        self.dense = _dense(
            [filters * length, settings.branch, settings.branch // 2], settings.branch_activation, 1
        )

    def forward(self, curves: Tensor) -> Tensor:
        number: Tensor = self.dense(self.convolutions(curves).flatten(1))
        return number


class Layers(CurveNetwork):
    spread: Tensor

    def __init__(self, settings: Settings, targets: int) -> None:
        super().__init__(settings, settings.points)
        self.register_buffer("spread", torch.ones(len(settings.curves), 1))
        self.branches = nn.ModuleList(Branch(settings) for _ in settings.curves)
        self.head = _dense([len(settings.curves), *settings.root], settings.root_activation, targets)
        self.initialise()

    def stacked(self, site: Tensor, codes: Tensor, free: Tensor, which: Tensor) -> Tensor:
        """Return [row, atom, orbital, point], where atom 0 is the site."""
        return torch.cat([(site / self.spread)[:, None], self.adsorbate_inputs(codes, free)[which]], dim=1)

    def embed(self, *batch: Tensor) -> Tensor:
        orbitals = self.stacked(*batch).unbind(dim=2)
        return torch.cat([branch(one) for branch, one in zip(self.branches, orbitals, strict=True)], dim=1)

    def masking(self, *batch: Tensor) -> Callable[[Masked], Tensor]:
        branches, unmasked = cast(Sequence[Branch], self.branches), self.embed(*batch)
        orbitals = self.stacked(*batch).unbind(dim=2)
        traces = [Trace(branch.convolutions, one) for branch, one in zip(branches, orbitals, strict=True)]

        def embed(masked: Masked) -> Tensor:
            numbers, summed = unmasked.repeat(len(masked.starts), 1), masked.changes.sum(dim=0, keepdim=True)
            for curve, changes in zip(masked.curves.tolist(), summed.unbind(dim=3), strict=True):
                values = traces[curve].patched(masked.starts, changes / self.spread[curve], torch.tensor([0]))
                numbers[:, curve] = branches[curve].dense(values[0].flatten(1))[:, 0]
            return numbers

        return embed


class OrbitalCnn(CurveLearner[Settings]):
    """A site of several atoms is read as their sum."""

    settings_type = Settings
    most_adsorbate_atoms = 5
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {"published": PUBLISHED}

    @classmethod
    def search_space(cls, trial: "Trial") -> dict[str, Any]:
        """The published Hyperband space, with what the paper searched and its code fixed."""

        def power(name: str, low: int, high: int) -> int:
            return int(2 ** trial.suggest_int(f"log2_{name}", low, high))

        root = [power("root_1", 7, 9), power("root_2", 8, 11)]
        has_third = trial.suggest_categorical("root_3", [False, True])
        # Deep trials are dear and mostly learn only the mean, so shallow ones are drawn more often.
        depths = {name: trial.suggest_int(name, 1, 16, log=True) for name in ("blocks", "convolutions")}
        widths = {name: trial.suggest_int(name, 2, 32, step=2) for name in ("kernel", "halving", "pool")}
        activations = {
            name: trial.suggest_categorical(name, list(ACTIVATIONS))
            for name in ("branch_activation", "root_activation")
        }
        return (
            depths
            | widths
            | activations
            | {
                "learning_rate": trial.suggest_float("learning_rate", 1e-4, 1e-2, log=True),
                "dropout": trial.suggest_float("dropout", 0, 0.95),
                "filters": trial.suggest_int("filters", 8, 64),
                "branch": power("branch", 4, 9),
                "root": (*root, root[1] // 4) if has_third else tuple(root),
            }
        )

    def network(self, targets: int) -> Layers:
        return Layers(self.settings, targets)

    def set_scales(self, network: Layers, atoms: Tensor, free: Tensor) -> None:
        if self.settings.scaled:
            network.spread[:, 0] = spread_of(atoms)

    def batch(self, features: Curves, rows: Rows, random: np.random.Generator | None) -> Sequence[Tensor]:
        """A row's images and broadened copies are drawn here, after the split, so none can cross it."""
        atoms, images = features.atoms[rows], np.zeros(len(rows), dtype=np.intp)
        if random is not None and self.settings.images:
            images = (random.random(atoms.shape[:2]) * atoms.any(axis=2)).argmax(axis=1)
        site = self.inputs(features, features.table[atoms[np.arange(len(rows)), images]].sum(axis=1))
        if random is not None and self.settings.smearing:
            widths = random.uniform(0, self.settings.smearing / self.settings.step, len(rows))
            for curves, width in zip(site.numpy(), widths, strict=True):
                curves[:] = gaussian_filter1d(curves, max(width, 0.1))
        return site, *self.adsorbate_batch(features, rows)
