"""Properties of the active site and its oxygen that a table may carry, and which of them move together."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from sabatier.core.errors import InputError, suggest

# The nine of Lunger et al. (arXiv:2305.19930), the most telling first, and then others that `collect` writes.
# A name without a prefix is of the active metal. None of them is an adsorption energy in disguise.
SITE_DESCRIPTORS = (
    *("o2p_center", "oxygen_bader_charge", "o2p_width", "oxygen_coordination"),
    *("d_band_center", "bader_charge", "d_band_width", "magnetic_moment", "coordination"),
    *("d_band_filling", "d_band_upper_edge", "work_function", "band_gap", "phonon_center"),
)
SIGNIFICANCE = 0.01
FEWEST_ROWS = 4


def known_descriptors(columns: Iterable[str]) -> list[str]:
    """Return the columns that are named as site descriptors, in any letter case."""
    spelled = {str(column).lower(): column for column in columns}
    return [spelled[name] for name in SITE_DESCRIPTORS if name in spelled]


def varying_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """Return the numeric columns that are not constant, with NaN for whatever is not finite."""
    numbers = table.select_dtypes("number").astype(float)
    numbers = numbers.where(np.isfinite(numbers))
    return numbers.loc[:, numbers.max() > numbers.min()]


def usual_axes(table: pd.DataFrame) -> list[str]:
    """Return the two most telling descriptors that the table has, or none if it has fewer."""
    found = list(varying_numbers(table[known_descriptors(table.columns)]).columns)
    return found[:2] if len(found) > 1 else []


def chosen_axes(table: pd.DataFrame, given: Sequence[str]) -> list[str]:
    """Return the two columns that the user named, as the table spells them."""
    offered = list(varying_numbers(table).columns)
    spelled = {name.lower(): name for name in offered} | {name: name for name in offered}
    found = []
    for name in given:
        if (column := spelled.get(name, spelled.get(name.lower()))) is None:
            cure = suggest(name, offered) if offered else "Add two such columns beside the energies."
            raise InputError(f"--activity-over: the input has no column {name!r} of varying numbers. {cure}")
        found.append(column)
    if len(found) != 2 or found[0] == found[1]:
        raise InputError(f"--activity-over {' '.join(given)}: give two different columns.")
    return found


def correlated_pairs(table: pd.DataFrame) -> pd.DataFrame:
    """Test each pair of columns on the rows that have both.

    `p` is two-sided, for Pearson's `r`. `corrected_p` is that times the number of pairs that could be
    tested (Bonferroni), and a pair is `linked` if it stays below `SIGNIFICANCE`.
    """
    from scipy.special import betainc  # slow to import

    first, second = np.triu_indices(table.shape[1], 1)
    present = table.notna().to_numpy(float)
    rows = (present.T @ present)[first, second].astype(int)
    r = table.corr(min_periods=FEWEST_ROWS).to_numpy()[first, second].clip(-1, 1)
    p = betainc(np.maximum(rows - 2, 1) / 2, 0.5, 1 - r**2)
    corrected = np.minimum(p * np.isfinite(p).sum(), 1)
    pairs = {"first": table.columns[first], "second": table.columns[second], "rows": rows}
    return pd.DataFrame(pairs).assign(r=r, p=p, corrected_p=corrected, linked=corrected < SIGNIFICANCE)
