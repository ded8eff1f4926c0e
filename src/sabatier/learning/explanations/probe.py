"""One prediction of a model, and what each member says when that row's DOS is altered."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sabatier.learning.dos.channels import curves_of, parse_channel
from sabatier.learning.dos.learner import DosLearner, forward_passes, masked_passes, with_curves
from sabatier.learning.dos.reading import blocks, densities_of
from sabatier.learning.examples import Examples, Floats, Rows
from sabatier.learning.explanations.response import ALL, Part
from sabatier.learning.model import Model

# A set may carry the free adsorbate's DOS in each row. It is not the catalyst's to change.
_ADSORBATE_PARTS = ("fragment", "adsorbate")


@dataclass(frozen=True, eq=False)
class Probe:
    """`example` is one row. `target` is a column of the model's output, and `site` an atom, if per-site."""

    model: Model
    example: Examples
    target: int = 0
    site: int = 0

    @property
    def members(self) -> int:
        return len(self.model.states)

    @cached_property
    def predictions(self) -> Floats:
        """Each member's, for the unaltered row."""
        return self.model.members_on(self.model.features(self.example))[:, self.site, self.target]

    @property
    def prediction(self) -> float:
        return float(self.predictions.mean())

    @cached_property
    def verdict(self) -> pd.Series:
        """The row that `predict` gives: `prediction`, `low`, `high`, `in_domain` and `reason`."""
        table = self.model.table(self.example, self.model.features(self.example))
        return table.iloc[self.site * len(self.model.targets) + self.target]

    @property
    def in_domain(self) -> bool:
        return bool(self.verdict["in_domain"])

    @property
    def grid(self) -> Floats:
        return np.asarray(densities_of(self.example)[1].energy, dtype=float)

    @cached_property
    def curves(self) -> Floats:
        """The raw DOS as [channel, energy], with 0 for a missing value."""
        return next(blocks(densities_of(self.example)[0])).astype(float)[0, :, :]

    @cached_property
    def reads_dos(self) -> bool:
        """Whether the row has a DOS and the model reads it. Trees do only if they were trained on one."""
        if self.example.dos is None or self.model.per_site or not self.curves.any():
            return False
        if isinstance(self.model.learner, DosLearner):
            return True
        others = np.stack([2 * self.curves[:, ::-1], np.roll(self.curves, -len(self.grid) // 10, axis=1)])
        return bool(self.altered(np.arange(len(self.curves)), others).any())

    @cached_property
    def parts(self) -> list[Part]:
        """All of the catalyst's DOS, and then each shell, followed by its orbitals."""
        names = densities_of(self.example)[1].channels
        curves = {
            n: rows for n, rows in curves_of(names).items() if parse_channel(n).part not in _ADSORBATE_PARTS
        }
        shells: dict[str, list[str]] = {}
        for name, rows in curves.items():
            shells.setdefault(name if parse_channel(names[rows[0]]).atom is None else name[0], []).append(
                name
            )
        parts = [Part(ALL, np.concatenate([*curves.values()]))] if len(shells) > 1 else []
        for shell, orbitals in shells.items():
            parts.append(Part(shell, np.concatenate([curves[name] for name in orbitals])))
            parts += [Part(name, curves[name], shell) for name in orbitals if name != shell]
        return parts

    def altered(self, channels: Rows, curves: Floats) -> Floats:
        """Return Δ as [member, case], where `curves` [case, channel, energy] replace `channels`."""
        learner, arguments = self.model.learner, (self.model.states, self._hidden, channels, curves)
        if isinstance(learner, DosLearner):
            return self._changes(learner.altered(*arguments))
        return self._changes(forward_passes(learner, *arguments))

    def occluded(self, parts: Sequence[Part], starts: Rows, stops: Rows) -> Floats:
        """Return Δ as [part, member, mask]. Each mask zeroes the points from a start to before a stop."""
        learner, states, channels = self.model.learner, self.model.states, [part.channels for part in parts]
        if isinstance(learner, DosLearner):
            return self._changes(learner.occlusions(states, self._hidden, channels, starts, stops))
        return self._changes(
            np.stack([masked_passes(learner, states, self._hidden, one, starts, stops) for one in channels])
        )

    def distances(self, channels: Rows, curves: Floats) -> Floats:
        """Return how far each altered row is from the training data, as `Model.distances` does, or NaN."""
        learner = self.model.learner
        if self.model.reach is None:
            return np.full(len(curves), np.nan)
        if isinstance(learner, DosLearner):
            features = learner.altered_features(self._hidden, channels, curves)
        else:
            features = learner.featurise(with_curves(self._hidden, channels, curves))
        return np.asarray(self.model.distances(features))

    @cached_property
    def distance(self) -> float:
        """That of the unaltered row."""
        return float(self.distances(np.arange(len(self.curves)), self.curves[None])[0])

    @cached_property
    def _hidden(self) -> Examples:
        return self.example.unlabelled()

    def _changes(self, predicted: Floats) -> Floats:
        return np.asarray(predicted[..., self.target] - self.predictions[:, None])
