"""Pearson and Kendall maps of the limiting potential, the energies and the input's other numbers."""

import numpy as np
import pandas as pd
from matplotlib import colormaps

from sabatier.core.words import counted
from sabatier.report.catalysts import Catalysts, evenly
from sabatier.report.figures.canvas import Canvas
from sabatier.report.figures.cells import EMPTY, draw_cells
from sabatier.report.plot import SINGLE_COLUMN, Plot, journal_style
from sabatier.report.typography import label, number
from sabatier.screening.site_descriptors import mostly_numbers, title_of

_TARGET = "limiting potential"
_MAX_VARIABLES, _MAX_ENERGIES = 16, 12
# Kendall's coefficient compares every pair of rows.
_KENDALL_ROWS = 1000
_MIN_ROWS = 4
_ESTIMATES = "Estimated energies are left out, since they correlate by construction."


def correlation_plots(catalysts: Catalysts) -> list[Plot]:
    """Draw both maps, or none if there are too few numbers."""
    table, left_out = _variables(catalysts)
    if table.shape[1] < 2:
        return []
    sample = table.iloc[evenly(len(table), _KENDALL_ROWS)]
    note = f"Left out for room: {counted(left_out, 'further column')}." if left_out else ""
    pearson = (
        f"Pearson's r, which measures linear dependence. It covers {counted(len(table), 'ranked catalyst')}."
    )
    covered = (
        f"{'an even sample of ' if len(sample) < len(table) else ''}{counted(len(sample), 'ranked catalyst')}"
    )
    kendall = f"Kendall's τ-b, which measures agreement in order. It covers {covered}."
    return [
        correlation_plot("pearson", table.corr(min_periods=_MIN_ROWS), pearson, note, _ESTIMATES),
        correlation_plot("kendall", kendall_tau(sample), kendall, note, _ESTIMATES),
    ]


@journal_style()
def correlation_plot(name: str, matrix: pd.DataFrame, *sentences: str) -> Plot:
    """Draw the lower triangle of a correlation matrix."""
    names, size = [label(title_of(column), 22) for column in matrix.columns], len(matrix) - 1
    longest = max(map(len, names[1:]))
    left, bottom = max(0.75, 0.15 + 0.056 * longest), 0.2 + 0.037 * max(map(len, names[:-1]))
    cell = float(np.clip((SINGLE_COLUMN - left - 0.1) / size, 0.29, 0.5))
    canvas = Canvas(max(SINGLE_COLUMN, left + cell * size + 0.1), bottom + cell * size + 0.05)
    axes = canvas.place(left, bottom, cell * size, cell * size)
    axes.set(xlim=(-0.5, size - 0.5), ylim=(size + 0.5, 0.5))
    rows, columns = np.tril_indices(len(matrix), -1)
    values = matrix.to_numpy()[rows, columns]
    fills = np.where(np.isnan(values)[:, None], EMPTY, colormaps["RdBu"](0.5 + 0.45 * values))
    for x, y, value, ink in zip(columns, rows, values, draw_cells(axes, columns, rows, fills), strict=True):
        axes.text(int(x), int(y), number(value), size=6, color=ink, ha="center", va="center")
    for i in range(size):
        axes.text(-0.6, i + 1, names[i + 1], size=7, ha="right", va="center")
        axes.text(i, size + 0.6, names[i], size=7, ha="right", va="top", rotation=40, rotation_mode="anchor")
    coefficient = "Kendall's τ-b" if name == "kendall" else "Pearson's r"
    canvas.figure.text(0.98, 0.98, coefficient, size=8, ha="right", va="top")
    return canvas.plot(
        f"correlation-{name}",
        matrix.reset_index(names="", allow_duplicates=True),
        *sentences,
    )


def kendall_tau(table: pd.DataFrame) -> pd.DataFrame:
    """Return τ-b for each pair of columns, over the rows that have both.

    This takes less time than importing scipy.stats does.
    """
    ranks = table.rank().to_numpy(np.float32)
    first, second = np.triu_indices(len(ranks), 1)
    order = np.sign(ranks[first] - ranks[second])
    known = ~np.isnan(order)
    order[~known] = 0
    untied = (np.abs(order).T @ known.astype(np.float32)).astype(float)
    present = table.notna().to_numpy(int)
    enough = (untied * untied.T > 0) & (present.T @ present >= _MIN_ROWS)
    tau = order.T @ order / np.sqrt(np.where(enough, untied * untied.T, np.nan))
    return pd.DataFrame(tau, table.columns, table.columns)


def _variables(catalysts: Catalysts) -> tuple[pd.DataFrame, int]:
    """Choose the columns to correlate, and count those that there is no room for."""
    ranked = catalysts.ranked
    sample = evenly(len(ranked), _KENDALL_ROWS)

    def varying(table: pd.DataFrame) -> pd.DataFrame:
        some = table.iloc[sample]
        return table.loc[:, (some.count() >= _MIN_ROWS) & (some.nunique() > 1)]

    energies = varying(catalysts.sound.mask(catalysts.estimated).iloc[: len(ranked)])
    target = ranked["limiting_potential"].rename(_TARGET)
    others = mostly_numbers(ranked[catalysts.carried]).select_dtypes("number").astype(float)
    others = varying(others.where(np.isfinite(others)).drop(columns=[_TARGET, *energies], errors="ignore"))
    # Of many descriptor columns, those that follow the limiting potential most closely are shown.
    closeness = pd.Series(
        {
            name: pd.concat([column.iloc[sample], target.iloc[sample]], axis=1).corr("spearman").iloc[0, 1]
            for name, column in others.items()
        },
        dtype=float,
    )
    others = others[closeness.abs().sort_values(ascending=False, kind="stable").index]
    chosen = pd.concat([varying(target.to_frame()), energies.iloc[:, :_MAX_ENERGIES], others], axis=1)
    left_out = max(0, energies.shape[1] - _MAX_ENERGIES) + max(0, chosen.shape[1] - _MAX_VARIABLES)
    return chosen.iloc[:, :_MAX_VARIABLES], left_out
