"""Views of `screen`, `check`, `volcano`, `stability` and `suggest`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from sabatier.core.words import counted
from sabatier.report.catalysts import Catalysts
from sabatier.report.figures.diagram import diagram_plots
from sabatier.report.figures.overview import bars_plot
from sabatier.report.figures.ranking import shortlist_plot
from sabatier.report.figures.terrain import Terrain
from sabatier.report.figures.volcano import volcano_plots
from sabatier.report.notebook.view import View
from sabatier.report.page.verdict import subject, verdict_on
from sabatier.report.plot import Plot
from sabatier.report.screening import screening_plots
from sabatier.report.sites import Sites
from sabatier.report.stability import stability_plots
from sabatier.screening.findings import notes

if TYPE_CHECKING:
    from sabatier.workflows.campaign.outcome import Suggestions
    from sabatier.workflows.screen import Audit, Screening
    from sabatier.workflows.stability import Survival
    from sabatier.workflows.volcano import PublishedVolcano

_FIRST = ["rank", "catalyst", "limiting_potential"]
_MARKS = ["estimated", "predicted", "flags"]
_RANKING = [*_FIRST, "overpotential", "top_ten_chance", "limiting_step", "selectivity", "stable", *_MARKS]
_CAMPAIGN = [*_FIRST, "previous_rank", "shortlist_chance", *_MARKS]
_SURVIVAL = [
    "catalyst",
    "stable",
    "stability_margin",
    "diffusion_barrier",
    "lifetime_s",
    "formation_energy",
    "dissolution_potential",
    "flags",
]


def screening(result: Screening) -> View:
    catalysts = Catalysts(result.analysis)
    verdict, basis = verdict_on(catalysts), result.analysis.review.table.basis
    return View(
        subject(result.analysis),
        {"Which": verdict.headline, **verdict.paragraphs} if verdict else {},
        {
            "The best of .ranking, in V": catalysts.ranked.filter(_RANKING),
            "Set apart, at the end of .ranking": catalysts.set_apart[[*_FIRST, "reason"]],
        },
        [*result.findings, *notes(basis.statements)],
        lambda: screening_plots(catalysts),
        ["volcano-activity", "free-energy", "shortlist"],
        basis,
    )


def audit(result: Audit) -> View:
    findings = [*result.findings, *notes(result.basis.statements)]
    tables = {".set_apart": pd.DataFrame(result.set_apart)}
    return View(result.headline, tables=tables, findings=findings, basis=result.basis)


def volcano(result: PublishedVolcano) -> View:
    kind, facts = str(result.study.settings.energies), {}
    if apex := result.apex:
        place = ", ".join(f"{name} = {energy:z.2f} eV" for name, energy in apex.descriptors.items())
        facts["Apex"] = f"{apex.limiting_potential:z.2f} V against RHE, at {place}"
    relations = pd.DataFrame({"relation": map(str, result.volcano.relations.values())})
    return View(
        f"Volcano for {result.volcano.mechanism.reaction.title}",
        facts,
        {f"Among {kind} energies, in eV": relations},
        result.findings,
        lambda: volcano_plots(Terrain(result.volcano, result.rivals, kind=kind)),
        basis=result.basis,
    )


def survival(result: Survival) -> View:
    table = result.table.sort_values("stability_margin", ascending=False)
    return View(
        f"{table['stable'].sum():,} of {counted(len(table), 'catalyst is', 'catalysts are')} stable",
        tables={"The safest of .table, in eV and V": table.filter(_SURVIVAL)},
        findings=[*result.findings, *notes(result.statements)],
        draw=lambda: stability_plots(
            Sites.of_table(result.stability, result.table["catalyst"], result.estimated)
        ),
        basis=result.basis,
    )


def suggestions(result: Suggestions) -> View:
    pending, counts = result.pending, result.summary

    def draw() -> list[Plot]:
        plots = []
        if len(chances := pending.set_index("id")["chance"].dropna()):
            caption = "The calculations that await a run."
            plots.append(bars_plot("chances", chances, "Chance of changing the shortlist", caption))
        if result.analysis and len((catalysts := Catalysts(result.analysis)).ranked):
            plots += [shortlist_plot(catalysts), *diagram_plots(catalysts)]
        return plots

    return View(
        result.verdict,
        {"Calculations": ", ".join(f"{counts[name]:,} {name}" for name in ("done", "failed", "pending"))},
        {
            "To compute, in .pending": pending.filter(["id", "batch", "chance", "reason"]),
            "The best of .ranking, in V": result.ranking.filter(_CAMPAIGN),
        },
        result.findings,
        draw,
        ["chances", "shortlist"],
        result.analysis.review.table.basis if result.analysis else None,
    )
