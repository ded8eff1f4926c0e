"""From each of the four kinds of energy to adsorption free energies on the standard scale."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import pandas as pd

from sabatier.chemistry.corrections import MEASURED_GASES, Corrections, Term, built_in_terms
from sabatier.chemistry.references import (
    OXYGEN,
    STANDARD,
    Scale,
    formation_equation,
    independent,
    measured_energies,
    scale_of_molecules,
)
from sabatier.chemistry.species import BARE, composition, is_adsorbate
from sabatier.chemistry.table import Basis
from sabatier.core.errors import listing

Kind = Literal["free", "electronic", "binding", "total"]
KINDS: dict[Kind, str] = {
    "free": "adsorption free energies against H2, H2O, CO2 and N2",
    "electronic": "the same without zero-point energy and entropy",
    "binding": "free energies against the same species in isolation",
    "total": "raw DFT energies, with a column for the bare surface",
}


@dataclass(frozen=True)
class Conversion:
    """How one table's numbers become free energies: G = number + `corrections` + `offset`.

    `molecules` are the user's own free energies, on any one scale. `references` are the molecules
    that `free` and `electronic` numbers are stated against, and `extra` those that a reaction adds
    for other elements. `shares_scale` says that the numbers are on the molecules' scale, as in CatMAP.
    `fixes` shift molecules, to correct a functional's error in the gas phase.
    """

    kind: Kind
    corrections: Corrections | None = None
    molecules: Mapping[str, float] = field(default_factory=dict)
    references: tuple[str, ...] = ()
    extra: tuple[str, ...] = ()
    shares_scale: bool = False
    fixes: Mapping[str, float] = field(default_factory=dict)

    def free_energies(self, values: pd.DataFrame) -> pd.DataFrame:
        """Convert a column for each adsorbate; total energies also have `*`, the bare surface."""
        bare = values[BARE] if self.kind == "total" else 0.0
        own = self.corrections.adsorbates if self.corrections else {}
        adsorbates = filter(is_adsorbate, values.columns)
        return pd.DataFrame({s: values[s] - bare + own.get(s, 0.0) + self.offset(s) for s in adsorbates})

    def offset(self, adsorbate: str) -> float:
        """Return the part that comes from the references, or NaN where one is lacking."""
        isolated = self.molecules.get(adsorbate[1:], math.nan) if self.kind == "binding" else 0.0
        return isolated - self.scale.offset(adsorbate)

    def lacks(self, adsorbate: str) -> str | None:
        """Say what keeps an adsorbate from being converted, and the cure."""
        elements = {"H", *composition(adsorbate), *("O" if "C" in composition(adsorbate) else "")}
        if foreign := elements - {e for name in (*STANDARD, *self.extra) for e in composition(name)}:
            return f"a reference for {listing(sorted(foreign))}; name one in a reaction file"
        if not self.scale.covers(adsorbate):
            absent = [
                m for e, m in zip("HOCN", STANDARD, strict=True) if e in elements and m not in self.molecules
            ]
            place = "the table's gas rows" if self.shares_scale else "--molecules"
            return f"its reference; add {listing(absent or self.extra)} to {place}"
        if math.isnan(self.offset(adsorbate)):
            return f"its reference; add isolated {adsorbate[1:]} to --molecules"
        if self.corrections and adsorbate not in self.corrections.adsorbates:
            return f"a correction in {self.corrections.name}; give one with --corrections"
        return None

    @cached_property
    def molecule_scale(self) -> Scale:
        return scale_of_molecules(
            {m: g + self.fixes.get(m, 0) for m, g in self.molecules.items()}, self.extra
        )

    @cached_property
    def computed_molecules(self) -> dict[str, float]:
        """The user's molecules on the standard scale."""
        scale = self.molecule_scale
        return {
            name: energy + self.fixes.get(name, 0) - scale.offset(name)
            for name, energy in self.molecules.items()
            if scale.covers(name) and (name != "O2" or name in self.references)
        }

    @cached_property
    def molecule_energies(self) -> dict[str, float]:
        """Every molecule on the standard scale: computed if the user gave it, but O2 always measured."""
        given = {**dict.fromkeys(self.extra, 0.0), **self.computed_molecules}
        return {**measured_energies(), **given, "O2": OXYGEN}

    def _as_reference(self, name: str) -> float:
        """Energies that were measured against a computed O2 hold its error, which only it takes out."""
        return self.computed_molecules.get(name, self.molecule_energies[name])

    @cached_property
    def scale(self) -> Scale:
        """The scale of the table's numbers, once the adsorbates' own corrections are added."""
        if self.kind in ("binding", "total") or self.shares_scale:
            return self.molecule_scale
        own = self.corrections.of_gas if self.corrections else lambda _: 0.0
        references = independent([*self.references, *STANDARD, *self.extra])
        return Scale({m: own(m) + self.fixes.get(m, 0) - self._as_reference(m) for m in references})

    def term(self, name: str, adsorbates: Iterable[str]) -> Term:
        """Express a built-in term as shifts on the standard scale."""
        term = built_in_terms()[name]
        fixed = replace(self, fixes={s: shift for s, shift in term.shifts.items() if not is_adsorbate(s)})
        molecules = measured_energies() if name == MEASURED_GASES else fixed.molecule_energies
        shifts = {m: molecules.get(m, energy) - energy for m, energy in self.molecule_energies.items()}
        for species in adsorbates:
            moved = (
                self.scale.offset(species) - fixed.scale.offset(species) if self.scale.covers(species) else 0
            )
            shifts[species] = term.shifts.get(species, 0) + moved
        return Term(term.source, {species: shift for species, shift in shifts.items() if abs(shift) > 1e-9})

    def basis(self, adsorbates: list[str]) -> Basis:
        """Say what was done to the numbers of `adsorbates`."""
        standard = [*STANDARD, *self.extra]
        elements = {"H", "O", *(element for species in adsorbates for element in composition(species))}
        reference = ", ".join(name for name in standard if set(composition(name)) <= elements)
        example = formation_equation(adsorbates[0], standard)
        statements = [f"Adsorption free energies are measured against {reference}, as in {example}."]
        if self.kind == "total":
            statements.append("They come from total energies and the given energies of those molecules.")
        if self.kind == "binding":
            statements.append("They come from binding free energies and those of the isolated species.")
        if self.shares_scale:
            statements.append(
                "They were converted from formation energies with the table's own gas energies."
            )
        for name in self.scale.references:
            if name not in standard:
                statements.append(self._change_of_reference(name))
        if self.corrections is None:
            statements.append(
                "The input holds free energies, so no zero-point or entropy correction was added."
            )
            return Basis(reference, "included in the input", tuple(statements))
        return Basis(reference, self.corrections.name, (*statements, self.corrections.statement(adsorbates)))

    def _change_of_reference(self, name: str) -> str:
        computed = name in self.computed_molecules and name not in self.molecule_scale.references
        equation = formation_equation(name, [*STANDARD, *self.extra]).removeprefix("* + ")
        return (
            f"The input is stated against {name}, and was converted with the "
            f"{'computed' if computed else 'measured'} free energy of {equation}, "
            f"{self._as_reference(name):+.3f} eV."
        )
