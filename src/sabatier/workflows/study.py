"""Gather a study from what the user passed: paths, DataFrames, a study file or a tree of runs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

import pandas as pd

from sabatier.chemistry.corrections import NONE, correction_sets
from sabatier.chemistry.reaction import BUILT_IN
from sabatier.core.errors import InputError, suggest
from sabatier.core.files import StrPath
from sabatier.core.parallel import Progress
from sabatier.core.source import Source
from sabatier.core.toml_file import read_toml, validate
from sabatier.io.study import FILE_SETTINGS, Settings, Study, file_name
from sabatier.workflows.corrections import FREQUENCIES

if TYPE_CHECKING:  # these bring in ASE, which tables do not need
    from sabatier.collection import Collection
    from sabatier.learning.model import Model
    from sabatier.workflows.predictor import Predictor

_MODEL_FILE = "model.json"
_MAY_BE_FOLDERS = ("input", "computed", "molecules")
Table = StrPath | pd.DataFrame


class Options(TypedDict, total=False):
    """The options of `screen` and `check`. Their --help describes each."""

    reaction: StrPath | None
    model: "StrPath | Model | None"
    computed: Table | None
    energies: str | None
    sheet: str | None
    references: Sequence[str] | None
    molecules: Table | None
    corrections: Table | None
    zpe: Table | None
    minus_ts: Table | None
    terms: str | Sequence[str] | None
    estimate: str | Sequence[str] | None
    descriptors: str | Sequence[str] | None
    where: str | Sequence[str] | None
    ph: float | None
    uncertainty: float | None
    potential: float | None
    sintering_temperature: float | None
    lifetime: str | float | None
    cohesive: str | None
    concentration: float | None
    hull_limit: float | None
    overpotential_limit: float | None
    activity_over: Sequence[str] | None


@dataclass(frozen=True)
class OpenStudy(Study):
    """A study with the `tree` of runs that was collected for it, and its model with the candidates."""

    tree: "Collection | None" = None
    predictor: "Predictor | None" = None

    @property
    def paths(self) -> list[Path]:
        return [*super().paths, *(self.predictor.paths if self.predictor else ())]

    def write_folders(self, folder: Path) -> dict[str, str]:
        return self.predictor.write(folder) if self.predictor else {}


def open_study(
    table: Table | None,
    options: Mapping[str, Any],
    workers: int | None = None,
    progress: Progress | None = None,
) -> OpenStudy:
    """Read every input once. Options override those of a study file. Only a model needs no `table`."""
    overrides = {name: value for name, value in options.items() if value is not None}
    given: dict[str, Any] = ({} if table is None else {"input": table}) | overrides
    origin = None
    for setting, value in given.items():
        if setting in FILE_SETTINGS and not isinstance(value, str | os.PathLike | pd.DataFrame):
            raise InputError(f"{setting}: give a path or a DataFrame, not a {type(value).__name__}.")
    if isinstance(table, str | os.PathLike) and Path(table).suffix.lower() == ".toml":
        origin = Source.read(table)
        given = _stored(origin, Path(table).parent, overrides) | overrides
    if (model := given.get("model")) is not None:
        given["model"] = os.fspath(model) if isinstance(model, str | os.PathLike) else "model"
    elif table is None:
        raise InputError("Give a table, a study.toml or a folder to screen, or a model: --model alloys.")
    elif "computed" in given:
        raise InputError(
            "--computed adds a table to a model's predictions. Give --model, or screen it alone."
        )

    inputs = {setting: value for setting, value in given.items() if _names_a_file(setting, value)}
    folders = {s: Path(str(inputs[s])) for s in _MAY_BE_FOLDERS if _is_folder(inputs.get(s))}
    files = {setting: _source(value, setting) for setting, value in inputs.items() if setting not in folders}
    names = {
        setting: files[setting].name if setting in files else str(folders[setting]) for setting in inputs
    }
    settings = validate({"input": "The model's alloys"} | given | names, Settings, "options")
    study = OpenStudy(settings, files, origin, overridden=bool(overrides))
    if model is not None:
        from sabatier.workflows.study_of_candidates import with_candidates

        return with_candidates(study, model, folders, workers, progress)
    if not folders:
        return study
    from sabatier.workflows.study_of_runs import with_runs

    return with_runs(study, folders, workers, progress)


def _stored(origin: Source, folder: Path, overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Read a study file, whose paths start at its own folder."""
    stored = read_toml(origin, Settings).model_dump(exclude_none=True)
    beside = {s: folder / file_name(value) for s, value in stored.items() if _names_a_file(s, value)}
    if "model" in stored and (folder / file_name(stored["model"]) / _MODEL_FILE).is_file():
        beside["model"] = folder / file_name(stored["model"])
    # What the file says of its own computed energies does not hold for another table.
    return stored | beside | ({"method": {}} if "computed" in overrides else {})


def _source(table: Table, setting: str) -> Source:
    if isinstance(table, pd.DataFrame):
        return Source.of_table(f"{setting}.csv", table)
    return Source.read(table)


def _is_folder(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and Path(value).is_dir()


def _names_a_file(setting: str, value: object) -> bool:
    if setting not in FILE_SETTINGS:
        return False
    if setting not in ("reaction", "corrections") or not isinstance(value, str):
        return True
    names = BUILT_IN if setting == "reaction" else (*correction_sets(), NONE, FREQUENCIES)
    if value.lower() not in names and not Path(value).suffix and os.sep not in value:
        raise InputError(
            f"--{setting}: nothing built in is called {value!r}. {suggest(value, names)} Or give a file."
        )
    return value.lower() not in names
