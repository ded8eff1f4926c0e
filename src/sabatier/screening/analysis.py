"""The whole screening of one table for one reaction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sabatier.chemistry.corrections import Term
from sabatier.chemistry.reaction import Reaction
from sabatier.chemistry.references import measured_energies
from sabatier.chemistry.table import Origin
from sabatier.core.errors import InputError, listing, suggest
from sabatier.screening import oxygen, ranking
from sabatier.screening.descriptors import choose_descriptors
from sabatier.screening.filters import Condition
from sabatier.screening.findings import Finding, about_rows, note
from sabatier.screening.flags import SLOW_CHEMICAL_STEP, Texts, cautions, reasons_set_apart
from sabatier.screening.mechanism import Mechanism
from sabatier.screening.review import OUTSIDE, Review
from sabatier.screening.scaling import Relation, fit_all
from sabatier.screening.sensitivity import Sensitivity, sensitivities
from sabatier.screening.site_descriptors import chosen_axes, usual_axes
from sabatier.screening.stability.assessment import Service, Stability, assess
from sabatier.screening.volcano import Volcano

# A computed equilibrium potential further than this from the measured one, in V, is flagged.
_EQUILIBRIUM_ERROR = 0.1
_STABILITY_COLUMNS = [
    "stable",
    "stability_margin",
    "resting_state",
    "formation_energy",
    "dissolution_potential",
    "log10_lifetime_s",
]


@dataclass(frozen=True)
class Choices:
    """What the user chose. `terms` are all that could be applied, and the table includes `applied`.

    `sites` holds the table's columns that bear on stability.
    """

    descriptors: Sequence[str]
    conditions: Sequence[Condition]
    ph: float | None
    terms: Mapping[str, Term]
    applied: Sequence[str]
    sites: pd.DataFrame
    service: Service
    activity_over: Sequence[str] = ()
    overpotential_limit: float | None = None


@dataclass(frozen=True, repr=False)
class Analysis:
    """Everything that a screening finds.

    `ranking` is best first, and `rows` gives each of its catalysts' position in `review.table`.
    `rivals` are the competing reactions that the data cover. `volcano` is None if fits are lacking.
    `activity_over` names two columns of the input, or none. `overpotential_limit` is that of `promising`.
    """

    review: Review
    mechanism: Mechanism
    rivals: list[Mechanism]
    ranking: pd.DataFrame
    rows: pd.Index
    descriptors: list[str]
    scaling: Mapping[str, Relation]
    volcano: Volcano | None
    sensitivity: list[Sensitivity]
    stability: Stability
    findings: list[Finding]
    ph: float | None
    activity_over: Sequence[str] = ()
    overpotential_limit: float | None = None

    def place_of(self, catalyst: str) -> int:
        """Return the row of the ranking that holds a catalyst, which must have a route."""
        matches = self.ranking.index[(self.ranking["catalyst"] == catalyst) & (self.ranking["route"] != "")]
        if matches.empty:
            raise InputError(
                f"No catalyst {catalyst!r} has a route. {suggest(catalyst, self.ranking['catalyst'])}"
            )
        return int(matches[0])

    def levels(self, catalyst: str, potential: float = 0.0) -> pd.DataFrame:
        """Return the states along one catalyst's route, with their free energies at a potential."""
        place = self.place_of(catalyst)
        route = list(self.mechanism.reaction.routes).index(self.ranking["route"][place])
        energies = self.review.table.energies.loc[[self.rows[place]]]
        levels = self.mechanism.levels(energies, route, potential)[0]
        return pd.DataFrame({"state": self.mechanism.states(route), "free_energy": levels})


def analyse(review: Review, reaction: Reaction, choices: Choices) -> Analysis:
    """Rank a reviewed table for a reaction, at least one of whose routes it covers."""
    table = review.table
    mechanism = Mechanism.of(reaction.covered_by(table.species), table.molecules, choices.ph)
    limits = mechanism.limits(table.energies, review.fitted)
    rivals, rival_findings = _rivals(reaction, review, choices.ph)

    sound = review.sound(mechanism.species)
    descriptors = _descriptors(review, sound, mechanism, choices.descriptors)
    relations, declined = fit_all(sound, descriptors)
    volcano = _volcano(review, sound, mechanism, descriptors, relations, choices.ph)

    set_apart = reasons_set_apart(review, mechanism, limits)
    marks, caution_findings = cautions(review, mechanism, limits, relations, set_apart == "")
    stability = assess(choices.sites, review.trusted, limits.potential, choices.service)
    failures = {flag: stability.marks[flag] for flag in stability.tests}
    results = [
        ranking.activity(mechanism, limits, choices.ph),
        ranking.competition(review, mechanism, limits, rivals),
        ranking.flags(set_apart, marks | failures),
        stability.table.filter(_STABILITY_COLUMNS),
        ranking.directions(table.energies, mechanism, limits, volcano),
        oxygen.distance_from_ideal(mechanism, table.energies),
    ]
    axes = chosen_axes(table.catalysts, choices.activity_over) if choices.activity_over else []
    limit = choices.overpotential_limit
    if oxygen.evolves_oxygen(mechanism):
        axes, limit = axes or usual_axes(table.catalysts), limit or oxygen.OVERPOTENTIAL_LIMIT
    results.append(oxygen.promising(results[0]["overpotential"], stability.table, set_apart == "", limit))
    ranked = ranking.rank(
        pd.concat(results, axis=1), review, mechanism, limits, set_apart == "", choices.conditions
    )
    findings = [
        *_set_apart_findings(review, set_apart),
        *_equilibrium_findings(mechanism, choices.ph),
        *review.findings,
        *rival_findings,
        *caution_findings,
        *stability.findings(table.names),
        *_scaling_findings(descriptors, declined),
        *volcano_findings(volcano),
    ]
    return Analysis(
        review=review,
        mechanism=mechanism,
        rivals=rivals,
        ranking=ranked.reset_index(drop=True),
        rows=ranked.index,
        descriptors=descriptors,
        scaling=relations,
        volcano=volcano,
        sensitivity=sensitivities(review, mechanism, ranked, choices.terms, choices.applied, choices.ph),
        stability=stability,
        findings=findings,
        ph=choices.ph,
        activity_over=axes,
        overpotential_limit=limit,
    )


def volcano_findings(volcano: Volcano | None) -> list[Finding]:
    if volcano is None:
        return [note("volcano", "There is no volcano, because no route has a relation for every adsorbate.")]
    if volcano.apex is None:
        return [note("volcano", "The volcano has no apex: its limiting potential improves without end.")]
    findings = []
    if volcano.apex.outside_data:
        findings.append(
            Finding("warning", "volcano", "The apex lies outside the data, so it is an extrapolation.")
        )
    if volcano.apex.ridge:
        findings.append(
            note("volcano", "The top of the volcano is a ridge; the apex given is one point on it.")
        )
    top = volcano.limits_at(volcano.apex)
    if top.chemical_energy[0] > SLOW_CHEMICAL_STEP:
        message = (
            f"At the apex {volcano.mechanism.steps[top.chemical_step[0]].equation} is "
            f"{top.chemical_energy[0]:.2f} eV uphill at any potential, so a site tuned to it would be slow."
        )
        findings.append(Finding("warning", "volcano", message))
    return findings


def _set_apart_findings(review: Review, reasons: Texts) -> list[Finding]:
    names, apart = review.table.names, (reasons != "") & ~review.copies.to_numpy()
    outside = np.array([reason.endswith(OUTSIDE) for reason in reasons[apart]], dtype=bool)
    faulty = "Rows that are implausible, incomplete or stalled have no rank"
    unsure = "Rows that rest on a prediction outside the model's domain have no rank until they are computed"
    return [
        *about_rows("warning", "set apart", faulty, names[apart][~outside]),
        *about_rows("warning", "out of domain", unsure, names[apart][outside]),
    ]


def _scaling_findings(descriptors: list[str], declined: Mapping[str, str]) -> list[Finding]:
    return [
        note("scaling", f"{name} is not fitted to {listing(descriptors)}: {why}.")
        for name, why in declined.items()
    ]


def _rivals(reaction: Reaction, review: Review, ph: float | None) -> tuple[list[Mechanism], list[Finding]]:
    rivals, findings, species = [], [], review.table.species
    for rival in reaction.rivals:
        if lacking := rival.lacking(species):
            findings.append(note("selectivity", f"Selectivity over {rival.title} needs {listing(lacking)}."))
        else:
            rivals.append(Mechanism.of(rival.covered_by(species), review.table.molecules, ph))
    return rivals, findings


def _descriptors(
    review: Review, sound: pd.DataFrame, mechanism: Mechanism, given: Sequence[str]
) -> list[str]:
    if not given:
        own = (review.table.origin != Origin.ESTIMATED.value) & review.table.energies.notna()
        candidates = [species for species in mechanism.species if own[species].any()]
        return choose_descriptors(sound, mechanism, candidates or mechanism.species)
    if len(given) > 2 or len(set(given)) < len(given) or not set(given) <= set(sound.columns):
        raise InputError(
            f"--descriptors {' '.join(given)}: give one or two of {listing(sound.columns, most=30)}."
        )
    return list(given)


def _volcano(
    review: Review,
    sound: pd.DataFrame,
    mechanism: Mechanism,
    descriptors: list[str],
    relations: Mapping[str, Relation],
    ph: float | None,
) -> Volcano | None:
    covered = mechanism.reaction.covered_by([*descriptors, *relations])
    points = sound[descriptors].dropna()
    if not covered.routes or points.empty:
        return None
    return Volcano(Mechanism.of(covered, review.table.molecules, ph), descriptors, relations, points)


def _equilibrium_findings(mechanism: Mechanism, ph: float | None) -> list[Finding]:
    net = mechanism.reaction.net.amounts
    if any(name not in measured_energies() and name not in ("H+", "OH-", "e-") for name in net):
        return []
    whole = replace(mechanism.reaction, routes={"net": (mechanism.reaction.net,)}, molecules={})
    computed = mechanism.equilibrium_potential
    measured = Mechanism.of(whole, measured_energies(), ph).equilibrium_potential
    if abs(computed - measured) <= _EQUILIBRIUM_ERROR:
        return []
    message = (
        f"The computed equilibrium potential is {computed:.3f} V, and the measured one {measured:.3f} V. "
        "The functional's error in the molecules is the usual cause; see --terms."
    )
    return [Finding("warning", "equilibrium potential", message)]
