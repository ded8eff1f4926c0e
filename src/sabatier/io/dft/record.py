"""The record that `sabatier run` keeps of one stage, in the same terms for every code."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from ase import Atoms

from sabatier.core.disk import replace_file
from sabatier.core.errors import InputError
from sabatier.core.json_text import to_json
from sabatier.io import raw
from sabatier.io.dft.output import Output
from sabatier.io.dft.settings import Settings
from sabatier.io.dft.structure import fixed_sites

RECORD = "sabatier-run.json"
FORMAT = 1

_TEXTS = ("code", "version", "kind", "problem", "doubt")
_NUMBERS = ("energy", "free_energy", "fermi_level")
_ARRAYS = ("forces", "frequencies", "magnetic_moments", "total_magnetization")
_STRUCTURES = ("atoms", "initial_atoms")


def write_record(path: Path, output: Output, notes: Mapping[str, Any]) -> None:
    """Write a result, with `notes` on how it came about."""
    result = {name: getattr(output, name) for name in (*_TEXTS, *_NUMBERS, "ionic_steps", *_ARRAYS)}
    result |= {name: _plain(getattr(output, name)) for name in _STRUCTURES}
    content = {"sabatier_run": FORMAT, **notes, **result, "settings": asdict(output.settings)}
    replace_file(path, to_json(content).encode())


def read_notes(path: Path) -> dict[str, Any]:
    """Return all that a record holds, as plain values."""
    try:
        content = dict(json.loads(bytes(raw.load(path))))
        version = content["sabatier_run"]
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise _damaged(path) from error
    if version != FORMAT:
        raise InputError(f"{path} has format {version}, not {FORMAT}. Upgrade sabatier.")
    return content


def read_record(path: Path) -> Output:
    content = read_notes(path)
    try:
        fields: dict[str, Any] = {}
        for names, convert in (
            (_TEXTS, str),
            (_NUMBERS, float),
            (["ionic_steps"], int),
            (_ARRAYS, lambda values: np.array(values, dtype=float)[()]),
            (_STRUCTURES, _structure),
        ):
            fields |= {name: convert(content[name]) for name in names if content[name] is not None}
        mesh = content["settings"]["kpoints"]
        settings = Settings(**{**content["settings"], "kpoints": mesh and tuple(mesh)})
    except (ValueError, TypeError, KeyError, IndexError) as error:
        raise _damaged(path) from error
    return Output(path, **fields, knows_constraints=True, settings=settings)


def _plain(atoms: Atoms | None) -> dict[str, Any] | None:
    if atoms is None:
        return None
    return {
        "symbols": " ".join(atoms.symbols),
        "positions": atoms.positions,
        "cell": atoms.cell.array,
        "pbc": atoms.pbc,
        "fixed": fixed_sites(atoms),
    }


def _structure(plain: dict[str, Any]) -> Atoms:
    atoms = Atoms(str(plain["symbols"]).split(), plain["positions"], cell=plain["cell"], pbc=plain["pbc"])
    if plain["fixed"]:
        from ase.constraints import FixAtoms  # This imports scipy, which is slow.

        atoms.set_constraint(FixAtoms(plain["fixed"]))
    return atoms


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is damaged. Remove its folder, and `sabatier run` repeats that stage.")
