"""`sabatier inspect`."""

from pathlib import Path

from sabatier.cli.output import JsonFlag, print_json, print_table, print_text, working


def inspect(path: Path, /, *, json: JsonFlag = False) -> None:
    """Say what a DFT run or file holds: its energy, whether it converged, its settings and descriptors.

    Example: sabatier inspect runs/Pt111/OH

    Args:
        path: A run's folder, or a file of VASP, Quantum ESPRESSO, GPAW, ASE, LOBSTER, Bader or phonopy.
    """
    from sabatier.report.inspection import inspection_rows
    from sabatier.workflows import inspect as workflow

    with working(f"Reading {path.name}"):
        result = workflow.inspect(path)
    if json:
        print_json(result.values | {"notes": result.notes})
        return
    print_table([result.values["format"], str(path)], inspection_rows(result.values))
    for note in result.notes:
        print_text(f"Note: {note}", style="yellow")
