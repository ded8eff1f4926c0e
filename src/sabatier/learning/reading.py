"""Turn DATA, as `train`, `evaluate` and `predict` take it, into `Examples`."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

from sabatier.core.errors import InputError, listing, suggest
from sabatier.core.parallel import Progress
from sabatier.io.dataset import LABELS, STRUCTURES
from sabatier.learning.examples import Examples, Floats
from sabatier.learning.formulas.columns import matches, position
from sabatier.learning.groups import with_groups
from sabatier.learning.identity import with_adsorbates
from sabatier.learning.sources import Input, Opened, open_data
from sabatier.structures.builders.candidates import Role

Data = Input | Examples
Targets = str | Sequence[str] | None

USUAL_TARGET = "energy_ads"
BLOCK_ATOMS = 60_000
SITES = "sites"  # the folder in which `collect` keeps its per-atom labels
_NOT_TARGETS = {"numbers", "positions", "tags", "initial_magmoms", "initial_charges", "masses"}


def read_examples(data: Data, target: Targets = None, per_site: bool | None = None) -> Examples:
    """Read all rows, and the values of `target`: columns of the labels, or per-atom arrays.

    `data` is a data-set folder, a structure file, an ASE database, a table, `Atoms`, or `Examples`.
    Rows that are bare surfaces or gas molecules by their `role` are left out, unless `per_site`.
    """
    targets = tuple(dict.fromkeys([target] if isinstance(target, str) else target or ()))
    if isinstance(data, Examples):
        examples = data
    else:
        opened = _open(data, targets, per_site)
        if (whole := next(opened.blocks(math.inf), None)) is None:
            raise InputError(f"{opened.name} holds no structures. Check the file.")
        examples = whole
    if targets and (targets != examples.targets or examples.values is None):
        examples = _with_values(examples, targets)
    elif per_site is not None and per_site != examples.per_site:
        examples = replace(examples, per_site=per_site, targets=(), values=None)
    return with_groups(_complete(_checked(_without_other_roles(examples))))


def stream_examples(
    data: Data, per_site: bool = False, atoms: int = BLOCK_ATOMS, progress: Progress | None = None
) -> Iterator[Examples]:
    """Yield the rows without their values, in blocks of about so many atoms, holding one at a time."""
    if isinstance(data, Examples):
        name, total = data.source, len(data)
        size = max(1, atoms * len(data) // max(1, sum(map(len, data.structures or ()))))
        blocks = (data[np.arange(start, min(start + size, len(data)))] for start in range(0, len(data), size))
    else:
        opened = _open(data, (), per_site)
        name, blocks = opened.name, (block for block in opened.blocks(atoms))
        total = 0 if opened.labels is None else len(opened.labels)
    count = done = 0
    for block in blocks:
        if progress and total:
            progress(done, total)
        done += len(block)
        block = _without_other_roles(replace(block.unlabelled(), per_site=per_site))
        if len(block):
            count += 1
            yield _complete(block if "group" in block.labels else _ungrouped(block))
    if not count:
        raise _nothing_in(name)


def _ungrouped(examples: Examples) -> Examples:
    return replace(examples, labels=examples.labels.assign(group=""))


def _open(data: Input, targets: Sequence[str], per_site: bool | None) -> Opened:
    """Open a folder's `sites` instead, if it has them and the folder's own labels are not what is wanted."""
    if not isinstance(data, str | os.PathLike) or not Path(data, SITES, STRUCTURES).exists():
        return open_data(data, targets)
    if not per_site and Path(data, LABELS).exists():
        opened = open_data(data, targets)
        columns = [] if opened.labels is None else list(opened.labels.columns)
        if all(matches(name, columns) or name == USUAL_TARGET for name in targets):
            return opened
    return open_data(Path(data, SITES), targets)


def _without_other_roles(examples: Examples) -> Examples:
    if examples.per_site or "role" not in examples.labels:
        return examples
    wanted, roles = ("adsorbate", *["approach"] * (examples.values is not None)), examples.labels["role"]
    return examples[np.flatnonzero(roles.isin(wanted) | ~roles.isin(get_args(Role)))]


def _checked(examples: Examples) -> Examples:
    if not len(examples):
        raise _nothing_in(examples.source)
    return examples


def _nothing_in(source: str) -> InputError:
    return InputError(f"{source} has no rows, or none with an adsorbate. Build it with --adsorbates.")


def _complete(examples: Examples) -> Examples:
    if examples.per_site and examples.structures is None:
        raise InputError(f"{examples.source} has no structures, and so no atoms. Give a structure file.")
    for name, atoms in zip(examples.labels["id"], examples.structures or (), strict=False):
        cell = atoms.cell.array
        if not (len(atoms) and np.isfinite(atoms.positions).all() and np.isfinite(cell).all()):
            raise InputError(f"{examples.source}, id {name}: an atom has no position. Correct or remove it.")
        if not cell[atoms.pbc].any(axis=1).all():
            raise InputError(f"{examples.source}, id {name}: a periodic axis has no length. Give the cell.")
        if shared := _shared_site(atoms.info.get("occupancy")):
            raise InputError(
                f"{examples.source}, id {name}: a site is partly occupied ({shared}). "
                "Give an ordered cell, with one whole atom on each site."
            )
    return with_adsorbates(examples)


def _shared_site(occupancy: object) -> str:
    """Describe the first site of a CIF that is not full. ASE gives it whole to its commonest element."""
    for site in occupancy.values() if isinstance(occupancy, dict) else ():
        if any(isinstance(share, float) and 0.01 < share < 0.99 for share in site.values()):
            return ", ".join(f"{element} {share}" for element, share in site.items())
    return ""


def _with_values(examples: Examples, targets: tuple[str, ...]) -> Examples:
    columns = [str(name) for name in examples.labels]
    arrays = sorted({name for atoms in examples.structures or () for name in atoms.arrays} - _NOT_TARGETS)
    for name in targets:
        if not matches(name, columns) and not matches(name, arrays):
            choices = [*map(str, examples.labels.select_dtypes("number")), *arrays]
            cure = suggest(name, choices) if choices else "Add a column, or a per-atom array, of that name."
            raise InputError(f"{examples.source} has no target {name!r}. {cure}")
    if all(matches(name, columns) for name in targets):
        named = tuple(columns[position(name, columns, examples.source)] for name in targets)
        values, per_site = [_of_rows(examples, name) for name in named], False
    elif all(matches(name, arrays) for name in targets):
        named = tuple(arrays[position(name, arrays, examples.source)] for name in targets)
        values, per_site = [_of_atoms(examples, name) for name in named], True
    else:
        raise InputError(
            f"Some of {listing(targets)} belong to rows and some to atoms. Train a model for each."
        )
    return replace(examples, targets=named, values=np.column_stack(values), per_site=per_site)


def _of_rows(examples: Examples, name: str) -> Floats:
    cells = examples.labels[name]
    values = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
    if (wrong := cells.notna().to_numpy() & ~np.isfinite(values)).any():
        row = int(wrong.argmax())
        raise InputError(
            f"{examples.source}, id {examples.labels['id'].iloc[row]}: {name} is {cells.iloc[row]}, "
            "which is not a number. Correct it, or leave it empty."
        )
    return values


def _of_atoms(examples: Examples, name: str) -> Floats:
    parts = []
    for row, atoms in zip(examples.labels["id"], examples.structures or (), strict=True):
        array = atoms.arrays[name] if name in atoms.arrays else np.full(len(atoms), np.nan)
        if array.ndim != 1 or array.dtype.kind not in "fiu" or np.isinf(array).any():
            raise InputError(
                f"{examples.source}, id {row}: {name} is not one finite number an atom. Use NaN for no label."
            )
        parts.append(array)
    return np.concatenate(parts, dtype=float)
