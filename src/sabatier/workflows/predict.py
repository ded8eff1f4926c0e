"""Predict with a trained model, and write the result as a table or onto the structures."""

import gzip
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pandas as pd

from sabatier.core.errors import InputError
from sabatier.core.files import StrPath, writing_to
from sabatier.core.parallel import Progress
from sabatier.core.scratch import scratch_folder
from sabatier.electronic import Dos
from sabatier.io.csv_output import write_csv
from sabatier.learning.dos.site import site_examples, without_sites
from sabatier.learning.examples import Examples
from sabatier.learning.model import Model
from sabatier.learning.predictions import Predictions
from sabatier.learning.reading import Data

_COLUMNS = {"prediction": "predicted", "low": "low", "high": "high", "in_domain": "in_domain"}
# How the first two lines show that a file is one of ours, which may be replaced.
_OURS = re.compile(rb"\Aid,(site,element,)?(target,)?prediction,low,high,in_domain,reason\n|\bpredicted_by=")


def predict(
    model: StrPath | Model,
    data: Data | Dos,
    *,
    sites: Sequence[int] | None = None,
    adsorbates: str | Sequence[str] | None = None,
    fermi_level: float | None = None,
    out: StrPath | None = None,
    progress: Progress | None = None,
) -> Predictions:
    """Return what `Model.predict` does, and write it to `out`.

    A `.csv` file gets the table. An `.extxyz` file gets the structures, with TARGET_predicted, TARGET_low,
    TARGET_high and TARGET_in_domain on each atom, or on each frame if the model is not per-site.
    With `sites`, `data` is a DFT run, whose DOS at those atoms is read for each of `adsorbates`.
    """
    model = Model.load(model)
    if sites is None:
        data = without_sites(model.learner, data, adsorbates, fermi_level)
    else:
        data = site_examples(data, sites, adsorbates or model.adsorbates, fermi_level)
    if out is None:
        return model.predict(data, progress=progress)
    path = Path(out)
    is_table = path.suffix.lower() == ".csv"
    if not is_table and not path.name.lower().removesuffix(".gz").endswith((".extxyz", ".xyz")):
        raise InputError(f"{path}: predictions are written as .csv or .extxyz. Choose such a name.")
    with _output_file(path, data) as staged:
        if is_table:
            table = model.predict(data, progress=progress)
            write_csv(table, staged)
            return table
        tables = []
        with (gzip.open if path.suffix == ".gz" else open)(staged, "wt", encoding="utf-8") as file:
            for examples, block in model.predict_blocks(data, progress):
                _write_structures(file, model, examples, block)
                tables.append(block)
        return Predictions(pd.concat(tables, ignore_index=True))


def _write_structures(file: IO[str], model: Model, examples: Examples, table: pd.DataFrame) -> None:
    from ase.io.extxyz import write_xyz  # slow to import

    if examples.structures is None:
        raise InputError(f"{examples.source} has no structures to write the values on. Write a .csv file.")
    step = len(model.targets)
    columns = {
        f"{re.sub(r'[^A-Za-z0-9]+', '_', target)}_{suffix}": table[column].to_numpy()[index::step]
        for index, target in enumerate(model.targets)
        for column, suffix in _COLUMNS.items()
    }
    end = 0
    for name, given, count in zip(
        examples.labels["id"], examples.structures, examples.point_counts, strict=True
    ):
        atoms, part = given.copy(), slice(end, end := end + count)
        atoms.info |= {"id": name, "predicted_by": model.name}
        if model.per_site:
            atoms.arrays |= {key: values[part] for key, values in columns.items()}
        else:
            atoms.info |= {key: values[part].item() for key, values in columns.items()}
        write_xyz(file, atoms)


@contextmanager
def _output_file(path: Path, data: Data) -> Iterator[Path]:
    """Yield a file that takes the place of `path` if the block succeeds."""
    with writing_to(path):
        if path.exists():
            if isinstance(data, str | os.PathLike) and Path(data).resolve() == path.resolve():
                raise InputError(f"{path} is the input, so it will not be replaced. Choose another --out.")
            with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
                top = file.readline(2**16) + file.readline(2**16)
            if not _OURS.search(top):
                raise InputError(
                    f"{path} was not written by `sabatier predict`, so it will not be replaced. "
                    "Move it, or choose another --out."
                )
        with scratch_folder(path.parent) as scratch:
            yield scratch / path.name
            path.parent.mkdir(parents=True, exist_ok=True)
            (scratch / path.name).replace(path)
