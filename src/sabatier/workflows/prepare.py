"""From a study's inputs to a reviewed table of free energies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pandas as pd

from sabatier.chemistry.conversion import Conversion, Kind
from sabatier.chemistry.corrections import Corrections, Term, built_in_terms, check_terms
from sabatier.chemistry.reaction import Reaction
from sabatier.chemistry.references import STANDARD, independent
from sabatier.chemistry.species import adsorbate_name
from sabatier.chemistry.table import EnergyTable
from sabatier.core.errors import InputError, listing
from sabatier.core.parallel import Progress
from sabatier.io.study import Study
from sabatier.io.tables.energies import read_energies
from sabatier.io.tables.sites import read_sites
from sabatier.io.tables.tabulated import Tabulated
from sabatier.screening.analysis import Choices
from sabatier.screening.audit import audit_columns, audit_molecules
from sabatier.screening.estimates import Estimate, parse_estimate
from sabatier.screening.filters import Condition, parse_condition, select
from sabatier.screening.findings import Finding, note
from sabatier.screening.review import Review, review
from sabatier.screening.selectivity import BLOCKERS
from sabatier.screening.stability.assessment import Service
from sabatier.screening.stability.sintering import parse_duration
from sabatier.workflows.conversion import conversion_of, stated_references
from sabatier.workflows.corrections import choose_corrections
from sabatier.workflows.study import OpenStudy

if TYPE_CHECKING:
    from sabatier.workflows.prepare_predicted import Forecast


@dataclass(frozen=True)
class Prepared:
    """A table that is ready to rank, the kind of energy that it came from, and its `rows` in the file."""

    review: Review
    choices: Choices
    kind: Kind
    rows: pd.Index
    forecast: "Forecast | None" = None


@dataclass(frozen=True)
class Wishes:
    """The adsorbates that are `needed`, and those of the competing reactions."""

    needed: list[str]
    rivals: list[str]
    estimates: list[Estimate]
    conditions: list[Condition]
    descriptors: list[str]

    @classmethod
    def of(cls, study: Study) -> "Wishes":
        settings, reaction = study.settings, study.reaction
        estimates = [parse_estimate(text) for text in settings.estimate]
        descriptors = [adsorbate_name(name) for name in settings.descriptors]
        check_terms(settings.terms)
        needed = [*(reaction.adsorbates if reaction else ()), *descriptors]
        needed += [species for estimate in estimates for species in estimate.relation.slopes]
        rivals = [s for rival in (reaction.rivals if reaction else ()) for s in rival.adsorbates]
        return cls(needed, rivals, estimates, [parse_condition(text) for text in settings.where], descriptors)

    @property
    def wanted(self) -> list[str]:
        return list(dict.fromkeys([*self.needed, *self.rivals]))


@dataclass(frozen=True)
class Intake:
    """Free energies before their review, and what is left of the wishes. `rows` are those of the file."""

    table: EnergyTable
    conversion: Conversion
    findings: list[Finding]
    wishes: Wishes
    source: str
    rows: pd.Index
    forecast: "Forecast | None" = None


def prepare(study: OpenStudy, workers: int | None = None, progress: Progress | None = None) -> Prepared:
    wishes = Wishes.of(study)
    intake = (
        _predict(study, wishes, workers, progress) if study.predictor else read_intake(study, "input", wishes)
    )
    return review_intake(study, intake)


def review_intake(study: Study, intake: Intake) -> Prepared:
    """Fill the gaps in a table of free energies, and add the terms."""
    settings, reaction, wishes, forecast = study.settings, study.reaction, intake.wishes, intake.forecast
    reviewed = review(intake.table, wishes.wanted if reaction else [], wishes.estimates, settings.uncertainty)
    terms = _terms(intake.conversion, reviewed.table.species, settings.terms)
    findings = [*(note("input", text) for text in settings.notes), *intake.findings, *reviewed.findings]
    reviewed = replace(_with_terms(reviewed, terms, settings.terms), findings=tuple(findings))
    for name in dict.fromkeys(settings.terms):
        forecast = forecast and forecast.shifted(terms[name])
    sites = read_sites(intake.source, intake.table.catalysts.set_axis(intake.rows)).reset_index(drop=True)
    choices = Choices(
        wishes.descriptors, wishes.conditions, settings.ph, terms, settings.terms, sites, service_of(study)
    )
    choices = replace(choices, **settings.model_dump(include={"activity_over", "overpotential_limit"}))
    return Prepared(reviewed, choices, intake.conversion.kind, intake.rows, forecast)


def read_intake(study: Study, setting: str, wishes: Wishes) -> Intake:
    """Read the table that a setting names. Only the `input` must cover the reaction by itself."""
    settings, reaction = study.settings, study.reaction
    written = read_energies(
        study.files[setting], settings.energies, [*wishes.wanted, *BLOCKERS], settings.sheet
    )
    _refuse_converting_twice(study, written)
    keep, conditions = select(written.catalysts, wishes.conditions)
    corrections = choose_corrections(study, written, independent([*stated_references(study), *STANDARD]))
    written = written.where(keep)
    conversion = conversion_of(study, written.kind, _for_rows(corrections, written), written)
    findings = audit_molecules(settings.molecules or written.source, conversion)
    in_play = wishes.rivals if reaction else list(written.values.columns)
    table, more = audit_columns(written, conversion, wishes.needed, in_play, settings.uncertainty)
    if setting == "input":
        others = written.catalysts.select_dtypes("number").columns
        unread = f" Not read as {written.kind} energies: {listing(others)}." if len(others) else ""
        holding = f"the table has energies only for {listing(table.species, 20)}.{unread} Add them"
        _require_a_route(reaction, written.source, table.species, wishes.estimates, holding)
    left = replace(wishes, conditions=conditions)
    return Intake(table, conversion, [*findings, *more], left, written.source, written.catalysts.index)


def _predict(study: OpenStudy, wishes: Wishes, workers: int | None, progress: Progress | None) -> Intake:
    from sabatier.workflows.prepare_predicted import Plan, with_predictions

    assert study.predictor
    source, plan = study.settings.input, Plan.of(study, study.predictor, wishes.needed)
    # Every shared catalyst counts towards an offset, so the filters wait until the tables are joined.
    given = (
        read_intake(study, "computed", replace(wishes, conditions=[])) if "computed" in study.files else None
    )
    computed = given.table if given else None
    estimates = wishes.estimates
    if "*OOH" in wishes.wanted:
        estimates = [*estimates, *plan.estimates(computed, estimates)]
    species = [*plan.species, *(computed.species if computed else ())]
    holding = (
        f"of its candidates the model predicts only {listing(plan.species, 20)}. Build or compute the rest"
    )
    _require_a_route(study.reaction, source, species, estimates, holding)

    table, forecast, findings = with_predictions(study, plan, computed, wishes.needed, workers, progress)
    keep, conditions = select(table.catalysts, wishes.conditions)
    return Intake(
        table.where(keep),
        given.conversion if given else plan.conversion,
        [*(given.findings if given else ()), *findings],
        replace(wishes, estimates=estimates, conditions=conditions),
        source,
        table.catalysts.index[keep],
        forecast,
    )


def _refuse_converting_twice(study: Study, table: Tabulated) -> None:
    """A `free-energies.csv` of ours says what was done to its numbers."""
    if "origin" not in table.extras or not {"reference", "corrections"} <= set(table.catalysts):
        return
    if table.kind != "free" or study.settings.references:
        raise InputError(
            f"{table.source} holds free energies that sabatier has converted already. "
            "Use --energies free, without --references."
        )
    parts = {
        part for text in table.catalysts["corrections"].dropna().unique() for part in str(text).split(" + ")
    }
    included = parts & built_in_terms().keys()
    if again := included.intersection(study.settings.terms):
        raise InputError(
            f"{table.source} includes {listing(sorted(again))} already. Leave it out of --terms."
        )
    check_terms([*included, *study.settings.terms])


def service_of(study: Study) -> Service:
    shared = study.settings.model_dump(include={"potential", "concentration", "hull_limit", "cohesive"})
    temperature, lifetime = study.settings.sintering_temperature, parse_duration(study.settings.lifetime)
    return Service(temperature, lifetime, ph=study.settings.ph or 0.0, **shared)


def _for_rows(corrections: Corrections | None, table: Tabulated) -> Corrections | None:
    """Cut the corrections of each catalyst down to the rows that were kept."""
    if corrections is None:
        return None
    rows = table.values.index
    own = {
        s: value.loc[rows] if isinstance(value, pd.Series) else value
        for s, value in corrections.adsorbates.items()
    }
    return replace(corrections, adsorbates=own)


def _require_a_route(
    reaction: Reaction | None, source: str, species: list[str], estimates: Sequence[Estimate], holding: str
) -> None:
    known = [*species, *(estimate.relation.species for estimate in estimates)]
    if reaction and (lacking := reaction.lacking(known)):
        example = (
            "*OOH = *OH + 3.2" if lacking[0] == "*OOH" else f"{lacking[0]} = slope {species[0]} + intercept"
        )
        raise InputError(
            f"{source}: {reaction.name} needs {listing(lacking)}, and {holding}, or state a relation: "
            f'--estimate "{example}".'
        )


def _terms(conversion: Conversion, species: Sequence[str], applied: Sequence[str]) -> dict[str, Term]:
    """Return the terms that are on, and those that could be switched on beside them."""
    has_gas_term = any(name.startswith("gas-") for name in applied)
    names = [
        name for name in built_in_terms() if name in applied or not (has_gas_term and name.startswith("gas-"))
    ]
    return {name: conversion.term(name, species) for name in names}


def _with_terms(reviewed: Review, terms: dict[str, Term], applied: Sequence[str]) -> Review:
    table = reviewed.table
    for name in dict.fromkeys(applied):
        corrections, statements = (
            f"{table.basis.corrections} + {name}",
            (*table.basis.statements, terms[name].source),
        )
        table = replace(
            table.shifted(terms[name]),
            basis=replace(table.basis, corrections=corrections, statements=statements),
        )
    return replace(reviewed, table=table)
