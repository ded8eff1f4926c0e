"""The view of `formula`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from sabatier.report.notebook.view import View
from sabatier.screening.findings import Finding

if TYPE_CHECKING:
    from sabatier.workflows.formula import Discovery

_COLUMNS = ("complexity", "rmse", "cv_rmse", "agreement", "readable")


def discovery(result: Discovery) -> View:
    best = result.best
    front = pd.DataFrame({name: getattr(formula, name) for name in _COLUMNS} for formula in result.front)
    return View(
        f"{result.data.target} = {best.readable}",
        {"RMSE": f"{best.cv_rmse:.3g} on held-out rows, and {best.rmse:.3g} on those that it was fitted to"},
        {".front, the simplest first": front},
        [Finding("warning", "formula", text) for text in result.notes],
        result.plots,
        ["front", "parity"],
    )
