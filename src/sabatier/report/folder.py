"""The folder `figures/`: each figure with its numbers, and all the captions."""

from dataclasses import replace
from pathlib import Path

from sabatier.chemistry.table import Basis
from sabatier.report.plot import Plot
from sabatier.report.typography import typeset


def stamped(plots: list[Plot], basis: Basis | None) -> list[Plot]:
    """Put any reference and corrections into the plots' captions and numbers."""
    if basis is None:
        return plots
    stamp = f"Reference: {basis.reference}. Corrections: {basis.corrections}."
    columns = {"reference": basis.reference, "corrections": basis.corrections}
    return [replace(p, caption=f"{p.caption} {stamp}", numbers=p.numbers.assign(**columns)) for p in plots]


def write_figures(plots: list[Plot], basis: Basis | None, folder: Path, formats: list[str]) -> list[Plot]:
    """Save the plots, and return them `stamped`."""
    plots = stamped(plots, basis)
    target = folder / "figures"
    target.mkdir(parents=True, exist_ok=True)
    for plot in plots:
        plot.save(target, formats)
    captions = {plot.name: plot.caption for plot in plots}
    captions |= {"All figures": " ".join(basis.statements)} if basis else {}
    text = "\n".join(f"{name}\n{typeset(caption)}\n" for name, caption in captions.items())
    (target / "captions.txt").write_text(text, "utf-8")
    return plots
