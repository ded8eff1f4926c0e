"""The site descriptors that a model of binding energies reads, and the check that they are made alike."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sabatier.collection.training import REFERENCES
from sabatier.core.errors import InputError, listing
from sabatier.learning.examples import Examples, Floats, Rows
from sabatier.learning.formulas.columns import matches
from sabatier.learning.local.descriptors import Descriptors
from sabatier.learning.site_descriptors import (
    COMPUTED,
    FITTED,
    ORIGIN,
    PREDICTED,
    computed_descriptors,
    has_arrays,
)
from sabatier.screening.site_descriptors import known_descriptors, mostly_numbers

# What `collect` works out from the very energy that is to be predicted.
LEAKING = (*REFERENCES, "is_best")
FEWEST_VALUES = 3  # for a slope


class SiteColumns(Descriptors):
    """What to read.

    Attributes:
        origin: How the training rows' descriptors were made. None leaves that of new rows unchecked.
        from_atoms: Whether a column that the labels lack is made from the structures' per-atom arrays.
    """

    reads: Literal["structures", "shells", "dos", "columns"] = "columns"
    origin: str | None = None
    from_atoms: bool = False

    @classmethod
    def suited(cls, examples: Examples) -> dict[str, Any]:
        given, examples = examples, _completed(examples)
        from_atoms = examples.labels.shape != given.labels.shape
        named = known_descriptors(mostly_numbers(examples.labels).columns)
        # One that is mostly empty would put most rows out of domain, and teach little.
        columns = [name for name in named if _is_usual(examples.labels[name], examples)]
        return {"columns": columns, "origin": _origins(examples).mode().iloc[0], "from_atoms": from_atoms}

    @property
    def are_predicted(self) -> bool:
        return self.origin not in (None, COMPUTED)

    def read_columns(self, examples: Examples) -> Floats:
        for name in (name for name in self.columns if name.lower() in LEAKING):
            raise InputError(f"{name} gives the adsorption energy away. Take it out of `columns`.")
        examples = _completed(examples) if self.from_atoms else examples
        lacking = [name for name in self.columns if not matches(name, [*examples.labels, *examples.targets])]
        if known_descriptors(lacking) and examples.structures:
            raise InputError(
                f"{examples.source} has no column, and no values on its atoms, for {listing(lacking)}. Add "
                "them or, to predict from bare structures, train with --descriptors-from or --model graph."
            )
        return super().read_columns(examples)

    def gaps(self, examples: Examples) -> dict[int, str]:
        gaps = super().gaps(examples)
        if self.origin is None or not self.columns:
            return gaps
        for row, origin in enumerate(_origins(examples)):
            if self.origin not in (origin, origin.replace(FITTED, PREDICTED, 1)):
                gaps[row] = f"the descriptors are {origin}, and those in training were {self.origin}"
            elif row in gaps and self.are_predicted:
                gaps[row] += ", since the site is outside the per-site model's domain"
        return gaps


class JoinedColumns(SiteColumns):
    """For a model that reads the structure too, and so can do without any column."""

    @staticmethod
    def objection(examples: Examples) -> str | None:
        if examples.per_site:
            return "gives one number a row, not one an atom"
        return "needs structures" if examples.structures is None else None

    def read_columns(self, examples: Examples) -> Floats:
        return super().read_columns(examples) if self.columns else np.empty((len(examples), 0))


def standardiser(values: Floats) -> Floats:
    """Return each column's mean, and its gain to unit spread, which is 0 for one that tells nothing."""
    known = np.ma.masked_invalid(values)
    middle, spread = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
    # Descriptors come in single precision, so a smaller spread is rounding.
    varies = (spread > 1e-6 * np.abs(middle)) & (known.count(axis=0) >= FEWEST_VALUES)
    return np.array([middle, np.divide(1, spread, out=np.zeros_like(spread), where=varies)])


def standardised(values: Floats, middle: Floats, gain: Floats) -> Floats:
    """An empty descriptor counts as its training mean."""
    return np.asarray(np.nan_to_num((values - middle) * gain))


def stored_names(names: NDArray[np.str_]) -> NDArray[np.uint8]:
    """Return the adsorbates' names as an array that a model's folder can hold."""
    return np.frombuffer("\0".join(names).encode(), np.uint8).copy()


def names_in(stored: NDArray[np.uint8]) -> list[str]:
    return stored.tobytes().decode().split("\0")


def positions_among(stored: NDArray[np.uint8], names: NDArray[np.str_]) -> Rows:
    """Return -1 for a name that is not there."""
    return pd.Index(names_in(stored)).get_indexer(pd.Index(names))


def _is_usual(column: pd.Series, examples: Examples) -> bool:
    return bool(column.notna().groupby(examples.kinds).mean().max() >= 0.5)


def _origins(examples: Examples) -> pd.Series:
    return examples.labels.reindex(columns=[ORIGIN])[ORIGIN].astype("str").fillna(COMPUTED)


def _completed(examples: Examples) -> Examples:
    if ORIGIN in examples.labels or not has_arrays(examples):
        return examples
    found = computed_descriptors(examples)
    taken = [*examples.labels.columns, *examples.targets]
    new = [name for name in found.columns if not matches(name, taken)]
    return replace(examples, labels=examples.labels.join(found[new]))
