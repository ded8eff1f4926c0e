"""`sabatier volcano`."""

from pathlib import Path
from typing import Literal

from sabatier.cli.options import FigureFormats, Many, SheetName
from sabatier.cli.output import JsonFlag, print_json, print_table, print_text
from sabatier.cli.screening_output import print_findings


def volcano(
    *,
    scaling: Path,
    reaction: str,
    energies: Literal["free", "electronic", "binding"],
    molecules: Path | None = None,
    references: Many = None,
    ph: float | None = None,
    sheet: SheetName = None,
    out: Path | None = None,
    figures: FigureFormats = ("svg",),
    json: JsonFlag = False,
) -> None:
    """Find the top of a volcano from published scaling relations.

    Example: sabatier volcano --scaling scaling.csv --reaction oer --energies free --out volcano

    Args:
        scaling: Table with the columns species, one or two descriptors such as *OH, and intercept.
        reaction: A built-in reaction, or your own .toml file.
        energies: The kind of energy that the relations are among.
        molecules: Table of the energies of molecules. Binding energies need it.
        references: Molecules that free or electronic energies are measured against, if not H2 H2O CO2 N2.
        ph: The pH, for a reaction with ions other than H+ and OH-.
        out: Folder for summary.json and the figures; nothing is written without it.
    """
    from sabatier.workflows import volcano as workflow

    result = workflow.volcano(
        scaling,
        reaction=reaction,
        energies=energies,
        molecules=molecules,
        references=references,
        ph=ph,
        sheet=sheet,
    )
    if out:
        result.write(out, figures=figures)
    if json:
        print_json(result.summary)
        return
    if apex := result.apex:
        names = [f"{name} ({energies}) / eV" for name in apex.descriptors]
        print_table(
            [*names, "U_L at the apex / V"],
            [[f"{x:z.4f}" for x in (*apex.descriptors.values(), apex.limiting_potential)]],
        )
    print_findings(result.basis.statements, result.findings)
    if out:
        print_text(f"\nWrote {out}")
