"""`sabatier collect`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from sabatier.cli.options import QueueSettings, Scheduler, Workers
from sabatier.cli.output import JsonFlag, print_head, print_json, print_text, working

if TYPE_CHECKING:
    from sabatier.collection import Collection


def collect(
    root: Path,
    /,
    *,
    out: Path | None = None,
    manifest: Path | None = None,
    temperature: float = 298.15,
    workers: Workers = None,
    scheduler: Scheduler = None,
    settings: QueueSettings = None,
    json: JsonFlag = False,
) -> None:
    """Turn a tree of DFT runs into tables of energies.

    Surfaces, adsorbates, molecules and frequency runs are recognised from their structures, so the
    folders may have any names.

    Example: sabatier collect runs --out collected

    Args:
        root: The top folder of the runs.
        out: The folder for energies.csv, molecules.csv, runs.csv and the data sets for training.
        manifest: A TOML file that overrules the pairing. The default is collect.toml in ROOT.
        temperature: Of the corrections from frequency runs, in K.
    """
    from sabatier.workflows.collect import collect as collect_tree
    from sabatier.workflows.engine import engine

    with engine(scheduler, workers, settings) as local, working("Reading") as progress:
        found = collect_tree(
            root, manifest=manifest, temperature=temperature, workers=local, progress=progress
        )
        labelled = found.write(out, workers=local, progress=progress) if out else {}
    if json:
        tables = {name: getattr(found, name).to_dict("records") for name in ("energies", "molecules", "runs")}
        print_json({**found.summary(), **tables, "labelled_atoms": labelled, "out": out})
    else:
        _print(found)
        if out and labelled:
            counts = ", ".join(f"{name} on {count:,}" for name, count in labelled.items())
            print_text(f"Labelled atoms in {out / 'sites'}: {counts}.")
        print_text(f"Wrote {out}." if out else "Give --out DIR to write the tables.")
        if len(found.energies):
            print_text(f"Next: sabatier screen {shlex.quote(str(root))} --reaction NAME")


def _print(found: "Collection") -> None:
    for title, table in (
        ("Total energies in eV", found.totals),
        ("Molecules in eV", found.molecules),
        ("Skipped", found.skipped),
    ):
        if len(table):
            print_head(title, table)
            print_text("")
    for note in found.notes:
        print_text(note)
    counts = ", ".join(f"{count:,} {status}" for status, count in found.runs["status"].value_counts().items())
    print_text(f"Runs: {counts}.")
