"""Recognise a candidate under the name that a user's table gives it."""

import re
from collections.abc import Callable, Hashable
from dataclasses import replace

import pandas as pd

from sabatier.chemistry.table import EnergyTable
from sabatier.core.errors import listing
from sabatier.screening.findings import Finding, note

_TERM = r"([A-Z][a-z]?)(\d*)"


def spelled_as(table: EnergyTable, candidates: pd.Series) -> tuple[EnergyTable, list[Finding]]:
    """Rename rows that differ from just one candidate in letter case, or in the order of a formula.

    Otherwise `PtNi` would be ranked beside the prediction for `NiPt`, which it ought to replace.
    """
    own = set(table.names)
    renamed: dict[str, str] = {}
    strangers, free = own - set(candidates), set(candidates) - own
    for key in (_formula, str.casefold):
        theirs = _unique(set(candidates), key)
        for spelling, name in _unique(strangers - renamed.keys(), key).items():
            if (match := theirs.get(spelling, "")) in free:
                renamed[name] = match
                free.remove(match)
    if not renamed:
        return table, []
    pairs = listing([f"{name} as {match}" for name, match in sorted(renamed.items())])
    catalysts = table.catalysts.assign(catalyst=table.names.replace(renamed))
    message = f"These are taken as candidates: {pairs}. Rename any that is another surface."
    return replace(table, catalysts=catalysts), [note("input", message)]


def _unique(names: set[str], key: Callable[[str], Hashable]) -> dict[Hashable, str]:
    keys = pd.Series({name: key(name) for name in sorted(names)}, dtype=object).drop_duplicates(keep=False)
    return {spelling: str(name) for name, spelling in keys.items()}


def _formula(name: str) -> Hashable:
    if not re.fullmatch(f"(?:{_TERM})+", name):
        return name
    return tuple(sorted((symbol, count or "1") for symbol, count in re.findall(_TERM, name)))
