"""The table that `predict` returns."""

from typing import Any

import pandas as pd

from sabatier.core.display import Displayed

_COLUMNS = ("id", "prediction", "low", "high", "in_domain", "reason")


class Predictions(pd.DataFrame, Displayed):
    """A DataFrame that has `figures`, and shows one in a notebook. What is made from it is a plain one."""

    def _repr_html_(self) -> Any:
        is_whole = len(self) and all(name in self for name in _COLUMNS)
        return Displayed._repr_html_(self) if is_whole else pd.DataFrame(self)._repr_html_()  # type: ignore[operator]
