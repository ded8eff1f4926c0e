"""Put computed and predicted energies into one table, on the scale of the computed ones."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sabatier.chemistry.table import LOWER_SITE, OUT_OF_DOMAIN, Basis, EnergyTable, Origin
from sabatier.core.errors import InputError, listing
from sabatier.core.words import counted
from sabatier.screening.findings import Finding, about_rows, note
from sabatier.screening.plausibility import suspect_cells

# With fewer shared catalysts than this, their scatter says next to nothing of an offset's error.
ENOUGH_SHARED = 3


@dataclass(frozen=True)
class Offset:
    """What a model's free energies of one adsorbate lack to match another DFT method, in eV.

    `error` is the standard error of `value`, which is the mean over `shared` catalysts. `scatter` is
    how far single catalysts differ beyond the offset and the model's own error.
    """

    value: float
    error: float
    shared: int
    scatter: float


@dataclass(frozen=True)
class Joined:
    table: EnergyTable
    offsets: dict[str, Offset]
    findings: list[Finding]


def join(
    computed: EnergyTable, predicted: EnergyTable, *, same_method: bool, needed: Collection[str] = ()
) -> Joined:
    """Match catalysts by name. A computed number wins, and is never changed.

    Unless both come from the `same_method`, the predictions are first moved by fitted offsets. The
    `predicted` uncertainties must be the model's own. Only `needed` adsorbates can stop the join.
    """
    strangers = computed.names[~computed.names.isin(predicted.names)]
    findings = about_rows("note", "input", "These have energies, but are no candidates", strangers)
    if same_method:
        findings.append(note("offset", "The model learned from the same DFT method, so it needs no offset."))
        return Joined(_merged(computed, predicted), {}, findings)
    offsets = fit_offsets(computed, predicted)
    unjoined = [s for s in predicted.species if s not in offsets]
    _refuse_unjoinable(computed, predicted, [s for s in unjoined if s in needed], bool(offsets))
    findings += _offset_findings(offsets, [s for s in unjoined if s in needed or s in computed.species])
    return Joined(_merged(computed, _moved(predicted, offsets)), offsets, findings)


def fit_offsets(computed: EnergyTable, predicted: EnergyTable) -> dict[str, Offset]:
    """Fit one offset for each adsorbate that some catalyst has both a sound energy and a prediction of."""
    sound = (computed.origin == Origin.COMPUTED.value) & (suspect_cells(computed.energies) == "")
    truth = computed.energies.where(sound).groupby(computed.names).first()
    gaps = truth.reindex(index=predicted.names, columns=predicted.species).reset_index(drop=True)
    gaps = (gaps - predicted.energies).mask(predicted.listed(OUT_OF_DOMAIN))
    # Where the predicted site was not computed, a gap is partly the difference between two sites.
    alike = gaps.mask(predicted.listed(LOWER_SITE))
    offsets = {}
    for species in gaps.columns[gaps.count() > 0]:
        gap = (alike if alike[species].count() else gaps)[species].dropna()
        own = float(np.square(predicted.uncertainty.loc[gap.index, species]).mean())
        # A few catalysts may agree by luck, so the model's own error is the least that is assumed.
        variance = max(own, float(np.var(gap, ddof=1)) if len(gap) > 1 else 0.0)
        error = (variance / len(gap)) ** 0.5
        offsets[species] = Offset(float(gap.mean()), error, len(gap), (variance - own) ** 0.5)
    return offsets


def _moved(predicted: EnergyTable, offsets: dict[str, Offset]) -> EnergyTable:
    shifts = {species: offset.value for species, offset in offsets.items()}
    errors = {species: np.hypot(offset.error, offset.scatter) for species, offset in offsets.items()}
    # An offset that could not be fitted may well be as large as those that could.
    unknown = np.sqrt(np.square([*shifts.values()] or [0.0]).mean())
    added = np.square([errors.get(species, unknown) for species in predicted.species])
    return replace(
        predicted,
        energies=predicted.energies + [shifts.get(species, 0.0) for species in predicted.species],
        uncertainty=(predicted.uncertainty**2 + added) ** 0.5,
    )


def _refuse_unjoinable(
    computed: EnergyTable, predicted: EnergyTable, unjoined: list[str], has_offsets: bool
) -> None:
    """Stop if one ranking would compare two methods with nothing to tie them together."""
    inside = predicted.energies.notna() & ~predicted.listed(OUT_OF_DOMAIN)
    if clashing := [s for s in unjoined if inside[s].any() and (s in computed.species or not has_offsets)]:
        example = predicted.names[inside[clashing[0]]]
        raise InputError(
            f"The computed energies are not known to share the model's DFT method, and no catalyst has both "
            f"a sound computed {listing(clashing)} and a prediction within the model's domain, so no offset "
            f"can join them. Compute {ENOUGH_SHARED} or more candidates, under their own names: "
            f"{listing(example, most=3)}."
        )


def _offset_findings(offsets: dict[str, Offset], unjoined: list[str]) -> list[Finding]:
    findings = []
    for species, offset in offsets.items():
        message = (
            f"Predictions of {species} are moved by {offset.value:+.3f} ± {offset.error:.3f} eV to the DFT "
            f"method of the computed energies, the mean over {counted(offset.shared, 'shared catalyst')}."
        )
        if offset.shared < ENOUGH_SHARED:
            advice = f"That is too few to tell an offset from the model's error; compute {ENOUGH_SHARED}."
            findings.append(Finding("warning", "offset", f"{message} {advice}"))
        else:
            findings.append(note("offset", message))
    if unjoined:
        message = (
            f"No catalyst gives an offset for {listing(unjoined)}. Those predictions stay on the model's DFT "
            f"method, with the size of the other offsets added to their error; compute {ENOUGH_SHARED}."
        )
        findings.append(Finding("warning", "offset", message))
    return findings


def _merged(computed: EnergyTable, predicted: EnergyTable) -> EnergyTable:
    rows = predicted.catalysts[["catalyst"]].reset_index(names="predicted")
    rows = rows.merge(computed.catalysts[["catalyst"]].reset_index(names="computed"), how="outer")
    rows = rows.sort_values(["predicted", "computed"], ignore_index=True)
    species = list(dict.fromkeys([*predicted.species, *computed.species]))

    def aligned(frame: pd.DataFrame, side: str) -> pd.DataFrame:
        return frame.reindex(rows[side]).reset_index(drop=True)

    ours, theirs = (
        [aligned(f, side).reindex(columns=species) for f in (table.energies, table.uncertainty, table.origin)]
        for table, side in ((computed, "computed"), (predicted, "predicted"))
    )
    # A table's own estimates and older predictions only fill what the model leaves empty.
    wins = ours[0].notna() & ((ours[2] == Origin.COMPUTED.value) | theirs[0].isna())
    energies, uncertainty, origin = (a.where(wins, b) for a, b in zip(ours, theirs, strict=True))

    known, given = aligned(predicted.catalysts, "predicted"), aligned(computed.catalysts, "computed")
    for name in (name for name in species if f"site_{name}" in known):
        known[f"site_{name}"] = known[f"site_{name}"].mask(wins[name])
    catalysts = known.join(given[given.columns.difference(known.columns, sort=False)])
    statements = tuple(dict.fromkeys([*computed.basis.statements, *predicted.basis.statements]))
    sets = " and ".join(dict.fromkeys([computed.basis.corrections, predicted.basis.corrections]))
    table = EnergyTable(
        catalysts.assign(catalyst=rows["catalyst"]),
        energies,
        uncertainty,
        origin.fillna(Origin.COMPUTED.value).astype(np.int8),
        computed.molecules,
        Basis(max(computed.basis.reference, predicted.basis.reference, key=len), sets, statements),
    )
    # What was computed is no longer out of domain.
    return table.listing(OUT_OF_DOMAIN, table.listed(OUT_OF_DOMAIN) & (origin != Origin.COMPUTED.value))
