"""The baseline for per-atom targets: the training mean of the atom's element."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from sabatier.learning.examples import Examples, Floats, Rows
from sabatier.learning.models.mean import Mean


class ElementMean(Mean):
    """An element that training lacked gets the mean of all atoms."""

    @classmethod
    def objection(cls, examples: Examples) -> str | None:
        if examples.structures is None:
            return "needs structures"
        return None if examples.per_site else "gives one number an atom, not one a row"


def smoothed_means(numbers: Rows, owners: Rows, labels: Floats, properties: Floats) -> Floats:
    """Return a mean for every element, in which a rare or unseen one leans on those that are like it.

    It is a Gaussian process over [atomic number, property], with labels and properties standardised.
    An element's own mean is trusted by the number of structures, the `owners`, that it comes from.
    """
    atoms = pd.DataFrame({"number": numbers, "owner": owners, "label": labels}).dropna()
    seen = atoms.groupby("number").agg(mean=("label", "mean"), structures=("owner", "nunique"))
    scatter = (atoms["label"] - atoms["number"].map(seen["mean"])).pow(2).mean()
    known = seen.index.to_numpy()
    kernel = np.exp(-cdist(properties, properties[known]) / (2 * np.sqrt(properties.shape[1])))
    noise = np.diag(scatter / seen["structures"].to_numpy() + 1e-6)
    return np.asarray(kernel @ np.linalg.solve(kernel[known] + noise, seen["mean"].to_numpy()))
