"""Review a table row by row: what to doubt, what to estimate, and the scaling that results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from sabatier.chemistry.table import OUT_OF_DOMAIN, EnergyTable
from sabatier.core.words import counted
from sabatier.screening.estimates import Estimate, apply_estimates, fill_by_scaling
from sabatier.screening.findings import Finding, about_rows, note
from sabatier.screening.plausibility import suspect_cells
from sabatier.screening.scaling import NoFitError, Relation, fit, sample_rows

# An energy this far from what every other adsorbate predicts, in eV and in standard deviations,
# is a failed run and not a discovery.
_WILD_ENERGY, _WILD_SIGMAS, _ROWS_FOR_SCATTER = 2.0, 6.0, 10
_PREDICTORS = 2
OUTSIDE = "is predicted outside the model's domain"


@dataclass(frozen=True)
class Review:
    """A table with its gaps filled, and what is known against each cell and row.

    `doubts` gives, for each cell, why it is implausible, or an empty string. `fitted` marks the
    cells filled by scaling. `copies` marks rows that repeat an earlier one in name and numbers, and
    `twins` those that share only the one or the other with another row.
    """

    table: EnergyTable
    doubts: pd.DataFrame
    fitted: pd.DataFrame
    copies: pd.Series
    twins: pd.Series
    findings: tuple[Finding, ...]

    @cached_property
    def doubted(self) -> pd.DataFrame:
        return self.doubts != ""

    @property
    def trusted(self) -> pd.DataFrame:
        """The energies, less those that are in doubt."""
        return self.table.energies.mask(self.doubted)

    def sound(self, needed: Sequence[str]) -> pd.DataFrame:
        """Return the energies that fits may use: none from a row that is in doubt where it is `needed`."""
        usable = ~(self.doubted[list(needed)].any(axis=1) | self.copies)
        return self.table.energies.mask(self.doubted | self.fitted).where(usable, axis=0)


def review(
    table: EnergyTable, wanted: Sequence[str], estimates: Sequence[Estimate], uncertainty: float
) -> Review:
    """Find the implausible cells, then fill the gaps in `wanted` adsorbates from the others."""
    doubts = suspect_cells(table.energies)
    for species, outside in (table.listed(OUT_OF_DOMAIN) & table.predicted).items():
        doubts.loc[outside, species] = f"{species} {OUTSIDE}"
    copies = table.energies.assign(catalyst=table.names).duplicated()
    for species, reasons in _wild_cells(table.energies.mask(doubts != "")[~copies]).items():
        doubts.loc[reasons.index, species] = reasons
    sound = table.energies.mask(doubts != "").where(~copies, axis=0)
    twins, findings = _twins(table, copies)

    stated = apply_estimates(table, estimates, uncertainty)
    gaps = [species for species in wanted if species in table.species]
    scaled, relations = fill_by_scaling(stated, sound, gaps, uncertainty)
    # What scaling filled in may be what a stated relation was waiting for.
    filled = apply_estimates(scaled, estimates, uncertainty)
    fitted = stated.energies.isna() & filled.energies.notna()

    doubts = doubts.reindex(columns=filled.species, fill_value="").astype(object)
    made = table.energies.reindex(columns=filled.species).isna() & filled.energies.notna()
    for relation in (estimate.relation for estimate in estimates):
        # An estimate is as doubtful as the energies that it is made from.
        for source in relation.slopes:
            inherited = made[relation.species] & (doubts[source] != "")
            doubts.loc[inherited, relation.species] = doubts.loc[inherited, source]
        count = (made & ~fitted)[relation.species].sum()
        findings.append(
            note(
                "estimate", f"{relation.species} is estimated for {counted(count, 'catalyst')} as {relation}."
            )
        )
    findings += _gap_findings(table.names, fitted, relations)
    return Review(filled, doubts, fitted, copies, twins, tuple(findings))


def _gap_findings(names: pd.Series, fitted: pd.DataFrame, relations: Sequence[Relation]) -> list[Finding]:
    findings = []
    for species in fitted.columns[fitted.any()]:
        lines = "; ".join(f"{r}, error {r.loo_rmse:.2f} eV" for r in relations if r.species == species)
        message = f"Empty cells of {species} are estimated by scaling" + (f" ({lines})" if lines else "")
        findings += about_rows("note", "estimate", message, names[fitted[species]])
    return findings


def robust_scatter(residuals: pd.Series) -> float:
    """Estimate a standard deviation from the median, which outliers do not inflate."""
    return 1.4826 * float((residuals - residuals.median()).abs().median())


def _wild_cells(energies: pd.DataFrame) -> Mapping[str, pd.Series]:
    """Find, in each row, the one cell that is wildly off its best-correlated neighbours."""
    correlations = sample_rows(energies).corr(method="spearman", min_periods=_ROWS_FOR_SCATTER).abs()
    misses = {}
    for species in energies.columns:
        residuals = []
        for other in correlations[species].drop(species).dropna().nlargest(_PREDICTORS).index:
            try:
                found = fit(energies, species, [other]).residuals
            except NoFitError:
                continue
            residuals.append(
                found.abs().where(found.abs() > max(_WILD_ENERGY, _WILD_SIGMAS * robust_scatter(found)))
            )
        if residuals:
            misses[species] = pd.concat(residuals, axis=1).min(axis=1, skipna=False).dropna()
    worst = pd.DataFrame(misses)
    blamed = worst.where(worst.eq(worst.max(axis=1), axis=0))
    return {
        species: blamed[species].dropna().map(f"{species} is {{:.1f}} eV off its scaling line".format)
        for species in blamed.columns
    }


def _twins(table: EnergyTable, copies: pd.Series) -> tuple[pd.Series, list[Finding]]:
    # A model may well give two catalysts the same numbers.
    names, energies = table.names[~copies], table.energies.mask(table.predicted)[~copies]
    same_name = names.duplicated(keep=False)
    # One or two numbers can agree by chance.
    same_numbers = energies.duplicated(keep=False) & (energies.count(axis=1) >= 3)
    findings = [
        *about_rows("warning", "duplicate", "Repeated rows count once", table.names[copies]),
        *about_rows("warning", "duplicate", "Rows with different energies share a name", names[same_name]),
        *about_rows(
            "warning", "duplicate", "Different catalysts have the same energies", names[same_numbers]
        ),
    ]
    return (same_name | same_numbers).reindex(copies.index, fill_value=False), findings
