"""Rank a campaign's catalysts as `screen` does, from computed energies and updated predictions."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np
import pandas as pd

from sabatier.chemistry.conversion import Conversion
from sabatier.chemistry.references import STANDARD
from sabatier.chemistry.table import LOWER_SITE, Basis, EnergyTable, Origin
from sabatier.learning.campaign.goal import Goal
from sabatier.learning.provenance import Reference
from sabatier.screening.analysis import Analysis, analyse
from sabatier.screening.filters import select
from sabatier.screening.joining import join
from sabatier.screening.mechanism import Mechanism
from sabatier.screening.predictions import model_conversion
from sabatier.screening.sites import table_of_sites
from sabatier.screening.uncertainty import COVERAGE
from sabatier.workflows.campaign.belief import CELL, Belief
from sabatier.workflows.campaign.folder import Campaign
from sabatier.workflows.campaign.record import Record
from sabatier.workflows.campaign.results import Computed
from sabatier.workflows.predictor import COMPUTED_SITES
from sabatier.workflows.prepare import Intake, Wishes, review_intake

_FREE = Reference(energies="free", molecules=STANDARD)


def rank(
    campaign: Campaign, record: Record, belief: Belief, earlier: Computed, runs: Computed
) -> tuple[Analysis, Goal] | None:
    """Return the ranking and what it goes by, or None while nothing is known of a needed adsorbate."""
    sites = belief.table[belief.table["computed"] | ~belief.is_estimated].dropna(subset="free_energy")
    known, estimates = set(sites["adsorbate"]), []
    for estimate in belief.estimates:
        if known.issuperset(estimate.relation.slopes):
            known.add(estimate.relation.species)
            estimates.append(estimate)
    if campaign.reaction.lacking(known):
        return None

    study, source = campaign.study, runs.intake if len(runs.energies) else earlier.intake
    table = _table(sites, campaign.candidates.catalysts, study.settings.uncertainty)
    if earlier.intake:
        table = _with_rest_of_study(table, earlier.intake.table, belief)
    conversion = model_conversion(record.reference) if record.reference else Conversion("free")
    if source:
        conversion, table = source.conversion, replace(table, basis=source.table.basis)
    elif record.basis:
        table = replace(table, basis=Basis(*record.basis[:2], tuple(record.basis[2])))
    wishes = Wishes.of(study)
    keep, conditions = select(table.catalysts, wishes.conditions)
    intake = Intake(
        replace(table, molecules=conversion.molecule_energies).where(keep),
        conversion,
        [],
        replace(wishes, estimates=estimates, conditions=conditions),
        str(campaign.folder),
        table.catalysts.index[keep],
    )
    prepared = review_intake(study, intake)
    choices = replace(prepared.choices, descriptors=[s for s in prepared.choices.descriptors if s in known])
    analysis = analyse(prepared.review, campaign.reaction, choices)
    applied = [choices.terms[name].shifts for name in dict.fromkeys(choices.applied)]
    shifts = {s: sum(term.get(s, 0.0) for term in applied) for s in analysis.mechanism.species}
    covered = campaign.reaction.covered_by(known)
    mechanism = Mechanism.of(covered, prepared.review.table.molecules, choices.ph)
    return analysis, Goal.of(mechanism, belief.species, [e.relation for e in estimates], shifts)


def _table(sites: pd.DataFrame, catalysts: pd.DataFrame, uncertainty: float) -> EnergyTable:
    reach = NormalDist().inv_cdf((1 + COVERAGE) / 2) * sites["error"]
    sites = sites.assign(
        prediction=sites["free_energy"], low=sites["free_energy"] - reach, high=sites["free_energy"] + reach
    ).sort_values("group", kind="stable")
    # A computed energy wins. Where a lower site is expected, the ranking says so.
    shown = sites[sites["computed"] | ~sites.groupby(CELL)["computed"].transform("any")]
    table = table_of_sites(shown.drop(columns="computed"), _FREE)
    table = table.listing(LOWER_SITE, table_of_sites(sites, _FREE).listed(LOWER_SITE))
    computed = shown.groupby(CELL)["computed"].any().unstack(fill_value=False)[table.species]
    return replace(
        table,
        catalysts=catalysts.merge(table.catalysts, on="catalyst", how="right", suffixes=("_input", "")),
        uncertainty=(table.uncertainty**2 + uncertainty**2) ** 0.5,
        origin=table.origin.mask(computed.to_numpy(bool), Origin.COMPUTED.value).astype(np.int8),
    )


def _with_rest_of_study(table: EnergyTable, study: EnergyTable, belief: Belief) -> EnergyTable:
    """Add the study's other columns and, if they are of the same method, its energies that have no site."""
    cells = pd.crosstab(belief.sites["group"], belief.sites["adsorbate"])
    has_sites = cells.reindex(index=study.names, columns=study.species, fill_value=0).to_numpy() > 0
    rest = study.energies.mask(has_sites | belief.sites["foreign"].any())
    columns = study.catalysts.columns.str.fullmatch(rf"{COMPUTED_SITES}|(path|correction)_\*.*")
    study = replace(
        study, energies=rest.dropna(axis="columns", how="all"), catalysts=study.catalysts.loc[:, ~columns]
    )
    study = study.where(study.names.isin(table.names) | rest.notna().any(axis=1))
    return replace(join(study, table, same_method=True).table, basis=table.basis)
