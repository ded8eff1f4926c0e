"""Fill a study with the tables that a tree of DFT runs gives."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from sabatier.chemistry.reaction import Reaction
from sabatier.chemistry.references import STANDARD, balance
from sabatier.collection import Collection, collect_molecules, collect_runs
from sabatier.collection.skipped import skipped_runs
from sabatier.core.errors import InputError, listing
from sabatier.core.parallel import Progress
from sabatier.core.source import Source
from sabatier.io.dataset import STRUCTURES
from sabatier.workflows.study import OpenStudy


def with_runs(
    study: OpenStudy, folders: Mapping[str, Path], workers: int | None, progress: Progress | None
) -> OpenStudy:
    """Collect the folders that stand for the settings `input` and `molecules`."""
    files, settings, tree = dict(study.files), study.settings, study.tree
    if "input" in folders:
        if _holds_only_candidates(folders["input"]):
            raise InputError(
                f"{folders['input']} holds structures, but no runs. Predict their energies with --model, as "
                "in --model alloys, or compute them with `sabatier run`."
            )
        if settings.energies not in (None, "total"):
            raise InputError(f"{folders['input']}: DFT runs give total energies. Leave out --energies.")
        tree = collect_runs(folders["input"], workers=workers, progress=progress)
        _require_energies(tree, None if settings.estimate else study.reaction)
        files["input"] = Source.of_table(str(folders["input"] / "energies.csv"), tree.energies)
        settings = settings.model_copy(
            update={"energies": "total", "notes": [*tree.notes, *skipped_runs(tree.runs)]}
        )

    gases = tree if "input" in folders and "molecules" not in files else None
    if "molecules" in folders:
        gases = collect_molecules(folders["molecules"], tree.method if tree else None)
        lost = skipped_runs(gases.runs[gases.runs["role"] == "molecule"])
        settings = settings.model_copy(update={"notes": [*settings.notes, *gases.notes, *lost]})
    if gases:
        adsorbates = study.reaction.adsorbates if study.reaction else []
        gases.require_molecules(name for species in adsorbates for name in balance(species, STANDARD) or ())
        if len(gases.molecules):
            files["molecules"] = Source.of_table(str(gases.root / "molecules.csv"), gases.molecules)
    return replace(study, settings=settings, files=files, runs=tree.runs if tree else None, tree=tree)


def _holds_only_candidates(folder: Path) -> bool:
    has_more = (folder / "energies.csv").exists() or any(folder.glob("[!.]*/"))
    return (folder / STRUCTURES).exists() and not has_more


def _require_energies(tree: Collection, reaction: Reaction | None) -> None:
    """Refuse here what the table would refuse later, since only the runs can say why."""
    species = list(tree.energies.filter(regex=r"^\*.").dropna(axis="columns", how="all").columns)
    if not species:
        raise InputError(
            f"{tree.root}: no adsorbate was paired with its bare surface. "
            f"{' '.join(skipped_runs(tree.runs))} `sabatier collect` lists what each folder holds."
        )
    lacking = reaction.lacking(species) if reaction else []
    if skipped := skipped_runs(tree.runs[tree.runs["species"].isin(lacking)]):
        raise InputError(
            f"{tree.root}: no run gives a usable energy of {listing(lacking)}. {' '.join(skipped)} "
            "Repeat them, or state a relation with --estimate."
        )
