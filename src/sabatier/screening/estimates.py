"""Fill in missing energies: from relations that the user states, and from scaling fits."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

import pandas as pd

from sabatier.chemistry.species import adsorbate_name
from sabatier.chemistry.table import EnergyTable, Origin
from sabatier.core.errors import InputError, listing
from sabatier.screening.plausibility import impossible_columns
from sabatier.screening.scaling import NoFitError, Relation, fit, sample_rows

# The scatter, in eV, of a stated relation that gives none: that of *OOH against *OH.
STATED_SCATTER = 0.2
_BEST_SINGLES = 4
_ROWS_FOR_TWO = 8

_NUMBER = r"(?:\d+\.?\d*|\.\d+)"
_TERM = re.compile(rf"\s*([+-]?)\s*({_NUMBER})?\s*(?:[×·]|\*(?=\s*\*|\s))?\s*(\*?[A-Za-z][\w*]*)?\s*")
_EQUATION = re.compile(rf"([^=]+)=(.+?)(?:(?:±|\+/?-)\s*({_NUMBER}))?\s*(?:eV)?\s*")
_FREE_ENERGY_OF = re.compile(r"[dΔ∆]G_?(?:\(([\w*]+)\))?")


@dataclass(frozen=True)
class Estimate:
    """A relation among free energies that the user states, and its scatter in eV."""

    relation: Relation
    scatter: float


def parse_estimate(text: str) -> Estimate:
    """Read a line such as `*OOH = *OH + 3.2`, `*OOH - *OH = 3.2` or `*OH = 0.894 *OCH3 + 0.119 +- 0.24`.

    The first species is the one that is estimated.
    """
    match = _EQUATION.fullmatch(_FREE_ENERGY_OF.sub(r"\1", text.replace("−", "-")))
    left, right = (_linear(match[1]), _linear(match[2])) if match else ({}, {})
    species = next(iter(left), "")
    if not (match and right and species and left[species]) or species in right:
        raise InputError(f'--estimate {text!r} is not a linear relation. Write one like "*OOH = *OH + 3.2".')
    factor = left.pop(species)
    slopes = {name: (right.get(name, 0) - left.get(name, 0)) / factor for name in right | left}
    intercept = slopes.pop("", 0.0)
    return Estimate(Relation(species, slopes, intercept), float(match[3] or STATED_SCATTER))


def _linear(side: str) -> dict[str, float]:
    """Return each species' coefficient, with the constant under "", or nothing if `side` is no sum."""
    terms = [term for term in _TERM.finditer(side) if term[0]]
    is_whole = "".join(term[0] for term in terms) == side
    if not (is_whole and all(term[2] or term[3] for term in terms) and all(term[1] for term in terms[1:])):
        return {}
    coefficients: dict[str, float] = {}
    for sign, number, name in (term.groups() for term in terms):
        key = adsorbate_name(name) if name else ""
        coefficients[key] = coefficients.get(key, 0.0) + float(sign + (number or "1"))
    return coefficients


def apply_estimates(table: EnergyTable, estimates: Sequence[Estimate], uncertainty: float) -> EnergyTable:
    """Fill the cells that stated relations reach, in order. A number in the table always wins."""
    for estimate in estimates:
        relation = estimate.relation
        if lacking := [name for name in relation.slopes if name not in table.species]:
            raise InputError(
                f'--estimate "{relation}": the table has no {listing(lacking)}. Use {listing(table.species)}.'
            )
        _refuse_impossible(relation, table.energies)
        table = _fill(table, relation, table.energies, estimate.scatter, uncertainty)
    return table


def fill_by_scaling(
    table: EnergyTable, sound: pd.DataFrame, species: Collection[str], uncertainty: float
) -> tuple[EnergyTable, list[Relation]]:
    """Fill each empty cell from the best relation that its row has the numbers for.

    `sound` holds the energies that may be fitted and used. Return the relations that filled a cell.
    """
    used = []
    for name in species:
        if not table.energies[name].isna().any():
            continue
        for descriptors in _best_descriptors(sound, name):
            if (table.energies[name].isna() & sound[descriptors].notna().all(axis=1)).any():
                used.append(fit(sound, name, descriptors))
                table = _fill(table, used[-1], sound, used[-1].loo_rmse, uncertainty)
    return table, used


def _refuse_impossible(relation: Relation, energies: pd.DataFrame) -> None:
    estimated = energies.assign(**{relation.species: relation.predict(energies)})
    if fault := impossible_columns(estimated).get(relation.species):
        raise InputError(
            f'--estimate "{relation}" gives impossible energies: {fault}. '
            "State it in free energies, in eV against H2, H2O, CO2 and N2."
        )


def _fill(
    table: EnergyTable, relation: Relation, source: pd.DataFrame, scatter: float, error: float
) -> EnergyTable:
    variance = pd.Series(error**2 + scatter**2, source.index)
    for name, slope in relation.slopes.items():
        # An estimate from a prediction inherits the model's error too.
        excess = (table.uncertainty[name] ** 2 - error**2).clip(lower=0)
        variance += slope**2 * excess.where(table.origin[name] == Origin.PREDICTED.value, 0)
    return table.filled(relation.species, relation.predict(source), variance**0.5)


def _best_descriptors(sound: pd.DataFrame, species: str) -> list[list[str]]:
    """List the sets of descriptors that `species` can be fitted to, best first."""
    sample = sample_rows(sound[sound[species].notna()])

    def ranked(candidates: Sequence[Sequence[str]]) -> list[Relation]:
        fits = []
        for descriptors in candidates:
            with suppress(NoFitError):
                fits.append(fit(sample, species, descriptors))
        # An error measured on a handful of points may be small by luck.
        return sorted(fits, key=lambda found: found.loo_rmse * (1 + 3 / len(found.residuals)))

    singles = ranked([[name] for name in sound.columns if name != species])
    names = [name for relation in singles for name in relation.slopes]
    pairs = combinations(names[:_BEST_SINGLES], 2) if len(sample) >= _ROWS_FOR_TWO else ()
    return [list(relation.slopes) for relation in ranked([*([name] for name in names), *pairs])]
