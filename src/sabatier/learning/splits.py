"""Which rows each fit sees. A group is never cut."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sabatier.core.errors import InputError, suggest
from sabatier.learning.examples import Examples, Rows
from sabatier.learning.formulas.columns import matches

FEW_GROUPS = 8  # with fewer, one group is too much for a member to do without
MANY_GROUPS = 400  # with more, a quarter of them is enough to calibrate on
VERY_MANY_GROUPS = 1200  # and here an eighth
FEW_HELD_ROWS = 25
WANTED_HELD_ROWS = 500
MOST_GIVEN_FOLDS = 20
UNTESTED = np.iinfo(np.int32).min  # the fold of rows that are only trained on
_TRAINING_WORDS = ("train", "training", "val", "valid", "validation")


@dataclass(frozen=True, eq=False)
class Part:
    """The rows of one fit, and those left out of it on which its errors are taken."""

    seen: Rows
    held: Rows
    is_member: bool = True


def codes(names: pd.Series) -> Rows:
    """Number the distinct values in sorted order, which does not depend on the order of the rows."""
    return pd.factorize(names, sort=True, use_na_sentinel=False)[0].astype(np.intp)


def shuffled(groups: Rows, seed: int) -> Rows:
    """Return for each row its group's place in a random order."""
    distinct, index = np.unique(groups, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(distinct))[index]


def plan(rows: Rows, groups: Rows, members: int, *, quick: bool, spare: bool, seed: int) -> list[Part]:
    """Lay out an ensemble on `rows`, whose `groups` are given, so that some fit leaves out enough of them.

    Each member leaves out other groups, so the ensemble has seen every row, and its intervals cost no
    further fit. `spare` keeps at least half of the groups out of all calibration, for tuning.
    """
    places = shuffled(groups if len(np.unique(groups)) > 1 + 2 * spare else rows, seed)
    count = int(places.max()) + 1
    apart = quick or count < FEW_GROUPS or len(rows) * min(members, 5 - 3 * spare) / 5 < FEW_HELD_ROWS
    # The mean of two members that both left a row out is nearly as good as the ensemble, which
    # one member is not: its errors would make the intervals too wide.
    paired = not apart and members > 1 and count >= MANY_GROUPS
    if paired:
        blocks = 40 if count >= VERY_MANY_GROUPS else 20
    else:
        blocks = 5 if apart else int(np.clip(members * len(rows) // WANTED_HELD_ROWS, 5, 10))
    blocks = min(blocks, count)
    used = min(blocks // 2 if spare else blocks, blocks if apart else members)
    block = places % blocks
    parts = []
    for index in range(used if apart else members):
        out = (block == index % used) | (paired & (block == (index + 1) % used))
        parts.append(Part(rows[~out], rows[out], is_member=not apart))
    return [*[Part(rows, rows[:0])] * members, *parts] if apart else parts


def assign_folds(examples: Examples, split: str, folds: int, seed: int) -> Rows:
    """Return each row's fold.

    A column gives the folds if it has a few whole numbers, or train and test; otherwise, groups.
    """
    if folds < 2:
        raise InputError(f"{folds} folds leave nothing to test on. Give 2 or more.")
    if split == "random":
        return shuffled(codes(examples.labels["id"]), seed) % folds
    header = [str(name) for name in examples.labels]
    if not (found := matches("group" if split == "grouped" else split, header)):
        raise InputError(
            f"{examples.source} has no column {split!r} to split by. "
            f"{suggest(split, ['grouped', 'random', *header])}"
        )
    column = examples.labels.iloc[:, found[0]]
    if (empty := column.isna() | (column == "")).any():
        name = examples.labels["id"].iloc[int(empty.argmax())]
        raise InputError(f"{examples.source}, id {name}: {column.name} is empty. Fill it in for every row.")
    groups = codes(column)
    if not groups.any():
        raise InputError(
            f"{examples.source}: all rows have the same {column.name}, so none can be held out. "
            "Use --split random, or name another column."
        )
    if pd.api.types.is_numeric_dtype(column) and (column % 1 == 0).all() and groups.max() < MOST_GIVEN_FOLDS:
        return column.to_numpy(np.intp)
    words = column.astype("str").str.lower()
    if (is_test := words == "test").any() and words[~is_test].isin(_TRAINING_WORDS).all():
        return np.where(is_test, 0, UNTESTED)
    return shuffled(groups, seed) % folds
