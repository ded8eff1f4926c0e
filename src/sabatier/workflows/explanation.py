"""The result of `explain`: its tables, its summary, and how it is written."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from sabatier.core.display import Displayed
from sabatier.core.files import StrPath, output_folder
from sabatier.core.json_text import to_json
from sabatier.io.csv_output import write_csv
from sabatier.learning.explanations.response import tabulated
from sabatier.learning.explanations.result import Evidence
from sabatier.learning.explanations.steering import Move, Steering
from sabatier.report.explanation.words import answers, definition, notes

FORMAT = 1


@dataclass(frozen=True, repr=False)
class Explanation(Displayed):
    """The result of `explain`. In its tables `change` is Δ, and `spread` its standard deviation."""

    evidence: Evidence
    inputs: Sequence[Path] = ()

    @property
    def orbitals(self) -> pd.DataFrame:
        """One orbital a row, with the main number of each experiment."""
        return self.evidence.orbitals

    @property
    def occlusion(self) -> pd.DataFrame:
        return tabulated(self.evidence.occlusions, "energy")

    @property
    def shifts(self) -> pd.DataFrame:
        return tabulated(self.evidence.shifts, "shift")

    @property
    def widths(self) -> pd.DataFrame:
        return tabulated(self.evidence.widths, "factor")

    @property
    def potentials(self) -> pd.DataFrame:
        """The limiting potential and the free energies at each shift, if a reaction was given."""
        return self.evidence.steering.table if self.evidence.steering else pd.DataFrame()

    @property
    def recommendation(self) -> Move | None:
        return next(iter(self.evidence.steering.moves), None) if self.evidence.steering else None

    @property
    def summary(self) -> dict[str, Any]:
        found, probe = self.evidence, self.evidence.probe
        bonding, steering = found.bonding, found.steering
        return {
            "format": FORMAT,
            "model": probe.model.name,
            "members": probe.members,
            **{str(name): value for name, value in probe.verdict.items()},
            "target": found.target,
            "reference": probe.model.record.targets[probe.target].reference.text,
            "definition": definition(found),
            "statements": [answer.text for answer in answers(found)],
            "mask_width": found.masks and found.masks.width,
            "orbitals": self.orbitals.to_dict("records"),
            "cohp": bonding
            and {"bonds": [bond.label for bond in bonding.bonds], **asdict(bonding.agreement)},
            "reaction": steering and _reaction_summary(steering),
            "atoms": found.atoms.to_dict("records"),
            "importances": found.importances.head(50).to_dict("records"),
            "notes": notes(found),
        }

    def write(self, folder: StrPath, *, figures: Sequence[str] = ("svg",)) -> None:
        """Write the page, the figures with their numbers, and summary.json, whole or not at all."""
        from sabatier.report.explanation.page import write_explanation

        with output_folder(folder, self.inputs) as staged:
            write_explanation(self.evidence, staged, figures)
            if self.evidence.occlusions:
                write_csv(self.orbitals, staged / "orbitals.csv")
            (staged / "summary.json").write_text(to_json(self.summary) + "\n", "utf-8")

    def __repr__(self) -> str:
        return "\n".join(answer.text for answer in answers(self.evidence))


def _reaction_summary(steering: Steering) -> dict[str, Any]:
    moves = [asdict(move) for move in steering.moves]
    return {
        "name": steering.catalyst.mechanism.reaction.name,
        "catalyst": steering.catalyst.name,
        "limiting_potential": steering.start["limiting_potential"],
        "limiting_step": steering.start["limiting_step"],
        "in_domain": steering.start["in_domain"],
        "estimates": [str(relation) for relation in steering.catalyst.relations],
        "recommendation": next(iter(moves), None),
        "moves": moves,
    }
