"""Find the COHP of an explained row, and set it beside the occlusion."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from sabatier.chemistry.species import composition
from sabatier.compute.folder import RUNS
from sabatier.core.errors import InputError
from sabatier.core.files import StrPath
from sabatier.io import raw
from sabatier.io.dos import read_cohp
from sabatier.learning.explanations.bonding import Bonding, adsorbate_bonds, compare
from sabatier.learning.explanations.result import Evidence


def with_bonding(found: Evidence, cohp: StrPath | None, folder: Path | None) -> Evidence:
    """Use `cohp`, or else look in the row's run. One that was only found, and does not fit, gives a note."""
    if cohp is not None:
        return replace(found, bonding=_bonding(found, cohp))
    for place in _places(found.row, folder) if folder else ():
        try:
            if "cohpcar" in raw.find_files(place):
                return replace(found, bonding=_bonding(found, place))
        except InputError as error:
            return replace(found, notes=[*found.notes, f"A COHP was passed over. {error}"])
    return found


def _bonding(found: Evidence, path: StrPath) -> Bonding:
    assert found.masks is not None
    cohp, structures, elements = read_cohp(path), found.probe.example.structures, set[str]()
    with suppress(InputError):  # an adsorbate may be unnamed, or have a name that is no formula
        elements = set(composition(found.row["adsorbate"]))
    bonds = adsorbate_bonds(cohp, structures[0] if structures else None, elements, str(path))
    return compare(found.occlusions[0], found.masks.width, cohp, bonds, str(path))


def _places(row: pd.Series, folder: Path) -> list[Path]:
    """List the folder of a row's run, as `run` or `collect` left it, and those directly inside."""
    runs = [folder / RUNS / row["group"] / row["id"]]
    with suppress(OSError, ValueError, KeyError, TypeError):
        runs.append(Path(json.loads((folder / "summary.json").read_bytes())["root"], row["path"]).parent)
    return [place for run in runs for place in (run, *sorted(run.glob("[!.]*"))) if place.is_dir()]
