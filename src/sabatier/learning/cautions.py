"""Point out labels and features that would make a model's errors mean little."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from sabatier.learning.examples import Examples
from sabatier.learning.formulas.columns import matches

WILD = 30  # interquartile ranges from the median, where a label is a mark for a failure or a total energy
SAME = 0.05  # of the target's spread; a free energy differs less than this from its electronic one


def label_cautions(examples: Examples, columns: Sequence[str]) -> Iterator[str]:
    """`columns` are those of the labels that the model reads."""
    if examples.per_site:  # most atoms of a set may well have the same value, such as no moment
        return
    for target, column in zip(examples.targets, np.asarray(examples.values).T, strict=True):
        values = pd.Series(column, index=examples.labels.index)
        low, middle, high = values.quantile([0.25, 0.5, 0.75])
        if high > low and len(wild := values[(values - middle).abs() > WILD * (high - low)]):
            yield (
                f"{target} is far from all others in {len(wild):,} of the rows, such as {wild.iloc[0]:g} for "
                f"{examples.labels['id'][wild.index[0]]}. If those runs failed, leave their cells empty."
            )
        for name in (name for name in columns if matches(name, list(examples.labels.columns))):
            cells = examples.labels.iloc[:, matches(name, list(examples.labels.columns))[0]]
            gaps = pd.to_numeric(cells, errors="coerce").astype(float) - values
            if _spread(gaps, examples) < SAME * _spread(values, examples):
                yield (
                    f"The feature {name} is {target} but for an offset, so the errors say nothing of rows "
                    "that were not computed. Take it out of `columns`."
                )


def _spread(values: pd.Series, examples: Examples) -> float:
    return float((values - values.groupby(examples.kinds).transform("mean")).std())
