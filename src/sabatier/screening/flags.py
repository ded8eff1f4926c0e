"""What a reader of the ranking must know about each catalyst."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sabatier.chemistry.table import LOWER_SITE, Origin
from sabatier.screening.findings import Finding, about_rows
from sabatier.screening.mechanism import Limits, Mask, Mechanism
from sabatier.screening.plausibility import PEROXIDE, PEROXIDE_USUAL
from sabatier.screening.review import Review, robust_scatter
from sabatier.screening.scaling import Relation
from sabatier.screening.selectivity import blocked_by

# A step this far uphill, in eV, runs about once a second at room temperature at best.
SLOW_CHEMICAL_STEP = 0.75
# A departure from scaling is marked beyond this many standard deviations and this many eV.
_OFF_SIGMAS, _OFF_ENERGY, _ROWS_FOR_SCATTER = 3.0, 0.3, 6

Texts = NDArray[np.object_]


def reasons_set_apart(review: Review, mechanism: Mechanism, limits: Limits) -> Texts:
    """Say why each catalyst cannot be ranked, with an empty string where it can."""
    reasons = np.full(len(limits.cost), "", dtype=object)
    # A site that never lets go can beat the equilibrium potential on paper.
    trapped = _beats_equilibrium(mechanism, limits) & (limits.chemical_energy > SLOW_CHEMICAL_STEP)
    on_route = mechanism.on_route(limits.route)
    for species, used in on_route.items():
        doubts = review.doubts[species].to_numpy()
        reasons = np.where((reasons == "") & used.to_numpy(), doubts, reasons)
    # Fits alone would rank a catalyst by the adsorbates of other reactions.
    guessed = ~(on_route & ~review.fitted[mechanism.species]).any(axis=1).to_numpy()
    reasons[guessed & (reasons == "")] = "every energy on its route is missing, and was filled by scaling"
    trapped &= reasons == ""
    reasons[trapped] = [
        f"the cycle stalls, since {mechanism.steps[step].equation} is {energy:.2f} eV uphill at any potential"
        for step, energy in zip(limits.chemical_step[trapped], limits.chemical_energy[trapped], strict=True)
    ]
    unknown = {s: review.table.energies[s].isna().to_numpy() & (limits.route < 0) for s in mechanism.species}
    reasons[limits.route < 0] = "no energy or estimate for " + joined(unknown, ", ")[limits.route < 0]
    reasons[review.copies.to_numpy()] = "duplicate of an earlier row"
    return reasons


def cautions(
    review: Review, mechanism: Mechanism, limits: Limits, relations: Mapping[str, Relation], ranked: Mask
) -> tuple[dict[str, Mask], list[Finding]]:
    """Mark the `ranked` catalysts that keep their rank but call for care."""
    table = review.table
    blocked: dict[str, Mask] = {}
    for species, mask in blocked_by(mechanism, review.trusted, limits).items():
        for origin in Origin:
            label = species if origin == Origin.COMPUTED else f"{species} ({origin.name.lower()})"
            blocked[label] = mask & (table.origin[species].to_numpy() == origin)
    off = _off_scaling(review, mechanism, relations)
    slow = limits.chemical_energy > SLOW_CHEMICAL_STEP
    marks = {
        **{f"blocked by {species}": mask for species, mask in blocked.items()},
        "slow chemical step": slow,
        "negative overpotential": _beats_equilibrium(mechanism, limits),
        "off scaling": off,
        "duplicate": review.twins.to_numpy(),
        "lower site predicted": table.listed(LOWER_SITE)[mechanism.species].any(axis=1).to_numpy(),
    }
    messages = {
        f"blocked by {s}": f"At the limiting potential {s} would fill the site before the reaction starts"
        for s in blocked
    } | {
        "slow chemical step": f"A step that no potential speeds up is over {SLOW_CHEMICAL_STEP} eV uphill",
        "negative overpotential": "An uphill chemical step makes the overpotential negative",
        "off scaling": "These depart from scaling, which may be a discovery or an error; they stay ranked",
        "lower site predicted": "The model expects a more stable site than any that was computed",
    }
    findings = [
        f
        for flag, text in messages.items()
        for f in about_rows("note", flag, text, table.names[marks[flag] & ranked])
    ]
    return marks, findings


def joined(marks: Mapping[str, Mask], separator: str) -> Texts:
    """Join, for each row, the labels whose mask is true there."""
    table = pd.DataFrame(marks)
    # Few rows differ, so each combination is spelled once.
    codes = table.groupby(list(marks), sort=False).ngroup().to_numpy()
    texts = [separator.join(table.columns[row]) for row in table.drop_duplicates().to_numpy()]
    return np.array(texts, dtype=object)[codes]


def _beats_equilibrium(mechanism: Mechanism, limits: Limits) -> Mask:
    return limits.cost < mechanism.sign * mechanism.equilibrium_potential - 1e-6


def _off_scaling(review: Review, mechanism: Mechanism, relations: Mapping[str, Relation]) -> Mask:
    sound = review.sound(mechanism.species)
    off = pd.Series(False, index=sound.index)
    for residuals in (relations[s].residuals for s in mechanism.species if s in relations):
        if len(residuals) >= _ROWS_FOR_SCATTER:
            limit = max(_OFF_ENERGY, _OFF_SIGMAS * robust_scatter(residuals))
            off[residuals.index[(residuals - residuals.median()).abs() > limit]] = True
    if PEROXIDE.species in mechanism.species and PEROXIDE.other in sound:
        gap = PEROXIDE.of(sound)
        off |= (gap < PEROXIDE_USUAL[0]) | (gap > PEROXIDE_USUAL[1])
    return off.to_numpy()
