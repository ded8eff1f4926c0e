"""Take in what has been computed: a campaign's runs, and the energies that its study began with."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from sabatier.chemistry.corrections import NONE, correction_sets
from sabatier.chemistry.table import Origin
from sabatier.collection import Collection, collect_runs
from sabatier.compute.folder import RUNS, has_runs
from sabatier.compute.ledger import UNFINISHED
from sabatier.core.parallel import Progress
from sabatier.io.dft.record import RECORD, read_notes
from sabatier.screening.findings import Finding, note
from sabatier.screening.plausibility import possible_range
from sabatier.screening.spellings import spelled_as
from sabatier.workflows.campaign.folder import Campaign
from sabatier.workflows.predictor import COMPUTED_SITES
from sabatier.workflows.prepare import Intake, Wishes, read_intake
from sabatier.workflows.study import OpenStudy
from sabatier.workflows.study_of_candidates import ids_of, with_energies


@dataclass(frozen=True)
class Computed:
    """Free energies of one DFT `method`. Both series are indexed by the ids of sites.

    Attributes:
        problems: Why a site that was run gives no energy.
        passed_over: Sites that are known to be no lower than one with an energy.
    """

    energies: pd.Series
    problems: pd.Series
    intake: Intake | None = None
    method: Mapping[str, str] | None = None
    passed_over: frozenset[str] = frozenset()
    findings: tuple[Finding, ...] = ()


NOTHING = Computed(pd.Series(dtype=float), pd.Series(dtype="str"))


def from_study(campaign: Campaign) -> Computed:
    """A table has one energy for all sites of an adsorbate. It goes to the site that most likely gave it."""
    study, sites = campaign.study, campaign.sites
    if "computed" not in study.files:
        return NOTHING
    intake = _read(study)
    table, findings = spelled_as(intake.table, sites["group"])
    intake = replace(intake, table=table)
    named = table.catalysts.drop_duplicates("catalyst").set_index("catalyst")
    sites = sites.assign(energy=_of_cells(intake, sites)).dropna(subset="energy")
    if COMPUTED_SITES in named:
        was_run = sites["id"].isin(named[COMPUTED_SITES].str.split().explode())
        sites = sites[was_run | ~was_run.groupby(sites["group"]).transform("any")]
    paths = named.filter(regex=r"^path_\*.").stack().dropna()
    sources = {part for path in paths for part in PurePosixPath(str(path)).parts}
    likeliest = sites.assign(other=~sites["id"].isin(sources)).sort_values(
        ["other", "expected"], kind="stable"
    )
    energies = likeliest.drop_duplicates(["group", "adsorbate"]).set_index("id")["energy"]
    passed_over = frozenset(sites["id"]) - set(energies.index)
    return Computed(energies, NOTHING.problems, intake, study.settings.method, passed_over, tuple(findings))


def from_runs(campaign: Campaign, workers: int | None, progress: Progress | None) -> Computed:
    """A site with neither an energy nor a problem has yet to be run, or waits for its references."""
    if not has_runs(campaign.folder):
        return NOTHING
    tree = collect_runs(campaign.folder, workers=workers, progress=progress)
    study = with_energies(_for_runs(campaign), tree, campaign.candidates)
    intake = _read(study) if "computed" in study.files else None
    runs = _first_stages(campaign, tree)
    sites = campaign.sites.join(runs, on="id", how="inner")

    used = runs[runs["status"] == "used"].groupby(["catalyst", "species"])["energy"].min().rename("lowest")
    above = sites["energy"] - sites.join(used, on=["catalyst", "species"])["lowest"]
    energies = above + (_of_cells(intake, sites) if intake else np.nan)
    problems = pd.Series(
        [_problem(site, g) for site, g in zip(sites.to_dict("records"), energies, strict=True)],
        sites.index,
        "str",
    )
    bare = campaign.candidates.labels.query("role == 'surface'").set_index("group")["id"]
    waits = sites["unfinished"] | ~sites["group"].map(bare).isin(runs.index[~runs["unfinished"]])
    notes = [*tree.notes, *study.settings.notes]
    findings = [*(note("input", text) for text in notes), *(intake.findings if intake else ())]
    energies, problems = energies.where(problems.isna()), problems.mask(waits)
    energies, problems = (series.set_axis(sites["id"]).dropna() for series in (energies, problems))
    return Computed(energies, problems, intake, dict(tree.method), findings=tuple(findings))


def _for_runs(campaign: Campaign) -> OpenStudy:
    """Leave out what the study says of its own table. Corrections from a file suit only total energies."""
    settings, dropped = campaign.study.settings, ["computed", "molecules", "sheet"]
    if settings.model and settings.energies != "total":
        is_built_in = settings.corrections in (*correction_sets(), NONE) and settings.energies != "free"
        dropped += ["zpe", "minus_ts", *([] if is_built_in else ["corrections"])]
    update: dict[str, object] = {**dict.fromkeys(dropped), "references": [], "notes": []}
    files = {setting: source for setting, source in campaign.study.files.items() if setting not in dropped}
    return OpenStudy(settings.model_copy(update=update), files)


def _read(study: OpenStudy) -> Intake:
    # Every result teaches, whether or not its catalyst passes the filters.
    return read_intake(study, "computed", replace(Wishes.of(study), conditions=[]))


def _of_cells(intake: Intake, sites: pd.DataFrame) -> pd.Series:
    """Give each site the computed free energy of its adsorbate on its catalyst."""
    table = intake.table
    cells = table.energies.where(table.origin == Origin.COMPUTED.value).groupby(table.names).first()
    stacked = pd.Series(cells.stack(), name="cell")
    return sites[["group", "adsorbate"]].join(stacked, on=["group", "adsorbate"])["cell"]


def _first_stages(campaign: Campaign, tree: Collection) -> pd.DataFrame:
    """Return the run that gives each structure's energy, by id, and whether it is `unfinished`."""
    stages = tree.runs["path"].str.extract(rf"^{RUNS}/[^/]+/[^/]+/(relax|dos)$")[0]
    runs = tree.runs.assign(id=ids_of(tree.runs["path"]), stage=stages).dropna(subset="stage")
    runs = runs.sort_values("stage", ascending=False, kind="stable").drop_duplicates("id").set_index("id")
    records = (campaign.folder / path / RECORD for path in runs["path"])
    unfinished = [not path.exists() or read_notes(path)["problem"] == UNFINISHED for path in records]
    columns = ["status", "catalyst", "species", "energy", "reason"]
    return runs[columns].assign(unfinished=np.array(unfinished, dtype=bool))


def _problem(site: Mapping[Hashable, Any], energy: float) -> str | None:
    if site["status"] == "skipped":
        return str(site["reason"])
    if site["species"] != site["adsorbate"]:
        return f"It became {site['species']}." if pd.notna(site["species"]) else "It lost its adsorbate."
    low, high = possible_range(site["adsorbate"])
    return f"Its free energy, {energy:.2f} eV, is impossible." if energy < low or energy > high else None
