"""A network's features: the curves of each distinct atom, held once however many rows it is in."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sabatier.io.dataset import Densities, DosLayout
from sabatier.learning.dos.channels import parse_channel
from sabatier.learning.dos.learner import adsorbate_codes
from sabatier.learning.dos.reading import DosInput, blocks, densities_of
from sabatier.learning.examples import Examples, Floats, Rows


@dataclass(frozen=True, eq=False)
class Curves:
    """All curves are still on the data's own grid.

    Attributes:
        table: [atom, curve, energy]. The first atom is empty.
        atoms: [row, image, slot], into `table`. Image 0 is the bare site, and any others are approach images.
        codes: [adsorbate], as `adsorbate_codes` gives them.
        free: [adsorbate, atom, curve, energy], of each free adsorbate.
        adsorbates: [row], into those two.
    """

    energy: Floats
    table: Densities
    atoms: Rows
    codes: NDArray[np.int64]
    free: Densities
    adsorbates: Rows

    def __len__(self) -> int:
        return len(self.atoms)

    def __getitem__(self, rows: Rows, /) -> "Curves":
        return replace(self, atoms=self.atoms[rows], adsorbates=self.adsorbates[rows])


def read_curves(reading: DosInput, examples: Examples, spins: Sequence[float], free_atoms: int) -> Curves:
    """`spins` weighs up and down. `free_atoms` of each adsorbate are kept."""
    dos, layout = densities_of(examples)
    images = dict.fromkeys(one.part for one in map(parse_channel, layout.channels) if one.is_image)
    parts = ["site", *images] if reading.by_atom else ["site"]
    mixings = [
        np.tensordot(spins, reading.mixing(layout.channels, examples.source, part), (0, 1)) for part in parts
    ]
    atoms = np.zeros((len(dos), len(parts), max(map(len, mixings))), dtype=np.intp)
    table = [np.zeros((len(reading.curves), len(layout.energy)), dtype=np.float32)]
    known, done = {_digest(table[0]): 0}, 0
    for block in blocks(dos):
        for image, mixing in enumerate(mixings):
            mixed = mixing.astype(np.float32) @ block[:, None] + np.float32(0)  # the sum turns -0 into 0
            for row, slot in np.ndindex(mixed.shape[:2]):
                atoms[done + row, image, slot] = known.setdefault(_digest(mixed[row, slot]), len(table))
                if len(known) > len(table):
                    table.append(mixed[row, slot].copy())
        done += len(block)
    codes, first, adsorbates = np.unique(adsorbate_codes(examples), return_index=True, return_inverse=True)
    names = examples.kinds[first]
    free = [_free(reading, layout, *one, spins, free_atoms) for one in zip(names, codes, strict=True)]
    return Curves(layout.energy, np.stack(table), atoms, codes, np.stack(free), adsorbates)


def _digest(curves: Densities) -> bytes:
    return hashlib.sha1(curves.data, usedforsecurity=False).digest()


def _free(
    reading: DosInput, layout: DosLayout, name: str, code: int, spins: Sequence[float], count: int
) -> Densities:
    """An adsorbate without a DOS gets peaks that follow from its name, so that it can be told from others."""
    curves = np.zeros((count, len(reading.curves), len(layout.energy)), dtype=np.float32)
    if reading.by_atom and name in layout.adsorbates:
        mixing = np.tensordot(spins, reading.mixing(layout.adsorbate_channels), (0, 1))[:count]
        curves[: len(mixing)] = mixing @ np.nan_to_num(layout.adsorbates[name])
    elif count:
        low, high = reading.window
        places = low + (high - low) * np.frombuffer(int(code).to_bytes(4), np.uint8) / 255
        curves[0] = np.exp(-4 * (layout.energy - places[:, None]) ** 2).sum(axis=0)
    return curves
