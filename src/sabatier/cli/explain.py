"""`sabatier explain`."""

from pathlib import Path
from typing import TYPE_CHECKING

from sabatier.cli.options import FigureFormats, Many, Numbers
from sabatier.cli.output import JsonFlag, print_json, print_table, print_text, working

if TYPE_CHECKING:
    from sabatier.workflows.explanation import Explanation

SHOWN = 8
_ORBITAL_COLUMNS = {
    "orbital": "orbital",
    "states": "states",
    "occlusion": "largest Δ, masked",
    "occlusion_spread": "±",
    "occlusion_energy": "at (eV)",
    "shift_slope": "Δ per eV of shift",
    "shift_slope_spread": "±",
}


def explain(
    model: str,
    data: Path,
    /,
    *,
    id: str | None = None,
    out: Path = Path("explanation"),
    target: str | None = None,
    sites: Numbers = None,
    adsorbate: str | None = None,
    fermi_level: float | None = None,
    mask: float = 1.0,
    mask_step: float | None = None,
    shift: float = 1.0,
    shift_step: float = 0.005,
    cohp: Path | None = None,
    reaction: str | None = None,
    estimate: list[str] | None = None,
    terms: Many = None,
    corrections: str | None = None,
    descriptors: Many = None,
    ph: float | None = None,
    figures: FigureFormats = ("svg",),
    json: JsonFlag = False,
) -> None:
    """Show which orbitals or atoms a prediction rests on, and which way to tune the catalyst.

    Example: sabatier explain alloy-dos platinum --id Pt-fcc-O --reaction orr --out why

    Args:
        model: A folder that `train` wrote, or a shipped model's name.
        data: What `predict` takes: a data-set folder, a structure file, or a DFT run. The names
            platinum and single-atoms give bundled examples.
        id: The row to explain. Data with one row need none.
        out: The folder for the page, the figures and their numbers.
        target: Which one, if the model has several.
        sites: For a DOS model and a run, the atoms of the site. For a per-site model, the atom to explain.
        adsorbate: For a DOS model and a run: the one to explain.
        fermi_level: For a run whose files do not state it: in eV, on the code's own scale.
        mask: The width of the window that is set to zero, in eV.
        mask_step: How far the window moves each time, in eV. The default is a tenth of its width.
        shift: The largest shift, up and down, in eV.
        shift_step: The step between shifts, in eV.
        cohp: LOBSTER's output for this adsorbate on this site, if it is not in the row's run.
        reaction: Carry each shift through to this reaction's limiting potential: a name or a .toml file.
        estimate: A relation for a missing species, such as "*OOH = *OH + 3.2". Repeatable.
        terms: As for `screen`: solvation, and one of gas-pbe, gas-beef and gas-measured.
        corrections: As for `screen`: standard (the default), oc22, none, or a table.
        descriptors: The one or two adsorbates on the volcano's axes.
        ph: The pH, for a reaction that depends on it.
    """
    from sabatier.workflows.explain import explain as find

    with working("Explaining") as progress:
        explanation = find(
            model,
            data,
            id=id,
            target=target,
            sites=sites,
            adsorbate=adsorbate,
            fermi_level=fermi_level,
            mask=mask,
            mask_step=mask_step,
            shift=shift,
            shift_step=shift_step,
            cohp=cohp,
            reaction=reaction,
            estimate=estimate,
            terms=terms,
            corrections=corrections,
            descriptors=descriptors,
            ph=ph,
            progress=progress,
        )
        explanation.write(out, figures=figures)
    if json:
        print_json({**explanation.summary, "out": out})
        return
    _print(explanation)
    print_text(f"\nWrote {out / 'report.html'}")


def _print(explanation: "Explanation") -> None:
    found, summary = explanation.evidence, explanation.summary
    if found.occlusions:
        rows = explanation.orbitals[list(_ORBITAL_COLUMNS)]
        print_table(list(_ORBITAL_COLUMNS.values()), rows.itertuples(index=False))
    else:
        rows = (
            found.importances
            if found.atoms.empty
            else found.atoms.sort_values("change", key=lambda c: -c.abs())
        )
        print_table(list(rows.columns), rows.head(SHOWN).itertuples(index=False))
    if found.occlusions or len(found.atoms):
        print_text(summary["definition"])
    for statement in summary["statements"]:
        print_text(f"\n{statement}")
    for note in summary["notes"]:
        print_text(note, style="yellow")
