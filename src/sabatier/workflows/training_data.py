"""The labelled rows that `train` and `evaluate` are given."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from sabatier.core.errors import InputError
from sabatier.io.dataset import LABELS
from sabatier.learning.examples import Examples
from sabatier.learning.provenance import Provenance, Reference
from sabatier.learning.reading import USUAL_TARGET, Data, Targets, read_examples


def labelled(data: Data, target: Targets) -> Examples:
    if not target and not (isinstance(data, Examples) and data.values is not None):
        target = USUAL_TARGET
    if isinstance(data, str | os.PathLike) and Path(data, "runs").is_dir() and Path(data, LABELS).is_file():
        built = read_examples(data)
        if "role" in built.labels and USUAL_TARGET not in built.labels:
            data = with_energies_of_runs(built, Path(data))
    examples = read_examples(data, target)
    for name, values in pd.DataFrame(examples.values, columns=list(examples.targets)).items():
        # Its intervals would have no width. Per-atom labels may come as a set, with no moment anywhere.
        if not examples.per_site and values.count() > 1 and values.nunique() == 1:
            raise InputError(f"{examples.source}: every {name} is {values.max():g}. Give labels that differ.")
    return examples


def with_energies_of_runs(built: Examples, folder: Path) -> Examples:
    """Label each starting structure of a built folder with the energy that its run ended at.

    A model that learns from these needs no relaxation, so it can rank candidates that were never run.
    """
    from sabatier.collection.training import REFERENCES
    from sabatier.compute.jobs import read_jobs
    from sabatier.workflows.collect import collect

    found = collect(folder)
    ids = {job.folder.relative_to(folder).parts: job.id for job in read_jobs(folder, ["relax"], ())}
    runs = found.training.labels()
    if runs.empty:
        raise InputError(f"{folder}: no run gave an energy. `sabatier collect {folder}` says why.")
    runs.index = pd.Index([ids.get(Path(path).parts[:3]) for path in runs["path"]])
    # An adsorbate that broke or changed on the way has the energy of another species.
    started_as = built.labels.set_index("id")["adsorbate"].reindex(runs.index)
    energies = runs.loc[runs["adsorbate"] == started_as].filter([*REFERENCES]).groupby(level=0).min()
    references = {name: Reference.of(REFERENCES[name]) for name in energies.columns}
    provenance = Provenance(references=references, method=dict(found.method), relaxed=False)
    return replace(built, labels=built.labels.join(energies, on="id"), provenance=provenance)


def stated(
    examples: Examples, reference: str | None, method: Mapping[str, str] | None, relaxed: bool | None
) -> Examples:
    """Put what the user says of the data in place of what the files do."""
    references = None if reference is None else dict.fromkeys(examples.targets, Reference.of(reference))
    given = {"references": references, "method": method and dict(method), "relaxed": relaxed}
    changes = {key: value for key, value in given.items() if value is not None}
    return replace(examples, provenance=examples.provenance.model_copy(update=changes))
