"""Decide how a study's energies become free energies: against which references, with which molecules."""

import math

import pandas as pd

from sabatier.chemistry.conversion import Conversion, Kind
from sabatier.chemistry.corrections import Corrections
from sabatier.chemistry.references import independent, measured_energies
from sabatier.chemistry.species import species_name
from sabatier.chemistry.thermo import MOLECULES, gas_correction
from sabatier.core.errors import InputError, listing
from sabatier.io.study import Study
from sabatier.io.tables.by_species import read_molecules
from sabatier.io.tables.tabulated import Tabulated


def conversion_of(
    study: Study,
    kind: Kind,
    corrections: Corrections | None,
    table: Tabulated | None = None,
) -> Conversion:
    """Gather the references and molecules that a kind of energy needs."""
    references, extra = stated_references(study), study.reaction.references if study.reaction else ()
    source = table.source if table else study.settings.input
    if table and table.molecules is not None:
        if "molecules" in study.files:
            raise InputError(
                f"{source} is a CatMAP table, which lists its own molecules. Leave out --molecules."
            )
        gases = pd.Series({**dict.fromkeys(references, 0.0), **table.molecules}, dtype=float)
        if "H2" not in gases:
            raise InputError(
                f"{source} has no rows for its reference gases. Name them, as in --references CH4 H2O H2."
            )
        molecules = pd.DataFrame({"free_energy": math.nan if corrections else gases, "energy": gases})
        return Conversion(
            kind, corrections, _free_energies(molecules, corrections), extra=extra, shares_scale=True
        )
    if kind in ("binding", "total"):
        if references:
            raise InputError(
                f"--references is for free and electronic energies; {kind} ones take --molecules."
            )
        if "molecules" not in study.files:
            raise InputError(
                f"{source}: {kind} energies need those of the molecules, computed with the same method. "
                "Give --molecules FILE, a table of species and free_energy (or energy), or a folder of runs."
            )
    given = (
        _free_energies(read_molecules(study.files["molecules"]), corrections)
        if "molecules" in study.files
        else {}
    )
    return Conversion(kind, corrections, given, references, extra)


def stated_references(study: Study) -> tuple[str, ...]:
    names = tuple(
        species_name(name) for text in study.settings.references for name in text.replace(",", " ").split()
    )
    if unknown := [name for name in names if name not in measured_energies()]:
        raise InputError(
            f"--references: {unknown[0]} has no known free energy. Choose from {listing(MOLECULES, 20)}."
        )
    if independent(names) != names:
        raise InputError(
            f"--references: one of {listing(names)} can be made from the others. Give one an element."
        )
    return names


def _free_energies(molecules: pd.DataFrame, corrections: Corrections | None) -> dict[str, float]:
    """Take each molecule's free energy, or else add its gas terms to its electronic energy."""
    known = {*MOLECULES, *(corrections.gases if corrections else ())}
    terms = {
        name: (corrections.of_gas if corrections else gas_correction)(name)
        for name in molecules.index
        if name in known
    }
    energies = molecules["free_energy"].fillna(molecules["energy"] + pd.Series(terms, dtype=float))
    return {str(name): energy for name, energy in energies.dropna().items()}
