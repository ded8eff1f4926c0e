"""Properties of the active site and its oxygen that a table may carry, and which of them move together."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from sabatier.core.errors import InputError, suggest

# The nine of Lunger et al. (arXiv:2305.19930), the most telling first, and then others that `collect` writes.
# A name without a prefix is of the active metal. None of them is an adsorption energy in disguise.
SITE_DESCRIPTORS = {
    "o2p_center": ("O 2p centre", "eV"),
    "oxygen_bader_charge": ("O Bader charge", "e"),
    "o2p_width": ("O 2p width", "eV"),
    "oxygen_coordination": ("O coordination", ""),
    "d_band_center": ("d-band centre", "eV"),
    "bader_charge": ("Metal Bader charge", "e"),
    "d_band_width": ("d-band width", "eV"),
    "magnetic_moment": ("Magnetic moment", "μB"),
    "coordination": ("Coordination", ""),
    "d_band_filling": ("d-band filling", ""),
    "d_band_upper_edge": ("d-band upper edge", "eV"),
    "work_function": ("Work function", "eV"),
    "band_gap": ("Band gap", "eV"),
    "phonon_center": ("Phonon centre", "THz"),
}
SIGNIFICANCE = 0.01
FEWEST_ROWS = 4


def known_descriptors(columns: Iterable[str]) -> list[str]:
    """Return the columns that are named as site descriptors, in any letter case."""
    spelled = {str(column).lower(): column for column in columns}
    return [spelled[name] for name in SITE_DESCRIPTORS if name in spelled]


def title_of(column: str, *, with_unit: bool = False) -> str:
    """Return what a figure calls a descriptor. Any other column keeps its name."""
    title, unit = SITE_DESCRIPTORS.get(str(column).lower(), (column, ""))
    return f"{title} ({unit})" if unit and with_unit else title


def mostly_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """Return the numeric columns. A descriptor's stays one if a few cells, such as #DIV/0!, are text."""
    known = table[known_descriptors(table.columns)].select_dtypes(exclude=["number", "bool"])
    read = {name: pd.to_numeric(cells, errors="coerce") for name, cells in known.items()}
    kept = {str(name): cells for name, cells in read.items() if 2 * cells.count() > known[name].count()}
    return table.assign(**kept).select_dtypes(["number", "bool"])


def varying_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """Return the numeric columns that are not constant, with NaN for whatever is not finite."""
    numbers = mostly_numbers(table).select_dtypes("number").astype(float)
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
    tested (Bonferroni), and a pair is `linked` if it stays below `SIGNIFICANCE`. `log10_p` keeps the size
    of a p that a file's decimals would round to zero.
    """
    from scipy.special import betainc  # slow to import

    first, second = np.triu_indices(table.shape[1], 1)
    present = table.notna().to_numpy(float)
    rows = (present.T @ present)[first, second].astype(int)
    r = table.corr(min_periods=FEWEST_ROWS).to_numpy()[first, second].clip(-1, 1)
    p = betainc(np.maximum(rows - 2, 1) / 2, 0.5, 1 - r**2)
    corrected = np.minimum(p * np.isfinite(p).sum(), 1)
    pairs = {"first": table.columns[first], "second": table.columns[second], "rows": rows}
    found = {"r": r, "p": p, "corrected_p": corrected, "linked": corrected < SIGNIFICANCE}
    return pd.DataFrame(pairs | found).assign(log10_p=np.log10(p.clip(1e-300)))
