"""`sabatier stability`."""

from pathlib import Path
from typing import Literal

from sabatier.cli.options import FigureFormats, SheetName
from sabatier.cli.output import JsonFlag, print_json, print_table, print_text, working
from sabatier.cli.screening_output import print_findings
from sabatier.core.words import counted

_MOST_ROWS = 15


def stability(
    table: Path,
    /,
    *,
    temperature: float | None = None,
    lifetime: str | None = None,
    cohesive: Literal["computed", "measured"] | None = None,
    potential: float | None = None,
    ph: float | None = None,
    concentration: float | None = None,
    hull_limit: float | None = None,
    energies: Literal["free", "electronic", "binding", "total"] | None = None,
    molecules: Path | None = None,
    where: list[str] | None = None,
    sheet: SheetName = None,
    out: Path | None = None,
    figures: FigureFormats = ("svg",),
    no_report: bool = False,
    json: JsonFlag = False,
) -> None:
    """Say whether single atoms sinter or dissolve.

    Example: sabatier stability atoms.csv --temperature 1073 --lifetime 12h --out stability

    Args:
        table: A table with the columns metal, Ebind and, if known, Ec; or a tree of DFT runs.
        temperature: Of the lifetime against sintering, in K; 298.15 if not given.
        lifetime: How long an atom must stay put, such as 12h or 1y; a day if not given.
        cohesive: Which built-in cohesive energies fill in for Ec; computed, where there is one, if not given.
        potential: The working potential, in V against RHE, at which to test for dissolution.
        ph: The pH of the electrolyte; 0 if not given.
        concentration: Of the dissolved metal, in mol/L; 1 if not given.
        hull_limit: The most that a stable bulk lies above the convex hull, in eV/atom; 0.3 if not given.
        energies: What the table's energies of *H, *OH and *O are, if it has any.
        molecules: The energies of H2 and H2O, for binding and total energies: a table or a folder of runs.
        where: Keep only the catalysts that pass, such as "stable == true". Repeatable.
        out: Folder for stability.csv and the figures; INPUT-stability if not given.
        no_report: Write the table, but no figures.
    """
    from sabatier.workflows import stability as workflow

    service = {"potential": potential, "ph": ph, "concentration": concentration, "hull_limit": hull_limit}
    out = out or Path(f"{table.resolve().stem}-stability")
    with working("Assessing"):
        result = workflow.stability(
            table,
            temperature=temperature,
            lifetime=lifetime,
            cohesive=cohesive,
            energies=energies,
            molecules=molecules,
            where=where,
            sheet=sheet,
            **service,
        )
        result.write(out, report=not no_report, figures=figures)
    if json:
        print_json({**result.summary, "rows": result.table.to_dict("records"), "out": out})
        return
    summary = result.summary
    judged = counted(summary["catalysts"], "catalyst is", "catalysts are")
    print_text(f"{summary['stable']:,} of {judged} stable; the safest first", "bold")
    top = result.table.sort_values("stability_margin", ascending=False).head(_MOST_ROWS)
    columns = {
        "catalyst": top["catalyst"],
        "barrier / eV": top["diffusion_barrier"],
        "lifetime / s": top["lifetime_s"].map("{:.1e}".format, na_action="ignore"),
        "Ebind needed / eV": top["required_binding_energy"],
        "formation / eV": top["formation_energy"],
        **({"dissolves from / V": top["dissolution_potential"]} if "dissolution_potential" in top else {}),
        "flags": top["flags"],
    }
    print_table(list(columns), zip(*columns.values(), strict=True))
    print_findings(result.statements, result.findings)
    print_text(f"\nWrote {out / 'stability.csv'}" + ("" if no_report else f" and {out / 'figures'}"))
    if not no_report:
        from sabatier.report.figures.pourbaix import diagram_limit
        from sabatier.report.sites import MAX_DIAGRAMS

        if limit := diagram_limit(MAX_DIAGRAMS, len(result.table)):
            print_text(limit)
