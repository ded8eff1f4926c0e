"""The portraits of the best catalysts as plain data for the page's script, within a size limit."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from ase import Atoms
from ase.data import chemical_symbols, covalent_radii
from ase.data.colors import jmol_colors
from matplotlib.colors import to_hex
from numpy.typing import ArrayLike

from sabatier.electronic import Dos
from sabatier.electronic.dos import SPINS
from sabatier.report.portraits import Portrait, Portraits, State
from sabatier.report.typography import printable, with_symbols
from sabatier.structures.covered import ADSORBATE_TAG

MAX_PORTRAITS = 2500
# Of JSON, which the page's compression cuts to about a third.
MAX_BYTES = 8_000_000
_GRID = np.linspace(-10, 5, 151)  # eV from the Fermi level
_MOST_SITES = 12


def gallery(portraits: Portraits, names: Sequence[str]) -> dict[str, Any] | None:
    """Encode a portrait for each of the first `names`. Return None if all of them are empty."""
    rows: list[dict[str, Any]] = []
    elements: set[int] = set()
    size = 0
    for portrait in portraits(names[:MAX_PORTRAITS]):
        row = _portrait(portrait)
        if (size := size + len(json.dumps(row, separators=(",", ":")))) > MAX_BYTES:
            break
        rows.append(row)
        elements.update(z for state in row["states"] for z in state.get("numbers", ()))
    if not any(row["states"] or row["dos"] for row in rows):
        return None
    looks = {z: [chemical_symbols[z], covalent_radii[z], _colour(z)] for z in sorted(elements)}
    return {"rows": rows, "elements": looks, "grid": _GRID[[0, -1]].tolist()}


def _portrait(portrait: Portrait) -> dict[str, Any]:
    states = [_state(species, state) for species, state in portrait.states.items()]
    return {"states": states, "dos": _curves(portrait.dos) if portrait.dos else []}


def _state(species: str, state: State) -> dict[str, Any]:
    content: dict[str, Any] = {"species": species, "caption": printable(state.caption, 300)}
    if state.atoms is not None:
        content |= _structure(state.atoms)
    if state.sites:
        lowest = sorted(state.sites, key=lambda site: (not site.chosen, site.energy))[:_MOST_SITES]
        content["siteCount"] = len(state.sites)
        content["sites"] = [
            [printable(site, 28), *(round(end, 2) for end in ends), int(inside), int(chosen)]
            for site, *ends, inside, chosen in sorted(lowest, key=lambda site: site.energy)
        ]
    if state.explanation:
        content["why"] = with_symbols(printable(state.explanation.caption))
        content["parts"] = [[printable(name, 40), round(part, 2)] for name, part in state.explanation.parts]
    return content


def _structure(atoms: Atoms) -> dict[str, Any]:
    """Face the slab towards +z, with its adsorbate in the middle. Lengths are in hundredths of an Å."""
    added = atoms.get_tags() == ADSORBATE_TAG
    positions, vectors = atoms.positions, atoms.cell.array[atoms.pbc]
    middle = positions[added.argmax()] if added.any() else positions.mean(axis=0)
    positions = positions - middle
    if len(vectors):
        # The small shift keeps the atoms of a row that lies on the cell's edge on one side.
        positions -= np.round(positions @ np.linalg.pinv(vectors) + 0.02) @ vectors
    if len(vectors) == 2:
        up = np.cross(*vectors)
        if added.any() and not added.all():
            up *= 1 if (positions[added].mean(axis=0) - positions[~added].mean(axis=0)) @ up >= 0 else -1
        axes = np.array([vectors[0], np.cross(up, vectors[0]), up])
        turn = (axes / np.linalg.norm(axes, axis=1, keepdims=True)).T
        positions, vectors = positions @ turn, vectors @ turn
    return {
        "numbers": atoms.numbers.tolist(),
        "positions": _hundredths(positions.ravel()),
        "vectors": _hundredths(vectors),
    }


def _curves(dos: Dos) -> list[dict[str, Any]]:
    """Give each shell's density for each spin, as the mean over the site's atoms."""
    dos = dos.resample(_GRID)
    spins = SPINS if dos.spin_count == 2 else (None,)
    return [
        {
            "name": shell,
            "spins": _hundredths([dos.density(None, shell, spin=s) / len(dos.sites) for s in spins]),
        }
        for shell in "spdf"
        if any(orbital.startswith(shell) for orbital in dos.orbitals)
    ]


def _hundredths(values: ArrayLike) -> Any:
    return np.rint(100 * np.nan_to_num(values)).astype(int).tolist()


def _colour(number: int) -> str:
    return to_hex(jmol_colors[number] if number < len(jmol_colors) else "grey")
