"""What every model of a DOS can do: say what it misreads, and predict for a row whose DOS is altered."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, TypeVar

import numpy as np
from ase.data import chemical_symbols
from numpy.typing import NDArray

from sabatier.learning.dos.doubts import dos_doubts
from sabatier.learning.dos.reading import DosInput, densities_of
from sabatier.learning.examples import Examples, Floats, Rows
from sabatier.learning.learner import F, Learner, State

D = TypeVar("D", bound=DosInput)
CASES_AT_ONCE = 256
SITE_ELEMENTS = "site_elements"  # the column of labels in which a run's rows name theirs


class DosLearner(Learner[D, F]):
    """In the methods for altered curves, `example` is one row, and `states` are an ensemble's members."""

    reads_geometry = False
    describes_data: ClassVar[tuple[str, ...]] = ("code", "reach", "most_atoms", "polarised")

    @classmethod
    def objection(cls, examples: Examples) -> str | None:
        if examples.per_site:
            return "gives one number a row, not one an atom"
        return "needs a DOS" if examples.dos is None else None

    @classmethod
    def suited(cls, examples: Examples) -> dict[str, Any]:
        return DosInput.suited(examples)

    def doubts(self, examples: Examples) -> Mapping[int, str]:
        return dos_doubts(self.settings, examples)

    def elements(self, examples: Examples) -> Sequence[set[str]] | None:
        if examples.structures is None and SITE_ELEMENTS in examples.labels:
            named = examples.labels[SITE_ELEMENTS].fillna("").astype(str)
            return [set(text.split()) & set(chemical_symbols[1:]) for text in named]
        return super().elements(examples)

    def altered_features(self, example: Examples, channels: Rows, curves: Floats) -> F:
        """Describe the row once for each of `curves` [case, channel, energy], which replace `channels`."""
        return self.featurise(with_curves(example, channels, curves))

    def altered(self, states: Sequence[State], example: Examples, channels: Rows, curves: Floats) -> Floats:
        """Return [member, case, target] for the cases of `altered_features`."""
        return forward_passes(self, states, example, channels, curves)

    def occlusions(
        self, states: Sequence[State], example: Examples, parts: Sequence[Rows], starts: Rows, stops: Rows
    ) -> Floats:
        """Return [part, member, window, target]. A part's channels are zero from a start up to its stop."""
        return np.stack([masked_passes(self, states, example, part, starts, stops) for part in parts])


def adsorbate_codes(examples: Examples) -> NDArray[np.int64]:
    """Number each row's adsorbate in a way that holds for any data set. A state holds no text."""
    names, rows = np.unique(examples.kinds, return_inverse=True)
    return np.array([zlib.crc32(name.encode()) for name in names], dtype=np.int64)[rows]


def with_curves(example: Examples, channels: Rows, curves: Floats) -> Examples:
    copies = example[np.zeros(len(curves), dtype=np.intp)]
    dos = densities_of(copies)[0]
    dos[:, channels] = curves
    return replace(copies, dos=dos)


def forward_passes(
    learner: Learner[Any, Any], states: Sequence[State], example: Examples, channels: Rows, curves: Floats
) -> Floats:
    """Do what `DosLearner.altered` does, for any model, by predicting each case as a new row."""
    parts = []
    for at in range(0, len(curves), CASES_AT_ONCE):
        features = learner.featurise(with_curves(example, channels, curves[at : at + CASES_AT_ONCE]))
        parts.append([learner.predict(state, features) for state in states])
    return np.concatenate(parts, axis=1)


def masked_passes(
    learner: Learner[Any, Any],
    states: Sequence[State],
    example: Examples,
    channels: Rows,
    starts: Rows,
    stops: Rows,
) -> Floats:
    """Occlude one part of the DOS, for any model, by predicting each case as a new row."""
    curves = densities_of(example)[0][0, channels].astype(float)
    points = np.arange(curves.shape[1])
    parts = []
    for at in range(0, len(starts), CASES_AT_ONCE):
        cases = slice(at, at + CASES_AT_ONCE)
        hidden = (points >= starts[cases, None, None]) & (points < stops[cases, None, None])
        parts.append(forward_passes(learner, states, example, channels, np.where(hidden, 0, curves)))
    return np.concatenate(parts, axis=1)
