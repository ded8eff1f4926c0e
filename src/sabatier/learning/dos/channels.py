"""What the names of a data set's curves mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sabatier.electronic.selection import REAL_ORBITALS, SHELLS
from sabatier.learning.examples import Rows

_OF_ATOM = re.compile(r"(?:(image[0-9]{1,2})_)?atom([0-9]{1,3})_(?:(up|down)_)?(.+)")
_ORBITALS = {*SHELLS, *REAL_ORBITALS}


@dataclass(frozen=True)
class Channel:
    """One curve of a row.

    Attributes:
        part: What it belongs to: "site", an approach image such as "image1", or a data set's own word.
        atom: Which atom of the site. None if the data set does not tell atoms apart.
        spin: "up", "down", or None for both.
        orbital: An orbital, a shell, or "all".
    """

    part: str
    atom: int | None
    spin: str | None
    orbital: str

    @property
    def is_image(self) -> bool:
        return self.atom is not None and self.part != "site"


@lru_cache(maxsize=4096)
def parse_channel(name: str) -> Channel:
    """Read `atom1_up_dz2` or `atom1_d`, and any other name as well as it can: `top_d`, `O_2p`, `site`."""
    if (found := _OF_ATOM.fullmatch(name)) and found[4] in _ORBITALS:
        return Channel(found[1] or "site", int(found[2]), found[3], found[4])
    part, _, last = name.rpartition("_")
    if (orbital := last.lstrip("1234567")) in _ORBITALS:
        return Channel(part or "site", None, None, orbital)
    return Channel(name, None, None, "all")


def curves_of(channels: Sequence[str]) -> dict[str, Rows]:
    """Return the channels of each orbital, over all atoms and spins. Any other channel stands for itself."""
    found: dict[str, list[int]] = {}
    for index, name in enumerate(channels):
        if not (channel := parse_channel(name)).is_image:
            found.setdefault(name if channel.atom is None else channel.orbital, []).append(index)
    return {name: np.array(indices, dtype=np.intp) for name, indices in found.items()}
