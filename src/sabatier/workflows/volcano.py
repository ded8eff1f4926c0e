"""`volcano`: the apex that a table of scaling relations implies."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from sabatier.chemistry.corrections import DEFAULT, built_in_corrections
from sabatier.chemistry.table import Basis
from sabatier.core.display import Displayed
from sabatier.core.errors import InputError, listing
from sabatier.core.files import StrPath, output_folder
from sabatier.core.json_text import to_json
from sabatier.io.study import Study
from sabatier.io.tables.by_species import read_scaling
from sabatier.screening.analysis import volcano_findings
from sabatier.screening.audit import audit_molecules, audit_references
from sabatier.screening.findings import Finding, note
from sabatier.screening.mechanism import Mechanism
from sabatier.screening.scaling import Relation
from sabatier.screening.summary import FORMAT, scaling_summary
from sabatier.screening.volcano import Apex, Volcano
from sabatier.workflows.conversion import conversion_of
from sabatier.workflows.study import Table, open_study


@dataclass(frozen=True, repr=False)
class PublishedVolcano(Displayed):
    """The result of `volcano`. Descriptors are in the same kind of energy as the relations."""

    volcano: Volcano
    rivals: list[Mechanism]
    basis: Basis
    findings: list[Finding]
    study: Study

    @property
    def apex(self) -> Apex | None:
        return self.volcano.apex

    @property
    def summary(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "reaction": self.volcano.mechanism.reaction.name,
            "energies": self.study.settings.energies,
            "equilibrium_potential": self.volcano.mechanism.equilibrium_potential,
            **asdict(self.basis),
            "scaling": scaling_summary(self.volcano.relations),
            "apex": asdict(self.apex) if self.apex else None,
            "findings": [asdict(finding) for finding in self.findings],
        }

    def write(self, folder: StrPath, *, figures: Sequence[str] = ("svg",)) -> None:
        """Write `summary.json` and the figures into `folder`, whole or not at all."""
        from sabatier.report.screening import write_volcano_figures

        with output_folder(folder, self.study.paths) as staged:
            (staged / "summary.json").write_text(to_json(self.summary) + "\n")
            kind = str(self.study.settings.energies)
            write_volcano_figures(self.volcano, self.rivals, self.basis, kind, staged, figures)


def volcano(
    scaling: Table,
    *,
    reaction: StrPath,
    energies: str,
    molecules: Table | None = None,
    references: Sequence[str] | None = None,
    ph: float | None = None,
    sheet: str | None = None,
) -> PublishedVolcano:
    """Solve the volcano of a table with the columns `species`, one or two descriptors and `intercept`."""
    options = {
        "reaction": reaction,
        "energies": energies,
        "molecules": molecules,
        "references": references,
        "ph": ph,
    }
    study = open_study(scaling, options)
    kind, chosen, source = study.settings.energies, study.reaction, study.settings.input
    if kind is None or kind == "total" or chosen is None:
        raise InputError(
            "A volcano needs a --reaction, and relations among free, electronic or binding --energies."
        )
    table = read_scaling(study.files["input"], sheet)
    descriptors = list(table.columns.drop("intercept"))
    corrections = built_in_corrections(DEFAULT) if kind == "electronic" else None
    conversion = conversion_of(study, kind, corrections)
    findings = audit_molecules(study.settings.molecules or source, conversion)

    listed = list(dict.fromkeys([*descriptors, *table.index]))
    lacking = audit_references(source, conversion, listed, chosen.adsorbates)
    if absent := chosen.lacking(listed):
        raise InputError(
            f"{source}: {chosen.name} needs a relation for {listing(absent)}. Add a row for each."
        )
    findings += [note("reference", text) for text in lacking.values()]

    usable = [species for species in listed if species not in lacking]
    relations = {
        s: Relation(s, {name: table[name][s] for name in descriptors}, table["intercept"][s])
        for s in usable
        if s not in descriptors
    }
    at_zero = conversion.free_energies(pd.DataFrame(0.0, index=[0], columns=usable))
    offsets = {species: at_zero[species][0] for species in usable}
    covered = [r.covered_by(usable) for r in (chosen, *chosen.rivals)]
    mechanism, *rivals = (Mechanism.of(r, conversion.molecule_energies, ph) for r in covered if r.routes)
    solved = Volcano(mechanism, descriptors, relations, offsets=offsets)
    return PublishedVolcano(
        solved, rivals, conversion.basis(usable), findings + volcano_findings(solved), study
    )
