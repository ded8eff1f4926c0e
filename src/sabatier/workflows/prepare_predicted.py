"""The part of `prepare` that a model adds: predict, convert, and join with what was computed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from sabatier.chemistry.conversion import Conversion
from sabatier.chemistry.corrections import Corrections, Term, correction_sets
from sabatier.chemistry.references import STANDARD, independent
from sabatier.chemistry.table import EnergyTable
from sabatier.collection.method import Method
from sabatier.core.errors import InputError, listing
from sabatier.core.parallel import Progress
from sabatier.io.study import Study
from sabatier.io.tables.tabulated import Tabulated
from sabatier.screening.estimates import Estimate, parse_estimate
from sabatier.screening.findings import Finding, note
from sabatier.screening.joining import Offset, join
from sabatier.screening.plausibility import impossible_columns
from sabatier.screening.predictions import model_conversion, obstacle
from sabatier.screening.sites import most_stable, table_of_sites
from sabatier.screening.spellings import spelled_as
from sabatier.workflows.corrections import choose_corrections
from sabatier.workflows.model_remarks import description, on_new_pairs, on_solvent
from sabatier.workflows.predictor import COMPUTED_SITES, Predictor

# Man et al., ChemCatChem 3, 1159 (2011). It stands in until enough are computed for a fit of one's own.
PEROXIDE_RELATION, _ROWS_FOR_A_FIT = "*OOH = *OH + 3.2 +- 0.2", 8
# Two methods are the same only if they agree on all of these, and on whatever else both state.
_DEFINING = ("code", "functional", "cut-off")


@dataclass(frozen=True)
class Forecast:
    """What a model added to a study.

    `sites` has a row for each predicted site. Its `prediction`, `low` and `high` are the model's own
    numbers, `free_energy` is on the scale of the ranking, and `chosen` marks the most stable sites.
    """

    predictor: Predictor
    sites: pd.DataFrame
    offsets: dict[str, Offset]

    def shifted(self, term: Term) -> "Forecast":
        shifts = self.sites["adsorbate"].map(term.shifts).fillna(0.0)
        return replace(self, sites=self.sites.assign(free_energy=self.sites["free_energy"] + shifts))

    @property
    def summary(self) -> dict[str, Any]:
        return {
            "name": self.predictor.name,
            "kind": self.predictor.model.name,
            "reference": self.predictor.reference.text,
            "method": dict(self.predictor.model.method),
            "sites": len(self.sites),
            "sites_out_of_domain": int((~self.sites["in_domain"]).sum()),
            "offsets": {species: vars(offset) for species, offset in self.offsets.items()},
        }


@dataclass(frozen=True)
class Plan:
    """What is to be predicted, settled before the long part so that a refusal comes at once."""

    predictor: Predictor
    species: list[str]
    corrections: Corrections | None
    findings: list[Finding]

    @classmethod
    def of(cls, study: Study, predictor: Predictor, needed: Sequence[str]) -> "Plan":
        corrections = _corrections(study, predictor)
        known = [s for s in predictor.species if s in predictor.learned]
        faults = {s: fault for s in known if (fault := obstacle(s, predictor.reference, corrections))}
        if fatal := [fault for species, fault in faults.items() if species in needed]:
            raise InputError(f"The energies of the model {predictor.name} cannot be converted: {fatal[0]}.")
        if not (species := [s for s in known if s not in faults]):
            raise InputError(
                f"{predictor.folder} holds {listing(predictor.species)}, but the model {predictor.name} can "
                f"give only {listing(predictor.learned, 20)}. Build those, or use another model."
            )
        findings = [note("reference", f"{s} was left out: {fault}.") for s, fault in faults.items()]
        if unseen := [s for s in predictor.species if s not in known]:
            findings.append(note("model", f"The model never saw {listing(unseen)}, so it predicts none."))
        if predictor.model.relaxed is None:
            message = "The model does not say that it learned from unrelaxed structures, as these are."
            findings.append(Finding("warning", "geometry", message))
        findings += on_solvent(study, predictor, needed) + on_new_pairs(predictor, needed)
        return cls(predictor, species, corrections, findings)

    @property
    def conversion(self) -> Conversion:
        return model_conversion(self.predictor.reference, self.corrections)

    def estimates(self, computed: EnergyTable | None, stated: Sequence[Estimate]) -> list[Estimate]:
        """Return the relation for `*OOH`, if nothing else can give it."""
        counts = computed.energies.count() if computed else pd.Series(dtype=int)
        given = {*self.species, *(estimate.relation.species for estimate in stated)}
        lacks = "*OOH" not in given and counts.get("*OOH", 0) < _ROWS_FOR_A_FIT
        return [parse_estimate(PEROXIDE_RELATION)] if lacks and "*OH" in {*given, *counts.index} else []


def with_predictions(
    study: Study,
    plan: Plan,
    computed: EnergyTable | None,
    needed: Sequence[str],
    workers: int | None = None,
    progress: Progress | None = None,
) -> tuple[EnergyTable, Forecast, list[Finding]]:
    """Predict every site, and fill with the most stable ones whatever `computed` lacks."""
    predictor = plan.predictor
    sites = predictor.predict(plan.species, workers, progress)
    if computed and COMPUTED_SITES in computed.catalysts:
        sites["computed"] = sites["id"].isin(computed.catalysts[COMPUTED_SITES].str.split().explode())
        computed = replace(computed, catalysts=computed.catalysts.drop(columns=COMPUTED_SITES))
    table = table_of_sites(sites, predictor.reference, plan.corrections)
    _refuse_impossible(table, predictor, needed)
    catalysts = predictor.catalysts.merge(
        table.catalysts, on="catalyst", how="right", suffixes=("_input", "")
    )
    table, offsets = replace(table, catalysts=catalysts), {}
    findings: list[Finding] = []
    sites = _with_free_energies(sites, table)
    if computed:
        same = is_same_method(predictor.model.method, study.settings.method)
        computed, findings = spelled_as(computed, table.names)
        joined = join(computed, table, same_method=same, needed=needed)
        table, offsets, findings = joined.table, joined.offsets, findings + joined.findings
    # A prediction has the error of the DFT that it imitates, on top of its own.
    errors = table.uncertainty.mask(
        table.predicted, (table.uncertainty**2 + study.settings.uncertainty**2) ** 0.5
    )
    forecast = Forecast(predictor, sites, offsets).shifted(Term("", {s: o.value for s, o in offsets.items()}))
    described = note("model", description(predictor, sites))
    return replace(table, uncertainty=errors), forecast, [described, *plan.findings, *findings]


def is_same_method(one: Method, other: Method) -> bool:
    """Say whether two DFT methods are known to be the same."""
    names = {*_DEFINING, *(one.keys() & other.keys())}
    return "code" in one and all(one.get(n, "").lower() == other.get(n, "").lower() for n in names)


def _corrections(study: Study, predictor: Predictor) -> Corrections | None:
    """Return the model's corrections. Beside computed energies it shares only a built-in set."""
    kind = model_conversion(predictor.reference).kind
    if "computed" in study.files:
        name = study.settings.corrections if kind == "electronic" else None
        update = {"corrections": name if name in (*correction_sets(), "none") else None, "zpe": None}
        study = Study(study.settings.model_copy(update={**update, "minus_ts": None}), {})
    zeros = pd.DataFrame(0.0, predictor.catalysts.index, predictor.species)
    table = Tabulated(f"The model {predictor.name}", kind, predictor.catalysts[["catalyst"]], zeros, {})
    references = independent([*model_conversion(predictor.reference).references, *STANDARD])
    return choose_corrections(study, table, references)


def _with_free_energies(sites: pd.DataFrame, table: EnergyTable) -> pd.DataFrame:
    """The conversion that moved a catalyst's most stable site moves its other sites alike."""
    chosen, cell = most_stable(sites), ["group", "adsorbate"]
    cells = pd.DataFrame({"free_energy": table.energies.set_index(table.names).stack()})
    best = sites["prediction"].where(chosen).groupby([sites[name] for name in cell]).transform("max")
    free = sites.join(cells, on=cell)["free_energy"] + sites["prediction"] - best
    return sites.assign(free_energy=free, chosen=chosen)


def _refuse_impossible(table: EnergyTable, predictor: Predictor, needed: Sequence[str]) -> None:
    if faults := [fault for s, fault in impossible_columns(table.energies).items() if s in needed]:
        raise InputError(
            f"The model {predictor.name} gives impossible free energies: {faults[0]}. Check that its "
            f"reference is right: {predictor.reference.text}."
        )
