"""Start a campaign: keep a copy of its study, and predict and describe every site once."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sabatier.chemistry.reaction import BUILT_IN
from sabatier.chemistry.table import EnergyTable
from sabatier.collection import collect_runs
from sabatier.compute.folder import checksum, digest, has_runs
from sabatier.core.errors import InputError, listing
from sabatier.core.files import StrPath, output_folder
from sabatier.core.parallel import Progress
from sabatier.core.words import counted
from sabatier.io.dataset import LABELS
from sabatier.learning.campaign.pool import describe
from sabatier.learning.fits import packed
from sabatier.learning.model import Model
from sabatier.screening.predictions import predicted_table
from sabatier.screening.sites import standard_deviation
from sabatier.workflows.campaign.folder import KEPT, PRIOR, Campaign, read_candidates
from sabatier.workflows.campaign.record import Record
from sabatier.workflows.predictor import Candidates
from sabatier.workflows.prepare import Wishes
from sabatier.workflows.prepare_predicted import Plan
from sabatier.workflows.study import OpenStudy, open_study
from sabatier.workflows.study_of_candidates import with_energies

MOST_SITES = 200_000
_OF_TABLES = ("computed", "energies", "references", "molecules", "sheet")


def start(
    source: StrPath | None,
    options: Mapping[str, Any],
    out: Path,
    workers: int | None,
    progress: Progress | None,
) -> tuple[Campaign, Record]:
    """Write the campaign's own copy of a study. It exists once its record is written too."""
    study, candidates = _open(source, options, workers, progress)
    wishes, predictor = Wishes.of(study), study.predictor
    _check(study, candidates)
    plan = Plan.of(study, predictor, wishes.needed) if predictor else None
    sites = candidates.sites[
        candidates.sites["adsorbate"].isin([*wishes.wanted, *(plan.species if plan else ())])
    ]
    if not 0 < len(sites) <= MOST_SITES:
        raise InputError(
            f"{candidates.folder} has {counted(len(sites), 'site')} of {listing(wishes.wanted)}, and a "
            f"campaign takes 1 to {MOST_SITES:,}. Build it with the --reaction, and with fewer catalysts if "
            "need be."
        )
    prior = _predictions(plan, sites["id"], workers, progress) if plan else {}
    features, done = [], 0
    for block in candidates.examples(sites["id"]):
        features.append(describe(block))
        if progress:
            progress(done := done + len(block), len(sites))
    prior |= {"rows": candidates.labels.index.get_indexer(sites.index), "features": np.vstack(features)}

    with output_folder(out / KEPT) as staged:
        study.write(staged)
        if not predictor:
            candidates.write(staged)
        (staged / PRIOR).write_bytes(packed(prior))
    basis = _constants(plan).basis if plan else None
    record = Record(
        request=request_of(source, options),
        reference=predictor.reference if predictor else None,
        method=dict(predictor.model.method) if predictor else {},
        basis=(basis.reference, basis.corrections, list(basis.statements)) if basis else None,
        notes=[(f.level, f.topic, f.message) for f in (plan.findings if plan else ())],
    )
    return Campaign.open(out, record), record


def request_of(source: StrPath | None, options: Mapping[str, Any]) -> dict[str, str]:
    """Digest each argument by its content, so that it may be moved or spelled in another way."""

    def content(name: str, value: Any) -> object:
        if name == "model":
            return Model.load(value).record.model_dump(mode="json")
        if isinstance(value, pd.DataFrame):
            return value.to_csv()
        if not isinstance(value, str | os.PathLike):
            return value
        path = Path(value, LABELS) if name == "STUDY" and Path(value).is_dir() else Path(value)
        return checksum(path) if path.is_file() else str(value).lower()

    given = {"STUDY": source, **options}
    return {name: digest(content(name, value)) for name, value in given.items() if value is not None}


def _open(
    source: StrPath | None, options: Mapping[str, Any], workers: int | None, progress: Progress | None
) -> tuple[OpenStudy, Candidates]:
    if source is not None and not Path(source).exists():
        raise InputError(
            f"{source} does not exist. Give a study.toml, or the folder that `sabatier build` wrote."
        )
    if source is not None and Path(source).is_dir() and options.get("model") is None:
        return _without_model(Path(source), options, workers, progress)
    study = open_study(source, options, workers, progress) if source or options.get("model") else None
    if study is None or study.predictor is None:
        raise InputError(
            f"{source or 'No STUDY is given, so the campaign'} has no structures to choose from. Give the "
            "folder that `sabatier build` wrote, or the study.toml of `sabatier screen --model`."
        )
    return study, study.predictor


def _without_model(
    folder: Path, options: Mapping[str, Any], workers: int | None, progress: Progress | None
) -> tuple[OpenStudy, Candidates]:
    if stated := [name for name in _OF_TABLES if options.get(name) is not None]:
        raise InputError(f"--{stated[0]} needs a --model. Without one, a campaign learns from runs alone.")
    candidates = read_candidates(folder)
    study = open_study(folder / LABELS, options)
    settings = study.settings.model_copy(update={"input": "inputs/candidates"})
    study = replace(study, settings=settings, files={s: f for s, f in study.files.items() if s != "input"})
    if has_runs(folder):
        study = with_energies(study, collect_runs(folder, workers=workers, progress=progress), candidates)
    return study, candidates


def _check(study: OpenStudy, candidates: Candidates) -> None:
    """Refuse now what would otherwise come to light only after the runs."""
    if study.reaction is None:
        raise InputError(
            f"Say which reaction to search for: --reaction {listing(BUILT_IN, 20)}, or a .toml file."
        )
    if study.reaction.references:
        raise InputError(
            f"{study.reaction.name} has references of its own ({listing(study.reaction.references)}), and a "
            "campaign knows only H2, H2O, CO2 and N2. Use `sabatier run` and `sabatier screen` for it."
        )
    labels = candidates.labels
    bare = labels.loc[labels.get("role", pd.Series("", labels.index)) == "surface", "group"]
    if lacking := sorted(set(candidates.sites["group"]) - set(bare)):
        raise InputError(
            f"{candidates.folder / LABELS} has no bare surface for {listing(lacking, 3)}, so runs could give "
            "no adsorption energy. Give the folder that `sabatier build` wrote."
        )


def _constants(plan: Plan) -> EnergyTable:
    """Return what the conversion to free energies adds to each of the model's adsorbates."""
    zeros = pd.DataFrame(0.0, [""], plan.species)
    return predicted_table(zeros, plan.predictor.reference, corrections=plan.corrections)


def _predictions(
    plan: Plan, ids: pd.Series, workers: int | None, progress: Progress | None
) -> dict[str, np.ndarray]:
    """Return each site's free energy, error and domain by the model. One that it cannot predict has NaN."""
    sites = plan.predictor.predict(plan.species, workers, progress).set_index("id").reindex(ids)
    shifts = _constants(plan).energies.iloc[0]
    return {
        "expected": (sites["prediction"] + sites["adsorbate"].map(shifts)).to_numpy(float),
        "errors": standard_deviation(sites).clip(lower=0.01).to_numpy(float),
        "outside": sites["in_domain"].eq(False).to_numpy(bool),
    }
