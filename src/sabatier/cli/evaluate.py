"""`sabatier evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from sabatier.cli.learning_options import LearningOptions
from sabatier.cli.options import FigureFormats, Numbers, SheetName
from sabatier.cli.output import JsonFlag, print_json, print_table, print_text, working
from sabatier.core.source import Worksheet
from sabatier.core.words import counted

if TYPE_CHECKING:
    import pandas as pd

    from sabatier.workflows.evaluate import Evaluation

MOST_KINDS = 15  # printed; by-kind.csv has all
_SHARES = {"coverage", "in_domain", "coverage_in_domain"}
_TITLES = {
    "count": "values",
    "mae": "MAE",
    "baseline_mae": "baseline MAE",
    "rmse": "RMSE",
    "r_within": "r within kinds",
    "half_width": "interval ±",
    "in_domain": "in domain",
    "coverage_in_domain": "coverage there",
}


def evaluate(
    data: Path,
    /,
    *,
    options: LearningOptions | None = None,
    split: str = "grouped",
    folds: int = 5,
    only_folds: Numbers = None,
    intervals: Annotated[bool, Parameter(negative="--no-intervals")] = True,
    learning_curve: bool = False,
    sizes: Numbers = None,
    out: Path | None = None,
    figures: FigureFormats = ("svg",),
    sheet: SheetName = None,
    json: JsonFlag = False,
) -> None:
    """Measure a model's errors by cross-validation, beside a baseline.

    Example: sabatier evaluate collected --target energy_ads --split grouped --out errors

    Args:
        data: A data-set folder (as from `collect` or `run`), a structure file, an ASE database or a table.
        split: grouped (by material), random, or a column of fold numbers, train and test, or other groups.
        folds: The number of folds, unless a column gives them.
        only_folds: Test just these, counted from 0, to save time.
        intervals: Calibrate and test the 90 % intervals too.
        learning_curve: Also train on a half, a quarter, an eighth and a sixteenth of the rows.
        sizes: The numbers of rows for the learning curve. Implies --learning-curve.
        out: Folder for the predictions, errors and figures; nothing is written without it.
    """
    from sabatier.workflows.evaluate import evaluate as validate

    with (options or LearningOptions()).keywords() as keywords, working("Training and testing") as progress:
        result = validate(
            Worksheet(data, sheet) if sheet else data,
            **keywords,
            split=split,
            folds=folds,
            only_folds=only_folds,
            intervals=intervals,
            learning_curve=sizes or learning_curve,
            out=out,
            figures=figures,
            progress=progress,
        )
    if json:
        print_json(result.summary())
        return
    _print(result)
    print_text(f"Wrote {out}" if out else "Give --out DIR for the parity plots and every prediction.")


def _print(result: "Evaluation") -> None:
    model = result.models[0]
    kind = "element" if model.per_site else "adsorbate"
    groups, folds = result.predictions["group"].nunique(), len(result.models)
    print_text(
        f"{result.split} split, {counted(folds, 'fold')} and {counted(groups, 'group')} tested", "bold"
    )
    _table(result.scores, kind)
    if (by_kind := result.by_kind)["kind"].nunique() > 1:
        shown = by_kind.nlargest(MOST_KINDS, "count").sort_index()
        print_text(f"\nBy {kind}" + f", the commonest {MOST_KINDS}" * (len(by_kind) > MOST_KINDS), "bold")
        _table(shown.filter(["target", "kind", "count", "mae", "baseline_mae", "r", "coverage"]), kind)
    if result.curve is not None:
        print_text("\nLearning curve", "bold")
        _table(result.curve, kind)
    if len(leading := result.importances.head(5)):
        print_text(
            "\nLeading features: " + ", ".join(f"{name} {share:.0%}" for name, share in leading.items())
        )
    for note in result.notes:
        print_text(note)


def _table(table: "pd.DataFrame", kind: str) -> None:
    if table["target"].nunique() == 1:
        table = table.drop(columns="target")
    shares = {name: table[name].map("{:.0%}".format, "ignore") for name in _SHARES & {*table}}
    header = [_TITLES.get(name, name).replace("kind", kind) for name in table.columns]
    print_table(header, table.assign(**shares).itertuples(index=False))
