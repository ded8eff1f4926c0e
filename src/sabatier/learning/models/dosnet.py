"""DOSnet (Fung et al., Nat. Commun. 12, 88, 2021): one convolutional featuriser for each atom of the site."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from sabatier.io.dataset import Densities
from sabatier.learning.dos.curves import Curves
from sabatier.learning.dos.doubts import dos_doubts
from sabatier.learning.examples import Examples, Rows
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
from sabatier.learning.networks.precision import mixed_precision

if TYPE_CHECKING:
    from optuna import Trial

POOLS, POOL_STRIDE = (4, 25, 200), 4
# From each of the published 60 epochs on, the share of the first learning rate.
SCHEDULE = {55: 0.01, 45: 0.05, 35: 0.1, 15: 0.5, 0: 1.0}
_KEPT_ATOMS = 4000  # up to which training resamples each atom only once; they then take 220 MB


class Settings(CurveSettings):
    """The defaults are the published ones. `slots` is the number of site atoms that the head reads."""

    step: float = Field(0.01, ge=0.001, le=1)
    points: int = Field(2000, ge=200, le=20_000)
    adsorbate_atoms: int = Field(0, ge=0, le=1)
    slots: int = Field(3, ge=1, le=64)
    filters: int = Field(25, ge=1, le=256)  # the five convolutions have 2 to 6 times as many
    dense: int = Field(1000, ge=5, le=8192)
    dropout: float = Field(0.2, ge=0, lt=1)
    epochs: int = Field(60, ge=1)
    batch_size: int = Field(32, ge=1)
    learning_rate: float = Field(1e-3, gt=0)
    weight_decay: float = Field(0.0, ge=0)
    loss: Literal["smooth-l1", "l1", "l2", "log-cosh"] = "log-cosh"

    def rate_at(self, share: float) -> float:
        return self.learning_rate * next(rate for at, rate in SCHEDULE.items() if 60 * share >= at - 1e-9)


class Featuriser(nn.Module):
    """Turns the pooled curves of atoms [atom, curve, pool × point] into [atom, feature]."""

    center: Tensor
    spread: Tensor

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        curves, unit = len(settings.curves), settings.filters
        self.register_buffer("center", torch.zeros(curves, 1))
        self.register_buffer("spread", torch.ones(curves, 1))
        length = shortened(settings.points, POOL_STRIDE)
        self.first = nn.Sequential(*same_convolution(length, len(POOLS) * curves, 2 * unit, 20, 2))
        self.norm = nn.BatchNorm1d(2 * unit, eps=1e-3, momentum=0.01)
        self.rest, length = nn.Sequential(), shortened(length, 2)
        for width in (2, 3, 4):
            self.rest.extend(same_convolution(length, width * unit, (width + 1) * unit, 3, 2))
            self.rest.append(same_pool(shortened(length, 2), 3, 2))
            length = shortened(length, 4)
        self.rest.extend(same_convolution(length, 5 * unit, 6 * unit, 3, 1))
        self.size = 6 * unit * length

    def scaled(self, curves: Tensor) -> Tensor:
        """Return [atom, curve × pool, point], which the first convolution reads."""
        return ((curves - self.center) / self.spread).reshape(len(curves), len(POOLS) * curves.shape[1], -1)

    def forward(self, curves: Tensor, which: Tensor) -> Tensor:
        """Run each distinct atom once, and return the features of the atoms `which`, side by side."""
        with mixed_precision(self):
            values = self.first(self.scaled(curves)).float()
        values = self._normalised(values, which) if self.norm.training else self.norm(values)
        with mixed_precision(self):
            features: Tensor = self.rest(values).float()
        return features[which].flatten(1)

    def _normalised(self, values: Tensor, which: Tensor) -> Tensor:
        """Do the batch norm with each atom counted as often as the batch holds it."""
        norm, shares = self.norm, which.flatten().bincount(minlength=len(values)) / which.numel()
        mean = shares @ values.mean(dim=2)
        variance = (shares @ values.square().mean(dim=2) - mean.square()).clamp(min=0)
        for running, seen in zip(norm.buffers(), (mean, variance), strict=False):
            running.lerp_(seen.detach(), norm.momentum or 0)
        factor = norm.weight * (variance + norm.eps).rsqrt()
        return torch.addcmul((norm.bias - mean * factor)[:, None], values, factor[:, None])


class Layers(CurveNetwork):
    def __init__(self, settings: Settings, targets: int) -> None:
        super().__init__(settings, len(POOLS) * shortened(settings.points, POOL_STRIDE))
        self.site = Featuriser(settings)
        self.adsorbate = Featuriser(settings) if settings.adsorbate_atoms else None
        size, dense = self.site.size * (settings.slots + settings.adsorbate_atoms), settings.dense
        self.head = nn.Sequential(
            nn.Dropout(settings.dropout),
            nn.Linear(size, dense // 5),
            *(nn.Linear(dense // 5, dense), nn.ReLU(), nn.Linear(dense, dense), nn.ReLU()),
            nn.Linear(dense, targets),
        )
        self.initialise()

    def embed(self, *batch: Tensor) -> Tensor:
        curves, slots, codes, free, which = batch
        parts = [self.site(curves, slots)]
        if self.adsorbate is not None:
            parts.append(self.adsorbate(self.adsorbate_inputs(codes, free)[:, 0], which))
        return torch.cat(parts, dim=1)

    def masking(self, *batch: Tensor) -> Callable[[Masked], Tensor]:
        site, unmasked = self.site, self.embed(*batch)
        trace = Trace([*site.first, site.norm, *site.rest], site.scaled(batch[0][batch[1][0]]))

        def embed(masked: Masked) -> Tensor:
            changes = (masked.changes[: trace.inputs] / site.spread[masked.curves]).flatten(3)
            channels = (len(POOLS) * masked.curves[:, None] + torch.arange(len(POOLS))).flatten()
            atoms = trace.patched(masked.starts, changes, channels).transpose(0, 1).flatten(1)
            return torch.cat([atoms, unmasked[:, atoms.shape[1] :].expand(len(atoms), -1)], dim=1)

        return embed


class Dosnet(CurveLearner[Settings]):
    settings_type = Settings
    most_adsorbate_atoms = 1
    pools = len(POOLS)
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {"published": {"slots": 3}}
    _kept: tuple[Densities, Tensor] | None = None

    @classmethod
    def suited(cls, examples: Examples) -> dict[str, Any]:
        settings = super().suited(examples)
        return settings | {"slots": settings["most_atoms"]}

    @classmethod
    def search_space(cls, trial: "Trial") -> dict[str, Any]:
        return {
            "learning_rate": trial.suggest_float("learning_rate", 2e-4, 3e-3, log=True),
            "batch_size": trial.suggest_categorical("batch_size", [16, 32, 64, 128]),
            "dropout": trial.suggest_float("dropout", 0, 0.5),
            "filters": trial.suggest_int("filters", 8, 32),
            "dense": trial.suggest_int("dense", 100, 1000, log=True),
        }

    def doubts(self, examples: Examples) -> Mapping[int, str]:
        most = min(self.settings.slots, self.settings.most_atoms)
        return dos_doubts(self.settings.model_copy(update={"most_atoms": most}), examples)

    def network(self, targets: int) -> Layers:
        return Layers(self.settings, targets)

    def pooled(self, curves: Tensor) -> Tensor:
        return torch.cat([same_pool(curves.shape[1], window, POOL_STRIDE)(curves) for window in POOLS], dim=1)

    def set_scales(self, network: Layers, atoms: Tensor, free: Tensor) -> None:
        """All slots share one scale, taken from real atoms, so that a slot's position does not change it."""
        for featuriser, inputs in ((network.site, atoms), (network.adsorbate, free.flatten(0, 1))):
            if featuriser is not None:
                finest = inputs.chunk(len(POOLS), dim=2)[0]
                featuriser.center[:, 0], featuriser.spread[:, 0] = finest.mean(dim=(0, 2)), spread_of(finest)

    def batch(self, features: Curves, rows: Rows, random: np.random.Generator | None) -> Sequence[Tensor]:
        atoms = features.atoms[rows, 0, : self.settings.slots]
        atoms = np.pad(atoms, ((0, 0), (0, self.settings.slots - atoms.shape[1])))
        used, slots = np.unique(atoms, return_inverse=True)
        if random is not None and len(features.table) <= _KEPT_ATOMS:
            if self._kept is None or self._kept[0] is not features.table:
                self._kept = features.table, self.inputs(features, features.table)
            curves = self._kept[1][used]
        else:
            curves = self.inputs(features, features.table[used])
        return curves, torch.from_numpy(slots.reshape(atoms.shape)), *self.adsorbate_batch(features, rows)
