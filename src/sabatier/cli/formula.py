"""`sabatier formula`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from sabatier.cli.options import FigureFormats, Many, SheetName
from sabatier.cli.output import JsonFlag, print_json, print_table, print_text, working
from sabatier.core.errors import InputError
from sabatier.core.words import counted

if TYPE_CHECKING:
    from sabatier.workflows.formula import Discovery


def formula(
    table: Path,
    /,
    *,
    target: str,
    features: Many = None,
    units: Many = None,
    group: str | None = None,
    folds: int = 5,
    max_complexity: int = 30,
    effort: float = 1.0,
    regression: Annotated[bool | None, Parameter(negative="--no-regression")] = None,
    seed: int = 0,
    sheet: SheetName = None,
    out: Path | None = None,
    figures: FigureFormats = ("svg",),
    json: JsonFlag = False,
) -> None:
    """Find a short formula for one column of a table.

    Example: sabatier formula barriers.csv --target Ea --features Ebind Ec --out law

    Args:
        table: A CSV, TSV or xlsx file with a header row.
        target: The column to explain.
        features: The columns to explain it by. The default is every other column of numbers.
        units: A unit for the target and each feature, such as Ea=eV r=Å CN=1, to rule out meaningless forms.
        group: A column whose equal values stay in one fold, to test a formula on unseen supports, say.
        folds: The number of folds. The whole search is repeated in each.
        max_complexity: The longest formula to consider. 0.6*x**2/y - 0.2 has a complexity of 7.
        effort: Scales the length of the search.
        regression: Also run ridge, LASSO and elastic net. The default is to, for up to three features.
        seed: Settles the folds and the regression's test rows.
        out: Folder for summary.json and the figures; nothing is written without it.
    """
    from sabatier.workflows.formula import formula as discover

    with working("Searching") as progress:
        result = discover(
            table,
            target=target,
            features=features,
            units=dict(map(_column_and_unit, units or ())),
            group=group,
            folds=folds,
            max_complexity=max_complexity,
            effort=effort,
            regression=regression,
            seed=seed,
            sheet=sheet,
            progress=progress,
        )
        if out:
            result.write(out, figures=figures)
    if json:
        print_json(result.summary)
        return
    _print(result)
    if out:
        print_text(f"Wrote {out}")


def _column_and_unit(text: str) -> tuple[str, str]:
    column, _, unit = text.rpartition("=")
    if not column:
        raise InputError(f"--units {text} names no column. Write COLUMN=UNIT, such as Ebind=eV.")
    return column, unit


def _print(result: "Discovery") -> None:
    target = result.data.target
    print_table(
        ["", "complexity", "RMSE", "CV RMSE", "folds agree", "formula"],
        [
            [
                "best" * (f is result.best),
                f.complexity,
                f"{f.rmse:.3g}",
                f"{f.cv_rmse:.3g}",
                f"{f.agreement:.0%}",
                f.readable,
            ]
            for f in result.front
        ],
    )
    if route := result.regression:
        descriptors, rows = counted(len(route.weights), "descriptor"), counted(route.test_rows, "row")
        print_text(f"\nRegression on {descriptors}, tested on {rows}")
        print_table(
            ["model", "descriptors", "training RMSE", "test RMSE"],
            [
                [name, count, f"{train:.3g}", f"{test:.3g}"]
                for name, count, train, test in route.models.to_numpy()
            ],
        )
        print_text(
            f"The refit on {route.leading} has slope {route.slope:.3g} and intercept {route.intercept:.3g}."
        )
    print_text(f"\n{target} = {result.best.readable}", "bold")
    for note in result.notes:
        print_text(note)
