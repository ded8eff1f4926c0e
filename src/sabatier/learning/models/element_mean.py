"""The baseline for per-atom targets: the training mean of the atom's element."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from sabatier.chemistry.elements import descriptor_names, element_descriptors
from sabatier.core.toml_file import Strict
from sabatier.learning.examples import Examples, Floats, Rows, points_of
from sabatier.learning.learner import Fitting, Learner, State
from sabatier.learning.models.mean import Codes, Mean


@dataclass(frozen=True, eq=False)
class AtomCodes:
    """The element of each atom, and the number of atoms in each row."""

    codes: Codes
    counts: Rows

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, rows: Rows) -> "AtomCodes":
        return AtomCodes(self.codes[points_of(rows, self.counts)], self.counts[rows])


class ElementMean(Learner[Strict, AtomCodes]):
    """An element that training lacked gets the mean of all atoms."""

    settings_type = Strict
    members = 1
    quick = True
    reads_geometry = False

    @classmethod
    def objection(cls, examples: Examples) -> str | None:
        if examples.structures is None:
            return "needs structures"
        return None if examples.per_site else "gives one number an atom, not one a row"

    def featurise(self, examples: Examples) -> AtomCodes:
        return AtomCodes(Mean(self.settings).featurise(examples), examples.point_counts)

    def fit(self, features: AtomCodes, fitting: Fitting) -> State:
        return Mean(self.settings).fit(features.codes, fitting)

    def predict(self, state: State, features: AtomCodes) -> Floats:
        return Mean(self.settings).predict(state, features.codes)


def standard_properties() -> Floats:
    """Return [atomic number, property], standardised over the elements up to plutonium."""
    properties = element_descriptors(*(name for name in descriptor_names() if name != "space_group"))
    common = properties[1:95]
    return np.asarray((properties - common.mean(axis=0)) / common.std(axis=0)).clip(-3, 3)


def smoothed_means(numbers: Rows, owners: Rows, labels: Floats) -> Floats:
    """Return a mean for every element, in which a rare or unseen one leans on those that are like it.

    It is a Gaussian process over [atomic number, property], for standardised labels.
    An element's own mean is trusted by the number of structures, the `owners`, that it comes from.
    """
    atoms = pd.DataFrame({"number": numbers, "owner": owners, "label": labels}).dropna()
    seen = atoms.groupby("number").agg(mean=("label", "mean"), structures=("owner", "nunique"))
    scatter = (atoms["label"] - atoms["number"].map(seen["mean"])).pow(2).mean()
    known, properties = seen.index.to_numpy(), standard_properties()
    kernel = np.exp(-cdist(properties, properties[known]) / (2 * np.sqrt(properties.shape[1])))
    noise = np.diag(scatter / seen["structures"].to_numpy() + 1e-6)
    return np.asarray(kernel @ np.linalg.solve(kernel[known] + noise, seen["mean"].to_numpy()))
