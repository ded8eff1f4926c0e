"""Decide which corrections a table gets, so that they are applied exactly once."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from sabatier.chemistry.corrections import (
    DEFAULT,
    NONE,
    Corrections,
    built_in_corrections,
    gas_share,
    no_corrections,
)
from sabatier.chemistry.references import balance
from sabatier.chemistry.species import is_adsorbate
from sabatier.core.errors import InputError, listing
from sabatier.core.words import counted
from sabatier.io.study import Study
from sabatier.io.tables.corrections import CorrectionTable, read_corrections, read_zpe_and_entropy
from sabatier.io.tables.tabulated import Tabulated

FREQUENCIES = "frequencies"
# Below this, in eV, an adsorbate's own correction and its lumped shift cannot be told apart.
_DISTINCT = 0.15


def choose_corrections(study: Study, table: Tabulated, references: Sequence[str]) -> Corrections | None:
    """Return the corrections to add, or None if the numbers are free energies already."""
    settings, files, species = study.settings, study.files, list(filter(is_adsorbate, table.values.columns))
    if (settings.zpe is None) != (settings.minus_ts is None) or (settings.zpe and settings.corrections):
        raise InputError(
            "Give either --corrections, or both --zpe and --minus-ts, so that each term counts once."
        )
    if table.kind in ("free", "binding") or table.already_free:
        if settings.zpe or settings.corrections not in (None, NONE):
            raise InputError(
                f"{table.source} holds free energies, so corrections would count twice. "
                "Leave them out, or use --energies electronic if the numbers do not include them."
            )
        return None
    if settings.zpe:
        return _from_file(read_zpe_and_entropy(files["zpe"], files["minus_ts"], species), table, references)
    if "corrections" in files:
        return _from_file(read_corrections(files["corrections"], species), table, references)
    if settings.corrections == NONE:
        return no_corrections(species)
    if settings.corrections == FREQUENCIES or (settings.corrections is None and "correction" in table.extras):
        return _from_table(table, references, settings.corrections == FREQUENCIES)
    if settings.corrections is None:
        _refuse_unread_terms(table)
    return built_in_corrections(settings.corrections or DEFAULT)


def _refuse_unread_terms(table: Tabulated) -> None:
    """Stop before the default set takes the place of numbers that the user has computed."""
    if unread := [title for title in table.catalysts.columns if re.search(r"zpe|zero.point", title, re.I)]:
        raise InputError(
            f"{table.source}: zero-point energies in the table ({listing(unread)}) are not read. Give them "
            f"with --corrections FILE, or say --corrections {DEFAULT} to use the built-in set instead."
        )


def _from_file(given: CorrectionTable, table: Tabulated, references: Sequence[str]) -> Corrections:
    name = " and ".join(Path(part).name for part in given.name.split(" and "))
    used = {m for s in table.values.columns if is_adsorbate(s) for m in balance(s, references) or ()}
    gases: dict[str, float] = {}
    own: dict[str, float | pd.Series]
    if isinstance(given.values, pd.Series):
        own = {str(s): value for s, value in given.values.items() if is_adsorbate(str(s))}
        gases = {str(s): value for s, value in given.values.items() if not is_adsorbate(str(s))}
        source = f"Corrections for each species come from {name}."
    else:
        if not table.catalysts["catalyst"].isin(given.values.index).any():
            raise InputError(f"{given.name} has none of the catalysts of {table.source}. Use the same names.")
        aligned = given.values.reindex(table.catalysts["catalyst"]).set_axis(table.values.index)
        own, source = _by_catalyst(aligned, given.values.mean(), table, name)
    # A row for a product or for O2 says nothing of what the adsorbates are measured against.
    if table.kind == "electronic" and not given.itemised and gases.keys().isdisjoint(used):
        own = _from_lumped(own, references, given.name)
        source += " They were added as they are, as the whole of ΔG − ΔE."
    return Corrections(name, source, own, gases)


def _from_table(table: Tabulated, references: Sequence[str], harmonic: bool) -> Corrections:
    """Use the table's own columns, and the default set for adsorbates that have none."""
    if harmonic and "harmonic" not in table.extras:
        raise InputError(
            f"{table.source} has no frequencies. --corrections {FREQUENCIES} needs a CatMAP table's."
        )
    given = table.extras["harmonic" if harmonic else "correction"]
    name = "the table's frequencies" if harmonic else "the table's correction columns"
    own, source = _by_catalyst(given, given.mean(), table, name)
    if table.kind == "electronic" and not harmonic:
        own = _from_lumped(own, references, table.source)
    default = built_in_corrections(DEFAULT)
    if rest := {
        s: default.adsorbates[s] for s in table.values.columns if s not in own and s in default.adsorbates
    }:
        name, source = (
            f"{name} and {DEFAULT}",
            f"{source} {listing(rest)} had none. {default.statement(list(rest))}",
        )
    return Corrections(name, source, rest | own)


def _by_catalyst(
    given: pd.DataFrame, means: pd.Series, table: Tabulated, name: str
) -> tuple[dict[str, float | pd.Series], str]:
    species = [s for s in means.dropna().index if s in table.values]
    gaps = int((given[species].isna() & table.values[species].notna()).sum().sum())
    source = f"Corrections for each adsorbate on each catalyst come from {name}."
    if gaps:
        source += f" For {counted(gaps, 'energy', 'energies')} without one, the adsorbate's mean was used."
    return {s: given[s].fillna(means[s]) for s in species}, source


def _from_lumped(
    shifts: dict[str, float | pd.Series], references: Sequence[str], source: str
) -> dict[str, float | pd.Series]:
    """Turn ΔG − ΔE into each adsorbate's own term, and refuse numbers that are that already."""
    usual = built_in_corrections(DEFAULT).adsorbates
    shares = {s: gas_share(s, references) for s in shifts}
    telling = [s for s in shifts if s in usual and abs(shares[s]) > _DISTINCT]
    excess = np.array([np.mean(shifts[s] - usual[s]) for s in telling])
    if 2 * np.abs(excess).sum() < np.abs(excess + np.array([shares[s] for s in telling])).sum():
        raise InputError(
            f"{source}: electronic energies need the whole of ΔG − ΔE, but the corrections of "
            f"{listing(telling)} look like the adsorbates' own ZPE − TS. Add a row for each of "
            f"{listing(references)}, or give the columns zpe and ts."
        )
    return {species: shift + shares[species] for species, shift in shifts.items()}
