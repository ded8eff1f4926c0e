"""The data-set folder that `build` and `collect` write. docs/collect.md gives the layout."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from json import loads
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from ase import Atoms
from numpy.lib import format as npy
from numpy.typing import NDArray

from sabatier.core.errors import InputError
from sabatier.core.files import StrPath
from sabatier.core.json_text import to_json
from sabatier.core.source import Source
from sabatier.io.csv_output import write_csv
from sabatier.io.extxyz import write_frames
from sabatier.io.frames import read_frames
from sabatier.io.labels import read_labels
from sabatier.io.shared_curves import read_curves
from sabatier.structures.covered import Covered

FORMAT = 1
LABELS, STRUCTURES, DOS, ABOUT = "labels.csv", "structures.extxyz.gz", "dos.npz", "dataset.json"

Densities = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class DosLayout:
    """What the rows of a data set's DOS have in common.

    Attributes:
        energy: The grid, in eV from the Fermi level.
        channels: The name of each curve in a row, such as `atom0_up_dz2`.
        adsorbates: The DOS of each free adsorbate, as [channel, energy].
        adsorbate_channels: The name of each curve in those.
    """

    energy: NDArray[np.float64]
    channels: tuple[str, ...]
    adsorbates: Mapping[str, Densities] = field(default_factory=dict)
    adsorbate_channels: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class DataSet:
    """Rows to learn from. A part that the folder lacks is None.

    Attributes:
        labels: `id`, `group`, targets and metadata.
        structures: One a row, with tag 2 on the adsorbate's atoms.
        dos: [row, channel, energy] in states/eV. NaN marks a row without one.
        layout: The axes of `dos`.
        references: What each target is measured against, in words.
    """

    labels: pd.DataFrame
    structures: list[Atoms] | None
    dos: Densities | None
    layout: DosLayout | None
    references: Mapping[str, str]


def write_dataset(
    folder: Path,
    labels: pd.DataFrame,
    references: Mapping[str, str],
    structures: Iterable[Atoms | Covered] | None = None,
    dos: tuple[DosLayout, Iterable[Densities]] | None = None,
) -> None:
    """Write a data set into a folder from `output_folder`, holding one row at a time."""
    write_csv(labels, folder / LABELS)
    (folder / ABOUT).write_text(to_json({"format": FORMAT, "references": references}), encoding="utf-8")
    ids = labels["id"].tolist()
    if structures is not None:
        # Without a time stamp, the same rows give the same bytes.
        with io.TextIOWrapper(gzip.GzipFile(folder / STRUCTURES, "wb", 6, mtime=0), "utf-8") as file:
            write_frames(file, ids, structures)
    if dos is not None:
        _write_dos(folder / DOS, ids, *dos)


def _write_dos(path: Path, ids: list[str], layout: DosLayout, rows: Iterable[Densities]) -> None:
    axes = {"id": np.array(ids), "energy": layout.energy, "channels": np.array(layout.channels)}
    if layout.adsorbates:
        axes["adsorbates"] = np.array(list(layout.adsorbates))
        axes["adsorbate_dos"] = np.array(list(layout.adsorbates.values()), dtype=np.float32)
        axes["adsorbate_channels"] = np.array(layout.adsorbate_channels)
    np.savez_compressed(path, allow_pickle=False, **axes)
    shape = (len(ids), len(layout.channels), len(layout.energy))
    # numpy would need the whole array in memory to write it.
    with (
        zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("dos.npy", "w", force_zip64=True) as file,
    ):
        npy.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
        for _, row in zip(ids, rows, strict=True):
            file.write(np.asarray(row, dtype="<f4").reshape(shape[1:]).tobytes())


def read_dataset(folder: StrPath) -> DataSet:
    """Read a data-set folder, and check that its files describe the same rows."""
    folder = Path(folder)
    references = read_about(folder)["references"]
    labels = read_labels(Source.read(folder / LABELS)).reset_index(drop=True)
    with _reading(folder / LABELS):
        ids = labels["id"].tolist()
    structures, dos, layout = None, None, None
    if (folder / STRUCTURES).exists():
        structures = list(read_frames(folder / STRUCTURES))
        _need_rows(folder / STRUCTURES, len(structures) == len(ids))
        for name, frame in zip(ids, structures, strict=True):
            _need_rows(folder / STRUCTURES, frame.info.setdefault("id", name) == name)
    if (folder / DOS).exists():
        stated, dos, layout = read_densities(folder / DOS)
        _need_rows(folder / DOS, stated == ids)
    return DataSet(labels, structures, dos, layout, references)


def read_about(folder: Path) -> dict[str, Any]:
    """Return what a folder's dataset.json says. It always holds `references`."""
    path = folder / ABOUT
    if not path.exists():
        return {"references": {}}
    with _reading(path):
        about: dict[str, Any] = loads(path.read_bytes())
        if about["format"] != FORMAT:
            raise InputError(f"{path} has format {about['format']}, not {FORMAT}. Upgrade sabatier.")
        return about | {"references": dict(about.get("references", {}))}


def read_densities(path: Path) -> tuple[list[str], Densities, DosLayout]:
    """Return the ids, the DOS and its axes from a dos.npz."""
    with _reading(path), path.open("rb") as file:
        stored = np.load(file, allow_pickle=False)
        arrays = {name: stored[name] for name in stored if name != "dos"}
        ids = arrays["id"].astype(str).tolist()
        free = zip(map(str, arrays.get("adsorbates", ())), arrays.get("adsorbate_dos", ()), strict=True)
        layout = DosLayout(
            arrays["energy"],
            tuple(map(str, arrays["channels"])),
            dict(free),
            tuple(map(str, arrays.get("adsorbate_channels", ()))),
        )
        dos = read_curves(path, "dos")
    if dos.shape != (shape := (len(ids), len(layout.channels), len(layout.energy))):
        raise InputError(f"{path}: dos has shape {dos.shape}, but its axes need {shape}. Write it again.")
    return ids, dos, layout


def _need_rows(path: Path, agree: bool) -> None:
    if not agree:
        raise InputError(f"{path} does not hold the rows of {LABELS}. Give both the same ids in one order.")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{path} has no {error}. Add it, or write the data set again.") from error
    except (OSError, EOFError, ValueError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{path}: cannot read it ({error}). Write the data set again.") from error
