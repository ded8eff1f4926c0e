"""Open any kind of DATA, and join its labels, structures and DOS in blocks of rows."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from pathlib import Path

import numpy as np
import pandas as pd
from ase import Atoms

from sabatier.core.errors import InputError, listing
from sabatier.core.files import StrPath
from sabatier.core.source import Source, Worksheet
from sabatier.core.toml_file import validate
from sabatier.io.dataset import (
    ABOUT,
    DOS,
    LABELS,
    STRUCTURES,
    Densities,
    DosLayout,
    read_about,
    read_densities,
)
from sabatier.io.dft import read
from sabatier.io.frames import NAMES, read_frames, with_results
from sabatier.io.labels import read_labels
from sabatier.io.tables.tabulated import is_summary
from sabatier.learning.examples import Examples
from sabatier.learning.provenance import Provenance, Reference

Input = StrPath | Atoms | Iterable[Atoms] | pd.DataFrame

EXAMPLES = Path(__file__).parents[1] / "data" / "dos-examples"  # data sets that a name alone finds
_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
_STRUCTURE_FILES = (".cif", ".vasp", ".poscar", ".xyz", ".extxyz", ".traj")
_ROW_NAMES = ("catalyst", "name")
_SCALARS = (str, int, float, np.generic)
_ATOMS_A_ROW = 20  # what a row without a structure counts for, in the size of a block


@dataclass(frozen=True, eq=False)
class Opened:
    """An input whose structures are not read yet. Without `labels`, their `info` serves."""

    name: str
    labels: pd.DataFrame | None = None
    frames: Iterator[Atoms] | None = None
    dos: Densities | None = None
    layout: DosLayout | None = None
    provenance: Provenance = field(default_factory=Provenance)

    def blocks(self, atoms: float) -> Iterator[Examples]:
        """Yield the rows in the order of the structures, with about so many atoms in a block."""
        if self.frames is None:
            count = 0 if self.labels is None else len(self.labels)
            size = int(max(1, min(count, atoms / _ATOMS_A_ROW)))
            for start in range(0, count, size):
                yield self._block(range(start, min(start + size, count)), None)
            return
        rows, frames, size = [], [], 0
        for row, frame in self._matched(self.frames):
            rows.append(row)
            frames.append(frame)
            if (size := size + len(frame)) >= atoms:
                yield self._block(rows, frames)
                rows, frames, size = [], [], 0
        if rows:
            yield self._block(rows, frames)

    def _matched(self, frames: Iterator[Atoms]) -> Iterator[tuple[int, Atoms]]:
        """Match frames to rows by id, so that a user may sort the labels or delete some."""
        if self.labels is None:
            yield from enumerate(frames)
            return
        if "id" not in self.labels:
            for row, frame in zip_longest(range(len(self.labels)), frames):
                if row is None or frame is None:
                    raise InputError(f"{self.name}: labels and structures differ in number. Give both ids.")
                yield row, frame
            return
        ids = self.labels["id"].tolist()
        waiting, wanted = {name: row for row, name in enumerate(ids)}, set(ids)
        for position, frame in enumerate(frames):
            if "id" not in frame.info and position >= len(ids):
                raise InputError(f"{self.name} has more structures than labels. Give each structure its id.")
            name = frame.info["id"] if "id" in frame.info else ids[position]
            if name in waiting:
                yield waiting.pop(name), frame
            elif name in wanted:
                raise InputError(
                    f"{self.name} has two structures with the id {name!r}. Rename or remove one."
                )
        if waiting:
            raise InputError(
                f"{self.name} has no structure for {listing(waiting)}. Add them, or delete the rows."
            )

    def _block(self, rows: Sequence[int], frames: list[Atoms] | None) -> Examples:
        infos = [atoms.info for atoms in frames] if frames else [{}] * len(rows)
        if self.labels is None:
            labels = pd.DataFrame(map(_described, rows, infos))
        else:
            labels = self.labels.iloc[list(rows)].reset_index(drop=True)
            if lacking := [name for name in NAMES if name not in labels]:
                labels = labels.join(pd.DataFrame(map(_described, rows, infos)).filter(lacking))
        dos = self.dos
        if dos is not None and not np.array_equal(rows, np.arange(len(dos))):
            dos = dos[list(rows)]
        return Examples(labels, frames, dos, self.layout, source=self.name, provenance=self.provenance)


def open_data(data: Input, targets: Sequence[str]) -> Opened:
    if isinstance(data, pd.DataFrame):
        return Opened("The table", _table(Source.of_table("The table", data), targets))
    if not isinstance(data, str | os.PathLike):
        return Opened("The structures", frames=map(_given, [data] if isinstance(data, Atoms) else data))
    path = Path(data)
    if not path.exists() and (EXAMPLES / path / DOS).is_file():
        path = EXAMPLES / path
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a data-set folder, a structure file or a table.")
    # The labels beside a data set's structures tell what they are, and whether they are relaxed.
    if (
        path.is_dir()
        or path.name in (LABELS, DOS)
        or (path.name == STRUCTURES and path.with_name(LABELS).exists())
    ):
        return _folder(path if path.is_dir() else path.parent, targets)
    if path.suffix.lower() in _TABLES:
        sheet = data.name if isinstance(data, Worksheet) else None
        return Opened(str(path), _table(Source.read(path), targets, sheet))
    return Opened(str(path), frames=_named(path))


def _folder(folder: Path, targets: Sequence[str]) -> Opened:
    labels = _labels(Source.read(folder / LABELS), targets) if (folder / LABELS).exists() else None
    files = [path for path in (folder / STRUCTURES, (folder / STRUCTURES).with_suffix("")) if path.exists()]
    frames, dos, layout = read_frames(files[0]) if files else None, None, None
    if (folder / DOS).exists():
        ids, dos, layout = read_densities(folder / DOS)
        labels = pd.DataFrame({"id": ids}) if labels is None else labels
        if "id" not in labels and len(labels) != len(ids):
            raise InputError(
                f"{folder}: {LABELS} and {DOS} differ in their number of rows. Add an id column."
            )
        if (labels := labels if "id" in labels else labels.assign(id=ids))["id"].tolist() != ids:
            if lacking := sorted(set(labels["id"]) - set(ids)):
                raise InputError(f"{folder / DOS} lacks {listing(lacking)}. Add them, or delete the rows.")
            dos = dos[labels["id"].map({name: row for row, name in enumerate(ids)}).to_numpy()]
    if labels is None and frames is None:
        frames = _loose_structures(folder)
    return Opened(str(folder), labels, frames, dos, layout, _provenance(folder, labels))


def _labels(source: Source, targets: Sequence[str], sheet: str | None = None) -> pd.DataFrame:
    """Leave out the rows of units and totals that people add in a spreadsheet."""
    labels = read_labels(source, targets, sheet)
    if "id" not in labels:
        return labels
    has_values = labels.select_dtypes("number").notna().any(axis=1)
    if (unnamed := (labels["id"] == "") & has_values).any():
        raise InputError(f"{source.name}, row {unnamed.idxmax()}: the id is empty. Give it one.")
    return labels[(labels["id"] != "") & ~is_summary(labels["id"].to_frame("catalyst"))]


def _table(source: Source, targets: Sequence[str], sheet: str | None = None) -> pd.DataFrame:
    """Without ids, a column that gives each row a name of its own serves as them."""
    labels = _labels(source, targets, sheet)
    for title in () if "id" in labels else labels.columns:
        names = labels[title].astype("str").fillna("")
        if str(title).lower() in _ROW_NAMES and names.is_unique and names.ne("").all():
            return labels.assign(id=names)
    return labels


def _loose_structures(folder: Path) -> Iterator[Atoms]:
    if files := sorted(path for path in folder.iterdir() if path.suffix.lower() in _STRUCTURE_FILES):
        return chain.from_iterable(map(_named, files))
    with suppress(InputError):
        if (atoms := read(folder).atoms) is not None:  # a DFT run
            atoms.info["id"] = folder.resolve().name
            return iter([atoms])
    raise InputError(
        f"{folder} holds no {LABELS}, {STRUCTURES}, structure file or DFT run. "
        "Give what `sabatier collect` or `sabatier build` wrote."
    )


def _named(path: Path) -> Iterator[Atoms]:
    """Name a file's only structure after the file."""
    frames = read_frames(path)
    first = list(islice(frames, 2))
    if len(first) == 1:
        first[0].info.setdefault("id", Path(path.name.removesuffix(".gz")).stem)
    yield from chain(first, frames)


def _given(atoms: object) -> Atoms:
    if not isinstance(atoms, Atoms):
        raise InputError(f"The data hold a {type(atoms).__name__}. Give a path, a DataFrame, or ase.Atoms.")
    return atoms if atoms.calc is None else with_results(atoms)


def _described(row: int, info: Mapping[str, object]) -> dict[str, object]:
    scalars = {key: value for key, value in info.items() if isinstance(value, _SCALARS)}
    return scalars | {"id": str(scalars.get("id", row))}


def _provenance(folder: Path, labels: pd.DataFrame | None) -> Provenance:
    about, columns = read_about(folder), () if labels is None else labels.columns
    found = {"references": {name: Reference.of(str(text)) for name, text in about["references"].items()}}
    # `build` gives each row a role, and `collect` marks the best of its final structures.
    written_by = {"relaxed": False if "role" in columns else True if "is_best" in columns else None}
    stated = {key: about[key] for key in ("method", "relaxed") if key in about}
    return validate(found | written_by | _collected(folder) | stated, Provenance, str(folder / ABOUT))


def _collected(folder: Path) -> dict[str, object]:
    """Return the method from the summary that `collect` leaves beside its data set."""
    try:
        return {"method": dict(json.loads((folder / "summary.json").read_bytes())["method"])}
    except (OSError, ValueError, KeyError, TypeError):
        return {}
