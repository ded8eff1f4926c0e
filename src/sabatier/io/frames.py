"""Read many structures from one file, a few at a time, and extended XYZ faster than ASE does."""

import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from ase import Atoms
from ase.data import atomic_numbers

from sabatier.core.errors import InputError

# These stay text, though ASE would read 007 as a number and F as False.
NAMES = ("id", "group", "adsorbate")
_ATOMS_AT_ONCE = 20_000
_PAIR = re.compile(r"""(\w+)=(?:"([^"\\]*)"|([^\s"'\\{\[]+))\s*""")
_PLAIN_COMMENT = re.compile(rf"(?:{_PAIR.pattern})++")
_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?|nan")
_TRUTHS = {"T": True, "F": False, "True": True, "False": False}
_TYPES = {"R": "f8", "I": "i8", "S": "U24", "L": "U5"}
_ARRAYS = {"pos": "positions", "Z": "numbers"}
_PLAIN_PROPERTIES = "species:S:1:pos:R:3"

# The number of its first line, what its comment says, and the lines of its atoms.
_Frame = tuple[int, dict[str, Any], list[str]]


def read_frames(path: Path) -> Iterator[Atoms]:
    """Yield the structures of any file that ASE reads, with its stored numbers in `info` and `arrays`."""
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    if not path.name.lower().removesuffix(".gz").endswith((".xyz", ".extxyz")):
        yield from _by_ase(path)
        return
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            for batch in _batches(_frames(file, path)):
                yield from _parsed(batch, path)
    except (OSError, EOFError, UnicodeDecodeError, zlib.error) as error:
        raise InputError(f"{path}: cannot read it ({error}). Write it again.") from error


def _frames(file: Iterator[str], path: Path) -> Iterator[_Frame]:
    number = 0
    for line in file:
        number += 1
        if line.isspace():
            continue
        try:
            count = int(line)
            comment, *lines = islice(file, count + 1)
            info = _comment(comment.strip())
        except (ValueError, TypeError) as error:
            raise InputError(f"{path}, line {number}: no frame starts here ({error}). Correct it.") from error
        if len(lines) < count or not count:
            raise InputError(
                f"{path}, line {number}: this frame has {len(lines)} of {count} atoms. Complete or remove it."
            )
        yield number, info, lines
        number += count + 1


def _comment(line: str) -> dict[str, Any]:
    pairs = {key: quoted or bare for key, quoted, bare in _PAIR.findall(line)}
    lattice, pbc = pairs.pop("Lattice", None), pairs.pop("pbc", "T T T").split()
    if lattice and len(pbc) == 3 and _PLAIN_COMMENT.fullmatch(line) and " " not in "".join(pairs.values()):
        info = {key: text if key in NAMES else _value(text) for key, text in pairs.items()}
        info["Lattice"] = np.array(lattice.split(), dtype=float).reshape(3, 3)
        info["pbc"] = [word in ("T", "True", "true", "TRUE", "1") for word in pbc]
        return info
    from ase.io.extxyz import key_val_str_to_dict  # slow to import

    info = key_val_str_to_dict(line) if "=" in line else {}
    if "Lattice" in info:
        info["Lattice"] = np.asarray(info["Lattice"]).T
    return info | {key: pairs[key] for key in NAMES if key in pairs and not isinstance(info.get(key), str)}


def _value(text: str) -> object:
    if _NUMBER.fullmatch(text):
        return int(text) if text.lstrip("+-").isdecimal() else float(text)
    return _TRUTHS.get(text, text)


def _batches(frames: Iterable[_Frame]) -> Iterator[list[_Frame]]:
    """Join frames with the same columns, since one call of the parser for many is much faster."""
    batch: list[_Frame] = []
    atoms = 0
    for frame in frames:
        if batch and (atoms > _ATOMS_AT_ONCE or frame[1].get("Properties") != batch[0][1].get("Properties")):
            yield batch
            batch, atoms = [], 0
        batch.append(frame)
        atoms += len(frame[2])
    if batch:
        yield batch


def _parsed(batch: list[_Frame], path: Path) -> Iterator[Atoms]:
    properties = str(batch[0][1].get("Properties", _PLAIN_PROPERTIES))
    try:
        columns = _columns([line for _, _, lines in batch for line in lines], properties)
    except (ValueError, KeyError) as error:
        if len(batch) == 1:
            raise InputError(
                f"{path}, line {batch[0][0]}: the atoms of this frame do not fit {properties} ({error}). "
                "Correct them."
            ) from error
        # One at a time, to find the frame at fault.
        yield from (atoms for frame in batch for atoms in _parsed([frame], path))
        return
    moves, end = columns.pop("move_mask", None), 0
    for _, info, lines in batch:
        part = slice(end, end := end + len(lines))
        cell = info.pop("Lattice", None)
        atoms = Atoms(cell=cell, pbc=info.pop("pbc", cell is not None))
        atoms.arrays = {name: column[part].copy() for name, column in columns.items()}
        info.pop("Properties", None)
        atoms.info = info
        if moves is not None and not moves[part].all():
            _constrain(atoms, ~moves[part])
        yield atoms


def _columns(lines: list[str], properties: str) -> dict[str, np.ndarray]:
    dtype, width = _layout(properties)
    if any(map(str.isspace, lines)):
        raise ValueError("a line is empty")
    table = np.loadtxt(lines, dtype, comments=None, usecols=range(width), ndmin=1)
    columns = {name: table[name] for name in dtype.names or ()}
    for name, column in columns.items():
        if column.dtype == _TYPES["L"]:
            columns[name] = np.isin(column, ("T", "True", "true", "TRUE"))
    if (species := columns.pop("species", None)) is not None:
        symbols = species.tolist()
        known = {symbol: atomic_numbers[symbol.capitalize()] for symbol in set(symbols)}
        columns["numbers"] = np.array([known[symbol] for symbol in symbols])
    return {"numbers": columns["numbers"], "positions": columns["positions"]} | columns


@lru_cache(maxsize=64)
def _layout(properties: str) -> tuple[np.dtype[np.void], int]:
    words = properties.split(":")
    fields = list(zip(words[::3], words[1::3], map(int, words[2::3]), strict=True))
    dtype = [(_ARRAYS.get(name, name), _TYPES[kind], (n,) if n > 1 else ()) for name, kind, n in fields]
    return np.dtype(dtype), sum(count for _, _, count in fields)


def _constrain(atoms: Atoms, fixed: np.ndarray) -> None:
    from ase.constraints import FixAtoms, FixCartesian  # These import scipy, which is slow.

    if fixed.ndim == 1:
        atoms.constraints = [FixAtoms(mask=fixed)]
    else:
        atoms.constraints = [FixCartesian(site, mask=axes) for site, axes in enumerate(fixed)]


def _by_ase(path: Path) -> Iterator[Atoms]:
    import ase.db
    import ase.io

    try:
        if path.suffix.lower() in (".db", ".json"):
            for row in ase.db.connect(path).select():
                atoms = row.toatoms()
                per_atom = {key: a for key, a in row.data.items() if np.shape(a) == (len(atoms),)}
                atoms.arrays |= {key: np.asarray(array) for key, array in per_atom.items()}
                atoms.info = {"id": str(row.id), **row.key_value_pairs}
                yield with_results(atoms)
        else:
            yield from map(with_results, ase.io.iread(path, ":", do_not_split_by_at_sign=True))
    except Exception as error:  # ASE lets through whatever its readers raise
        raise InputError(
            f"{path}: cannot read structures from it ({type(error).__name__}: {error}). "
            "Give an extxyz, CIF, POSCAR or traj file, or an ASE database."
        ) from error


def with_results(atoms: Atoms) -> Atoms:
    """Return a copy whose calculator's energy, charges and moments are in `info` and `arrays`."""
    results, copy = getattr(atoms.calc, "results", {}), atoms.copy()
    if "energy" in results:
        copy.info.setdefault("energy", results["energy"])
    copy.arrays |= {name: np.array(results[name]) for name in ("charges", "magmoms") if name in results}
    return copy  # type: ignore[no-any-return]
