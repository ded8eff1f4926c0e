"""Fill a study with a model, the candidates that `build` wrote, and the runs that have finished in it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

import pandas as pd

from sabatier.chemistry.references import STANDARD, scale_of_molecules
from sabatier.chemistry.species import is_adsorbate
from sabatier.collection import Collection, collect_runs
from sabatier.collection.skipped import skipped_runs
from sabatier.compute.folder import has_runs
from sabatier.core.errors import InputError, listing
from sabatier.core.files import StrPath
from sabatier.core.parallel import Progress
from sabatier.core.source import Source
from sabatier.learning.model import Model
from sabatier.workflows.model_alloys import model_alloys
from sabatier.workflows.predictor import COMPUTED_SITES, Candidates, Predictor
from sabatier.workflows.study import OpenStudy
from sabatier.workflows.study_of_runs import with_runs


def with_candidates(
    study: OpenStudy,
    model: Model | StrPath,
    folders: Mapping[str, Path],
    workers: int | None,
    progress: Progress | None,
) -> OpenStudy:
    """Open the folder that stands for `input`, or else build the model's alloys. Nothing is predicted yet."""
    if "input" in study.files:
        raise InputError(
            f"{study.settings.input}: --model needs the folder that `sabatier build` wrote. "
            "Give that first, and a table of energies with --computed."
        )
    study = _with_stated_reference(study)
    if "input" in folders:
        predictor = Predictor.open(folders["input"], model, study.settings.model_reference)
    else:
        predictor = model_alloys(model, study.reaction, study.settings.model_reference, progress)
    folder, gases = predictor.folder, {s: path for s, path in folders.items() if s == "molecules"}
    study = replace(study, predictor=predictor)
    root = folders.get("computed", folder)
    if has_runs(folder) and ("computed" in study.files or not root.samefile(folder)):
        study = _noted(study, [f"The runs in {folder} are not read, since --computed is given."])
    if "computed" in study.files:
        return with_runs(study, gases, workers, progress)
    if not has_runs(folder) and "computed" not in folders:
        if study.settings.molecules:
            raise InputError(
                "--molecules is for computed energies. Give those with --computed, or leave it out."
            )
        return study
    tree = collect_runs(root, workers=workers, progress=progress)
    study = with_runs(replace(study, tree=tree, runs=tree.runs), gases, workers, progress)
    study = with_energies(_noted(study, [*tree.notes, *skipped_runs(tree.runs)]), tree, predictor)
    if "computed" in folders and "computed" not in study.files:
        raise InputError(
            f"{root} gives no adsorption energy, which takes an adsorbate, its bare surface and the "
            "reference molecules. `sabatier collect` lists what it holds."
        )
    return study


def _with_stated_reference(study: OpenStudy) -> OpenStudy:
    """Without a table for them to describe, --energies and --references describe the model."""
    settings = study.settings
    if "computed" in study.files or not (settings.energies or settings.references):
        return study
    if settings.energies not in ("electronic", "free"):
        raise InputError("A model gives electronic or free energies. Say which with --energies.")
    stated = " ".join([settings.energies, *(settings.references or STANDARD)])
    update: dict[str, object] = {"energies": None, "references": [], "model_reference": stated}
    return replace(study, settings=settings.model_copy(update=update))


def with_energies(study: OpenStudy, tree: Collection, candidates: Candidates) -> OpenStudy:
    """Add the energies that are ready. A campaign that is under way may lack any of them."""
    energies = tree.energies.dropna(axis="columns", how="all")
    species = list(filter(is_adsorbate, energies.columns))
    if not study.settings.molecules:
        scale = scale_of_molecules(dict.fromkeys(tree.molecules["species"], 0.0))
        if waiting := [name for name in species if not scale.covers(name)]:
            cause = f"The computed {listing(waiting)} must wait for the reference molecules"
            study = _noted(study, [f"{cause}: `sabatier run {tree.root} --only 'gas_*'`."])
            energies, species = energies.drop(columns=waiting), [s for s in species if s not in waiting]
    energies = energies[energies[species].notna().any(axis=1)]
    if energies.empty:
        files = {setting: source for setting, source in study.files.items() if setting != "molecules"}
        return replace(study, files=files, settings=study.settings.model_copy(update={"molecules": None}))

    sound = tree.runs[(tree.runs["role"] == "adsorbate") & (tree.runs["status"] != "skipped")]
    # Runs that were made in another way name no site. Like a table's, their energy stands for all.
    ids = ids_of(sound["path"]).loc[lambda ids: ids.isin(candidates.labels["id"])]
    if len(ids):
        tried = ids.groupby(sound["catalyst"]).agg(lambda own: " ".join(dict.fromkeys(own)))
        energies = energies.assign(**{COMPUTED_SITES: energies["catalyst"].map(tried)})
    energies = energies.assign(catalyst=energies["catalyst"].map(group_names(tree, candidates)))
    files = {**study.files, "computed": Source.of_table(str(tree.root / "energies.csv"), energies)}
    if not study.settings.molecules:
        files["molecules"] = Source.of_table(str(tree.root / "molecules.csv"), tree.molecules)
    settings = study.settings.model_copy(update={"energies": "total", "method": dict(tree.method)})
    return replace(study, files=files, settings=settings)


def group_names(tree: Collection, candidates: Candidates) -> dict[str, str]:
    """Map the name that `collect` gives each catalyst to the one that `build` gave it."""
    bare = tree.runs[(tree.runs["role"] == "surface") & (tree.runs["status"] == "used")]
    groups = ids_of(bare["path"]).map(candidates.labels.set_index("id")["group"]).fillna(bare["catalyst"])
    return dict(zip(bare["catalyst"], groups, strict=True))


def ids_of(paths: pd.Series) -> pd.Series:
    """Take the id from each runs/GROUP/ID/STAGE."""
    return paths.map(lambda path: PurePosixPath(path).parent.name).astype("str")


def _noted(study: OpenStudy, notes: list[str]) -> OpenStudy:
    notes = list(dict.fromkeys([*study.settings.notes, *notes]))
    return replace(study, settings=study.settings.model_copy(update={"notes": notes}))
