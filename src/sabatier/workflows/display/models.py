"""Views of `train`, `load_model`, `evaluate` and `predict`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from sabatier.core.words import counted
from sabatier.learning.card import facts
from sabatier.report.bond_valence import bond_valence_plot
from sabatier.report.figures.overview import MOST_ROWS, bars_plot, intervals_plot
from sabatier.report.notebook.view import View
from sabatier.report.plot import Plot
from sabatier.screening.findings import Finding, notes

if TYPE_CHECKING:
    from sabatier.learning.model import Model
    from sabatier.learning.predictions import Predictions
    from sabatier.workflows.evaluate import Evaluation


def model(result: Model) -> View:
    record = result.record
    widths = {
        ", ".join(filter(None, (target.name * (len(record.targets) > 1), kind or "any"))): width
        for target in record.targets
        for kind, width in target.intervals.widths.items()
    }
    halves = pd.Series(widths, name="half_width").rename_axis("kind")
    caption = f"The 90 % interval for each {'element' if result.per_site else 'adsorbate'}."

    def draw() -> list[Plot]:
        maps = [bond_valence_plot(result.states, result.targets)] if result.name == "bond-valence" else []
        return [*maps, bars_plot("intervals", halves, "Half-width, in the target's unit", caption)]

    return View(
        f"{result.name} for {', '.join(result.targets)}",
        [*facts(record), *([("About", record.description)] if record.description else [])],
        findings=notes(record.notes),
        draw=draw,
    )


def evaluation(result: Evaluation) -> View:
    by_kind = result.by_kind
    return View(
        f"Errors on held-out rows: {result.split} split, {counted(len(result.models), 'fold')}",
        tables={".scores": result.scores} | ({".by_kind": by_kind} if by_kind["kind"].nunique() > 1 else {}),
        # These qualify the errors, so they are not folded away.
        findings=[Finding("warning", "evaluation", text) for text in result.notes],
        draw=result.plots,
    )


def predictions(result: Predictions) -> View:
    table = pd.DataFrame(result)
    outside = table.loc[~table["in_domain"].astype(bool), "reason"].value_counts()

    def draw() -> list[Plot]:
        plots = []
        targets = table.groupby("target", sort=False) if "target" in table else [("Prediction", table)]
        for number, (target, rows) in enumerate(targets, 1):
            lowest = rows.sort_values("prediction", kind="stable")
            names = lowest.head(MOST_ROWS).filter(["id", "site", "element"]).astype(str).agg(" ".join, axis=1)
            name = "predictions" + f"-{number}" * ("target" in table)
            plots.append(intervals_plot(name, lowest, names, str(target)))
        return plots

    return View(
        f"{counted(len(table), 'prediction')} with 90 % intervals",
        tables={"A DataFrame": table},
        findings=[
            Finding(
                "warning", "out of domain", f"{counted(count, 'row is', 'rows are')} out of domain: {why}"
            )
            for why, count in outside.items()
        ],
        draw=draw,
    )
