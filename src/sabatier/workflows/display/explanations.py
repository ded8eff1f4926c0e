"""The view of `explain`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sabatier.report.explanation import words
from sabatier.report.explanation.page import explanation_plots
from sabatier.report.notebook.view import View
from sabatier.screening.findings import notes

if TYPE_CHECKING:
    from sabatier.workflows.explanation import Explanation


def explanation(result: Explanation) -> View:
    found = result.evidence
    answers = {a.question: a.text.removeprefix(f"{a.question}: ") for a in words.answers(found)}
    return View(
        f"Why {found.probe.model.name} predicts this {found.target}",
        answers | {"Definition": words.definition(found)},
        {".orbitals": result.orbitals} if found.occlusions else {".evidence.atoms": found.atoms},
        notes(words.notes(found)),
        lambda: explanation_plots(found),
        ["potentials", "occlusion", "atoms", "importances"],
    )
