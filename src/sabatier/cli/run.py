"""`sabatier run`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from sabatier.cli.options import Many
from sabatier.cli.output import JsonFlag, print_head, print_json, print_text, working
from sabatier.core.errors import InputError

if TYPE_CHECKING:
    from sabatier.workflows.run import Runs


def run(
    folder: Path,
    /,
    *,
    code: str,
    stages: Many = None,
    settings: Path | None = None,
    preset: str | None = None,
    command: str | None = None,
    potentials: Path | None = None,
    pre_relax: str | None = None,
    only: Many = None,
    workers: int | None = None,
    scheduler: str | None = None,
    inputs_only: bool = False,
    retry: bool = False,
    switch: bool = False,
    json: JsonFlag = False,
) -> None:
    """Compute the structures that `build` wrote.

    Run it again at any time: it continues where it stopped, and repeats nothing that is finished.

    Example: sabatier run candidates --code gpaw --stages relax frequencies --workers 4

    Args:
        folder: The folder that `build` wrote. The runs go into FOLDER/runs.
        code: gpaw, espresso, vasp, an ASE calculator such as emt, or module:function for any other.
        stages: Any of relax (the default), frequencies and dos. Alone, dos leaves new structures unrelaxed.
        settings: A TOML file with the cut-off, k-points and the like.
        preset: Settings to start from: single-atom-paper.
        command: What starts the code, such as "mpirun -n 8 vasp_std". No shell reads it.
        potentials: The folder of the POTCAR or UPF files. The default is VASP_PP_PATH or ESPRESSO_PSEUDO.
        pre_relax: A cheap calculator that moves the atoms first, such as mace.calculators:mace_mp.
        only: Compute only the ids or groups that match these patterns, such as "Pt*".
        workers: How many calculations run at once. The default is one a core for gpaw and espresso without
            --command, and otherwise 1.
        scheduler: The address of a Dask scheduler, or slurm or pbs to submit up to --workers jobs.
        inputs_only: Write VASP's inputs and start nothing. A later call takes in the results.
        retry: Try the failed calculations again.
        switch: Set aside the results of other settings. They come back when those settings do.
    """
    from sabatier.workflows.run import run as run_folder

    try:
        with working("Computing") as progress:
            runs = run_folder(
                folder,
                code,
                stages=stages or ["relax"],
                settings=settings,
                preset=preset,
                command=command,
                potentials=potentials,
                pre_relax=pre_relax,
                only=only or (),
                workers=workers,
                scheduler=scheduler,
                inputs_only=inputs_only,
                retry=retry,
                switch=switch,
                progress=progress,
            )
    except KeyboardInterrupt as stop:
        stop.add_note("The same command continues from here.")
        raise
    table = runs.table
    if len(table) and (table["status"] == "failed").all():
        first = table.iloc[0]
        raise InputError(
            f"Every calculation failed. The first, {folder / first['path']}: {first['problem']} "
            "Mend the cause, and give --retry."
        )
    if json:
        print_json({**runs.summary(), "folder": runs.folder, "runs": table.to_dict("records")})
    else:
        _print(runs, folder, inputs_only)


def _print(runs: "Runs", folder: Path, inputs_only: bool) -> None:
    from sabatier.workflows.campaign.record import RECORD

    counts, table = runs.summary(), runs.table
    if table.empty:
        print_text(f"{folder} holds nothing to compute.")
        return
    if counts["failed"]:
        print_head("Failed", table.loc[table["status"] == "failed", ["id", "stage", "problem"]])
    else:
        print_head("Total energies in eV", table[["id", "status", "energy", "seconds"]])
    print_text(
        f"\n{counts['done']:,} done ({runs.reused:,} of them earlier), {counts['failed']:,} failed, "
        f"{counts['pending']:,} pending."
    )
    if runs.outdated:
        print_text(f"{runs.outdated:,} had results of another structure or other settings, now set aside.")
    if counts["failed"]:
        print_text("Give --retry to try the failed ones again.")
    if counts["pending"] and inputs_only:
        print_text(
            "Start VASP in each folder that has an INCAR and no OUTCAR, and from its CONTCAR where a job "
            "was cut off. Then run this command again."
        )
    elif counts["pending"]:
        print_text("Run this command again.")
    elif (folder / RECORD).exists():
        print_text(f"Next: sabatier suggest {shlex.quote(str(folder))}")
    elif counts["done"]:
        print_text(f"Next: sabatier screen {shlex.quote(str(folder))} --reaction NAME")
