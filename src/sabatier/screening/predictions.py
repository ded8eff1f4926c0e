"""From a model's adsorption energies to a table of free energies."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, Protocol

import numpy as np
import pandas as pd

from sabatier.chemistry.conversion import Conversion
from sabatier.chemistry.corrections import DEFAULT, Corrections, built_in_corrections
from sabatier.chemistry.references import balance, measured_energies
from sabatier.chemistry.species import adsorbate_name
from sabatier.chemistry.table import EnergyTable, Origin
from sabatier.core.errors import InputError, listing


class Reference(Protocol):
    """What a model's energies are, and the molecules that they are measured against."""

    @property
    def energies(self) -> Literal["electronic", "free"] | None: ...

    @property
    def molecules(self) -> Sequence[str]: ...


def model_conversion(reference: Reference, corrections: Corrections | None = None) -> Conversion:
    """Say how a model's numbers become free energies. Electronic ones get the default corrections."""
    if reference.energies is None or not reference.molecules:
        raise InputError(
            "The model does not state what its energies are measured against, and that is never guessed. "
            'Train it with a reference, as in --reference "electronic CH4 H2O N2 H2".'
        )
    known = tuple(name for name in reference.molecules if name in measured_energies())
    if reference.energies == "free":
        return Conversion("free", references=known)
    return Conversion("electronic", corrections or built_in_corrections(DEFAULT), references=known)


def obstacle(species: str, reference: Reference, corrections: Corrections | None = None) -> str | None:
    """Say what keeps a model's energies of one adsorbate from becoming free energies."""
    conversion = model_conversion(reference, corrections)
    # Unlike a table's, a model's list of molecules must be whole: none is filled in.
    used = balance(species, reference.molecules)
    if used is None:
        return f"{species} cannot be made from the model's references, {listing(reference.molecules)}"
    if unknown := [name for name in used if name not in conversion.references]:
        return f"{species} is measured against {unknown[0]}, which has no known free energy"
    return f"{species} lacks {lack}" if (lack := conversion.lacks(species)) else None


def predicted_table(
    energies: pd.DataFrame,
    reference: Reference,
    errors: pd.DataFrame | float = 0.0,
    corrections: Corrections | None = None,
) -> EnergyTable:
    """Convert a model's energies, in eV, whose index names the catalysts and whose columns the adsorbates.

    `errors` are standard deviations in the same layout. The conversion adds one constant to each
    adsorbate, so a table of zeros gives those constants.
    """
    species = [adsorbate_name(name) for name in energies.columns]
    for name in species:
        if fault := obstacle(name, reference, corrections):
            raise InputError(f"The model's energies cannot be converted: {fault}.")
    conversion = model_conversion(reference, corrections)
    used = {molecule for name in species for molecule in balance(name, reference.molecules) or ()}
    in_use = replace(conversion, references=tuple(filter(used.__contains__, conversion.references)))

    def laid_out(values: pd.DataFrame | float) -> pd.DataFrame:
        return pd.DataFrame(np.broadcast_to(np.asarray(values), energies.shape), columns=species, copy=True)

    return EnergyTable(
        catalysts=pd.DataFrame({"catalyst": energies.index.astype(str)}),
        energies=conversion.free_energies(laid_out(energies).astype(float)),
        uncertainty=laid_out(errors).astype(float),
        origin=laid_out(Origin.PREDICTED.value).astype(np.int8),
        molecules=conversion.molecule_energies,
        basis=in_use.basis(species),
    )
