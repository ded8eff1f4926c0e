"""`formula`: a short law for one column of a table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd
from threadpoolctl import threadpool_limits

from sabatier.core.display import Displayed
from sabatier.core.errors import InputError
from sabatier.core.files import StrPath, output_folder
from sabatier.core.json_text import to_json
from sabatier.core.parallel import Progress
from sabatier.core.source import Source
from sabatier.learning.formulas.data import FEW_ROWS, Data, read_data
from sabatier.learning.formulas.folds import folds_of
from sabatier.learning.formulas.front import choose, validated_front
from sabatier.learning.formulas.regression import Regression, regress
from sabatier.learning.formulas.result import Formula
from sabatier.learning.formulas.search import Settings
from sabatier.learning.formulas.units import Units

if TYPE_CHECKING:
    from sabatier.report.plot import Plot

# The regression has 19 descriptors for each feature and 49 for each pair: 204 for three, 849 for six.
REGRESSION_BY_DEFAULT, REGRESSION_AT_MOST = 3, 6
FORMAT = 1
OUTLIER = 0.5  # the share of the held-out squared error above which one row is pointed out


@dataclass(frozen=True, repr=False)
class Discovery(Displayed):
    """The result of `formula`. `front` runs from the simplest formula to the most accurate."""

    best: Formula
    front: list[Formula]
    regression: Regression | None
    notes: list[str]
    settings: dict[str, Any]
    data: Data = field(repr=False)

    @property
    def summary(self) -> dict[str, Any]:
        route = self.regression
        return {
            "format": FORMAT,
            "best": self.best.summary,
            "front": [one.summary for one in self.front],
            "regression": route and route.summary,
            "rows": len(self.data.rows),
            "settings": self.settings,
            "notes": self.notes,
        }

    def plots(self) -> "list[Plot]":
        from sabatier.report.formulas import front_plot, parity_plot, weights_plot

        plots = [front_plot(self.front, self.best, self.data.target), parity_plot(self.best, self.data)]
        if self.regression:
            plots.append(weights_plot(self.regression, self.data.target))
        return plots

    def write(self, folder: StrPath, *, figures: Sequence[str] = ("svg",)) -> None:
        """Write `summary.json` and the figures, each with its numbers, whole or not at all."""
        with output_folder(folder, filter(None, [self.data.source.path])) as staged:
            (staged / "summary.json").write_text(to_json(self.summary) + "\n")
            for plot in self.plots():
                plot.save(staged, figures)


def formula(
    table: StrPath | pd.DataFrame,
    *,
    target: str,
    features: Iterable[str] | None = None,
    units: Mapping[str, str] | None = None,
    group: str | None = None,
    folds: int = 5,
    max_complexity: int = Settings.max_complexity,
    effort: float = Settings.effort,
    regression: bool | None = None,
    seed: int = 0,
    sheet: str | None = None,
    progress: Progress | None = None,
) -> Discovery:
    """Find short formulas for one column of a table.

    Args:
        table: A file or a DataFrame.
        target: The column to fit.
        features: The columns that a formula may use. The default is all other numeric ones.
        units: Of the target and each feature, such as {"Ea": "eV"}. Only consistent formulas are kept.
        group: Rows with the same value in this column stay in one fold.
        folds: Of the cross-validation.
        max_complexity: The most that a formula may have.
        effort: Scales the length of the search.
        regression: Whether to run ridge, LASSO and elastic net. By default they run for up to three features.
        seed: Settles the folds and the search.
        sheet: Of a workbook.
    """
    for name, value, low, high in (
        ("folds", folds, 2, 100),
        ("max-complexity", max_complexity, 1, 60),
        ("effort", effort, 0.1, 100),
        ("seed", seed, 0, 2**32 - 1),
    ):
        if not low <= value <= high:
            raise InputError(f"--{name} cannot be {value}. Give a value from {low} to {high}.")
    source = Source.of_table("The table", table) if isinstance(table, pd.DataFrame) else Source.read(table)
    data = read_data(source, target, [features] if isinstance(features, str) else features, group, sheet)
    units = data.units(units) if units else None
    settings = Settings(max_complexity, effort, Units.of(units.values()) if units else None)
    samples, splits = data.samples, folds_of(len(data.rows), data.groups, folds, seed)
    regression = _wants_regression(data, regression)

    # The matrices are too small for threads to help, and their round-off would depend on the machine's cores.
    with threadpool_limits(1):
        validated = validated_front(samples, splits, settings, seed, progress)
        route = regress(samples, data.names, data.groups, settings.units, seed) if regression else None
    front = [Formula.of(one, data.names, samples) for one in validated]
    best = front[choose(validated, samples)]

    used = {
        "target": data.target,
        "features": list(data.names.columns),
        "units": units,
        "group": data.group,
        "folds": len(splits),
        "max_complexity": max_complexity,
        "effort": effort,
        "seed": seed,
    }
    return Discovery(best, front, route, [*data.notes, *_cautions(best, data, bool(units))], used, data)


def _cautions(best: Formula, data: Data, has_units: bool) -> Iterator[str]:
    if not best.to_sympy().free_symbols:
        allowed = " that the units allow" if has_units else ""
        yield f"No formula{allowed} predicts {data.target} clearly better than its mean."
    elif best.agreement < 0.5:
        yield "Most folds found another form than the best, so the data do not single it out."
    # Least squares bends to one mistyped number, which can hide a law altogether.
    squares = (best.held_out - data.samples.target) ** 2
    share = squares.max() / max(squares.sum(), data.samples.least_loss)
    if len(squares) >= FEW_ROWS and share > OUTLIER:
        yield f"Row {data.rows[squares.argmax()]} holds {share:.0%} of the squared error. Check it."


def _wants_regression(data: Data, asked: bool | None) -> bool:
    features, rows = len(data.names.columns), len(data.rows)
    if asked and (features > REGRESSION_AT_MOST or rows < FEW_ROWS):
        raise InputError(
            f"{data.source.name}: the regression takes up to {REGRESSION_AT_MOST} features and at least "
            f"{FEW_ROWS} rows, and there are {features} and {rows}. Change those, or leave out --regression."
        )
    return features <= REGRESSION_BY_DEFAULT and rows >= FEW_ROWS if asked is None else asked
