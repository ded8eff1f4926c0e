"""`sabatier train`."""

import shlex
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from sabatier.cli.learning_options import LearningOptions, split_pairs
from sabatier.cli.options import Many, SheetName
from sabatier.cli.output import JsonFlag, print_json, print_text, working
from sabatier.core.source import Worksheet


def train(
    data: Path,
    /,
    *,
    out: Path,
    options: LearningOptions | None = None,
    reference: Many = None,
    method: Many = None,
    relaxed: Annotated[bool | None, Parameter(negative="--unrelaxed")] = None,
    sheet: SheetName = None,
    json: JsonFlag = False,
) -> None:
    """Train a model whose predictions come with 90 % intervals.

    Example: sabatier train collected --target energy_ads --out my-model

    Args:
        data: A data-set folder (as from `collect` or `run`), a structure file, an ASE database or a table.
        out: Folder for the model. After an interruption, the same command goes on where it stopped.
        reference: What the energies are measured against, such as electronic H2 H2O, or free H2 H2O.
        method: The DFT settings, if the data do not say, such as functional=PBE code=vasp.
        relaxed: Whether the structures are relaxed ones, if the data do not say.
    """
    from sabatier.learning.card import facts
    from sabatier.workflows.train import train as fit

    with (options or LearningOptions()).keywords() as keywords, working("Training") as progress:
        model = fit(
            Worksheet(data, sheet) if sheet else data,
            **keywords,
            reference=" ".join(reference) if reference else None,
            method=split_pairs(method, "--method", "functional=PBE") if method else None,
            relaxed=relaxed,
            out=out,
            progress=progress,
        )
    if json:
        print_json({"out": out, **model.record.model_dump(mode="json"), "errors": model.errors})
        return
    for name, text in facts(model.record):
        print_text(f"{name:<18} {text}")
    for note in model.record.notes:
        print_text(note)
    print_text(f"Wrote {out}")
    if model.adsorbates and model.reference.energies is None:
        print_text("To screen with it, state what its energies are measured against, by --reference.")
    if model.adsorbates and model.relaxed:
        print_text("To rank candidates that were never run, train with --model graph --preset screening.")
    print_text(f"Next: sabatier predict {shlex.quote(str(out))} DATA")
