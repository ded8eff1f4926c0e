"""`sabatier predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from sabatier.cli.options import Many, Numbers, SheetName
from sabatier.cli.output import JsonFlag, print_json, print_table, print_text, working
from sabatier.core.source import Worksheet
from sabatier.core.words import counted

if TYPE_CHECKING:
    import pandas as pd

    from sabatier.learning.model import Model

SHOWN = 10


def predict(
    model: str,
    data: Path,
    /,
    *,
    out: Path | None = None,
    sites: Numbers = None,
    adsorbates: Annotated[Many, Parameter(alias="--adsorbate")] = None,
    fermi_level: float | None = None,
    sheet: SheetName = None,
    json: JsonFlag = False,
) -> None:
    """Predict with a trained model. Each number has a 90 % interval, and says if it is out of domain.

    Example: sabatier predict alloys candidates --out predictions.csv

    Args:
        model: A folder that `train` wrote, or a shipped model's name.
        data: A data-set folder (as from `build`), a structure file, an ASE database, a table or a DFT run.
        out: A .csv file for the table, or an .extxyz file for the structures with their values.
        sites: For a DOS model and a run: the atoms of the site, counted from 0.
        adsorbates: For a DOS model and a run: those to predict. The default is all that the model knows.
        fermi_level: For a run whose files do not state it: in eV, on the code's own scale.
    """
    from sabatier.workflows.predict import predict as apply
    from sabatier.workflows.train import load_model

    loaded = load_model(model)
    with working("Predicting") as progress:
        table: pd.DataFrame = apply(
            loaded,
            Worksheet(data, sheet) if sheet else data,
            sites=sites,
            adsorbates=adsorbates,
            fermi_level=fermi_level,
            out=out,
            progress=progress,
        )
    reasons = table.loc[~table["in_domain"], "reason"].value_counts()
    if json:
        references = {target.name: target.reference.model_dump() for target in loaded.record.targets}
        summary = {"model": loaded.name, "references": references, "relaxed": loaded.relaxed, "out": out}
        counts = {"count": len(table), "out_of_domain": reasons.to_dict()}
        print_json({**summary, **counts, "predictions": table.to_dict("records")})
        return
    distinct = table
    if loaded.per_site:
        table = _with_a_meaning(table, loaded)
        reasons = table.loc[~table["in_domain"], "reason"].value_counts()
        distinct = table[~table.drop(columns="site").round(3).duplicated()]
    shown = distinct.drop(columns="reason").head(SHOWN)
    print_table(list(shown.columns), shown.itertuples(index=False))
    if len(distinct) < len(table):
        print_text("Of equivalent atoms, the first is shown.")
    print_text(f"\n{counted(len(table), 'prediction')}, {reasons.sum():,} out of domain")
    for reason, count in reasons.head(5).items():
        print_text(f"  {count:,}: {reason}")
    for target in loaded.record.targets:
        print_text(f"The reference of {target.name}: {target.reference.text}")
    if loaded.relaxed:
        print_text("This model needs relaxed structures. Its intervals do not hold for others.")
    elif loaded.relaxed is None:
        print_text("The training data did not say if they were relaxed. Give structures of the same kind.")
    if out or len(table) > len(shown):
        print_text(f"Wrote {out}" if out else "Give --out FILE.csv for all of them.")


def _with_a_meaning(table: "pd.DataFrame", model: "Model") -> "pd.DataFrame":
    """Leave out such rows as the O 2p centre of a metal: training met the element, and never labelled it."""
    is_void = table["element"].isin(model.record.data.elements or ())
    for target in model.record.targets:
        is_own = table["target"] == target.name if "target" in table else True
        is_void &= ~(is_own & table["element"].isin(target.intervals.widths))
    return table if is_void.all() else table[~is_void]
