"""The descriptors of each adsorbate's site, as a table."""

import pandas as pd

from sabatier.core.files import StrPath
from sabatier.learning.model import Model
from sabatier.learning.reading import Data, read_examples
from sabatier.learning.site_descriptors import ORIGIN, computed_descriptors, with_predicted


def site_descriptors(data: Data, model: StrPath | Model | None = None) -> pd.DataFrame:
    """Return the labels of `data`, with the descriptors of each active site and of the oxygen bound to it.

    The site is the surface atoms nearest to the atom by which the adsorbate binds, and has their mean.

    Args:
        data: Structures with an adsorbate, in any form that `train` reads.
        model: A per-site model, to predict the atoms' values. One outside its domain is left empty, and
            `descriptor_origin` names the model. Without one, the values are the structures' own arrays.
    """
    examples = read_examples(data, per_site=False)
    if model is not None:
        return with_predicted(examples, Model.load(model)).labels.copy()
    table = computed_descriptors(examples)
    return examples.labels.drop(columns=[*table.columns, ORIGIN], errors="ignore").join(table)
