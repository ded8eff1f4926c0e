"""What a data set's numbers mean. Whatever its files and its user leave unsaid stays unsaid."""

import re
from typing import Literal, Self

from pydantic import Field

from sabatier.chemistry.references import independent
from sabatier.chemistry.species import species_name
from sabatier.core.errors import InputError, listing
from sabatier.core.toml_file import Strict

_KIND_AND_MOLECULES = re.compile(
    r"(electronic|free)\b(?: adsorption energy, in eV,)?(?: against|:)?(.*)", re.IGNORECASE
)


class Reference(Strict):
    """What a target is measured against.

    Attributes:
        text: In words.
        energies: With `molecules`, the same for a program. None unless both are known.
    """

    text: str = "not stated"
    energies: Literal["electronic", "free"] | None = None
    molecules: tuple[str, ...] = ()

    @classmethod
    def of(cls, text: str) -> Self:
        """Read `electronic H2 H2O`, or the sentence that this gives. Any other text is kept as words."""
        found = _KIND_AND_MOLECULES.fullmatch(text.strip())
        words = [word for word in re.split(r"[\s,]+", found[2]) if word not in ("", "and")] if found else []
        try:
            molecules = tuple(map(species_name, words))
        except InputError:
            molecules = ()
        if not found or not molecules:
            return cls(text=text.strip() or "not stated")
        if independent(molecules) != molecules:
            raise InputError(
                f"One of the references {listing(molecules)} can be made from the others. Leave it out."
            )
        energies: Literal["electronic", "free"] = "free" if found[1].lower() == "free" else "electronic"
        named = " and ".join(filter(None, (", ".join(molecules[:-1]), molecules[-1])))
        text = f"{energies} adsorption energy, in eV, against {named}"
        return cls(text=text, energies=energies, molecules=molecules)


class Provenance(Strict):
    """How a data set was computed.

    Attributes:
        references: Of each target that has one.
        method: The DFT settings, such as {"functional": "PBE"}.
        relaxed: Whether the structures are relaxed ones.
    """

    references: dict[str, Reference] = Field(default_factory=dict)
    method: dict[str, str] = Field(default_factory=dict)
    relaxed: bool | None = None

    def reference_of(self, target: str) -> Reference:
        """A spreadsheet's user may have changed the letter case of the column."""
        folded = {name.casefold(): reference for name, reference in self.references.items()}
        return self.references.get(target) or folded.get(target.casefold(), Reference())
