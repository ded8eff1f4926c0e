"""From a data set's channels and grid to a model's. Both steps are linear, which `explain` relies on."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from pydantic import field_validator

from sabatier.collection.site_curves import ORBITALS, shared_orbitals
from sabatier.core.errors import InputError, listing
from sabatier.core.toml_file import Strict
from sabatier.electronic.band import Window
from sabatier.electronic.curves import rebin
from sabatier.electronic.selection import SHELLS
from sabatier.io.dataset import Densities, DosLayout
from sabatier.learning.dos.channels import curves_of, parse_channel
from sabatier.learning.examples import Examples, Floats, Rows

# Higher states depend on how many bands a run happened to have.
WIDEST: Window = (-14.0, 4.0)
# A DOS that ends below this is more likely in a band gap than out of bands.
LOWEST_TOP = 2.0
HIGHEST_BOTTOM = -5.0  # a model that read less would miss much of any d band
MOST_CURVES = 64
# A DOS that begins at over this share of its peak was cut, and did not just start. Where the grid begins
# too, far less shows it.
ABRUPT, ABRUPT_WITH_GRID = 0.05, 1e-3
_SPIN_SHARES = {"up": (1.0, 0.0), "down": (0.0, 1.0), None: (0.5, 0.5)}
_NUMBERS_AT_ONCE = 4_000_000


class DosInput(Strict):
    """What a model reads of a DOS.

    Attributes:
        window: In eV from the Fermi level.
        curves: The orbitals or shells of each atom or, unless `by_atom`, the data set's own channels.
        code: The program behind the training DOS, or "" if unknown.
        reach: The energy up to which every training row has states.
        most_atoms: In a site of the training data.
        polarised: Whether the two spins differ anywhere in the training data.
    """

    window: Window = WIDEST
    curves: tuple[str, ...] = ORBITALS
    by_atom: bool = True
    code: str = ""
    reach: float = WIDEST[1]
    most_atoms: int = 3
    polarised: bool = True

    @field_validator("window")
    @classmethod
    def _is_wide_enough(cls, window: Window) -> Window:
        if not 1 <= window[1] - window[0] <= 100:
            raise ValueError("give a low and a high end that are 1 to 100 eV apart")
        return window

    @staticmethod
    def suited(examples: Examples) -> dict[str, Any]:
        """Return the settings that read all of these examples."""
        dos, layout = densities_of(examples)
        refuse_negative(examples)
        channels = [parse_channel(name) for name in layout.channels]
        by_atom = all(channel.atom is not None for channel in channels)
        if not by_atom and len(channels) > MOST_CURVES:
            raise InputError(
                f"{examples.source} has {len(channels)} DOS channels, and {MOST_CURVES} is the limit. "
                "Sum some, or name all by atom, spin and orbital, as in atom0_up_dz2."
            )
        ends = np.concatenate([extent(block, layout.energy)[1] for block in blocks(dos)])
        if not len(ends := ends[~np.isnan(ends)]):
            raise InputError(f"{examples.source} has no row with a DOS. Collect runs that wrote one.")
        high = min(WIDEST[1], layout.energy[-1], max(LOWEST_TOP, np.quantile(ends, 0.1, method="lower")))
        cuts = np.concatenate([cut_at(block, layout.energy) for block in blocks(dos)])
        low = max(WIDEST[0], layout.energy[0], min(HIGHEST_BOTTOM, np.quantile(cuts, 0.9, method="higher")))
        return {
            "window": (round(float(low), 3), round(float(high), 3)),
            "curves": shared_orbitals([list(curves_of(layout.channels))]) if by_atom else layout.channels,
            "by_atom": by_atom,
            "code": examples.provenance.method.get("code", ""),
            "reach": round(float(min(high, ends.min())), 3),
            "most_atoms": 1 + max(channel.atom or 0 for channel in channels),
            "polarised": any(spin_excess(block, layout).any() for block in blocks(dos)),
        }

    def mixing(self, channels: Sequence[str], source: str = "The data", part: str = "site") -> Floats:
        """Return [atom, spin, curve, channel]: the share of each channel in each of the model's curves.

        Without spin, each spin has half. A whole shell is shared evenly among its orbitals.
        """
        if not self.by_atom:
            if missing := [name for name in self.curves if name not in channels]:
                raise InputError(
                    f"{source} lacks the DOS channels {listing(missing)}, which this model reads. "
                    "Give data laid out like its training data, or train a model on this data."
                )
            same = np.equal.outer(np.array(self.curves), np.array(channels))
            return np.array([[same / 2, same / 2]])
        parsed = enumerate(map(parse_channel, channels))
        own = [(index, one.atom, one) for index, one in parsed if one.atom is not None and one.part == part]
        if not own:
            raise InputError(
                f"{source} has the DOS channels {listing(channels)}, but this model reads those of single "
                "atoms, such as atom0_up_dz2. Give what `collect` writes, or train a model on this data."
            )
        shares = np.zeros((1 + max(atom for _, atom, _ in own), 2, len(self.curves), len(channels)))
        for index, atom, channel in own:
            held = SHELLS.get(channel.orbital, (channel.orbital,))
            overlaps = [sum(name in (one, one[0]) for one in held) / len(held) for name in self.curves]
            shares[atom, :, :, index] = np.outer(_SPIN_SHARES[channel.spin], overlaps)
        return shares


def densities_of(examples: Examples) -> tuple[Densities, DosLayout]:
    if examples.dos is None or examples.layout is None:
        raise InputError(f"{examples.source} has no DOS. Give a folder with dos.npz, as `collect` writes it.")
    energy = examples.layout.energy
    if len(energy) < 2 or not (np.diff(energy) > 0).all():
        raise InputError(f"{examples.source}: the energies of the DOS do not rise. Sort them, each once.")
    return examples.dos, examples.layout


def refuse_negative(examples: Examples) -> None:
    """Plots draw spin-down below the axis. Read so, it would cancel spin-up."""
    dos, layout = densities_of(examples)
    sums = np.concatenate([block.sum(axis=2) for block in blocks(dos)])
    for row, channel in np.argwhere(sums < -0.1 * np.abs(sums).max(axis=1, keepdims=True))[:1]:
        raise InputError(
            f"{examples.source}, id {examples.labels['id'].iloc[row]}: the DOS of {layout.channels[channel]} "
            "is negative. Give both spins as positive numbers."
        )


def blocks(dos: Densities) -> Iterator[Densities]:
    """Yield a few rows at a time, with 0 for each missing value, so that memory stays small."""
    for block in raw_blocks(dos):
        yield block if np.isfinite(block).all() else np.nan_to_num(block, posinf=0, neginf=0)


def raw_blocks(dos: Densities) -> Iterator[Densities]:
    size = max(1, _NUMBERS_AT_ONCE // (dos.shape[1] * dos.shape[2]))
    for start in range(0, max(len(dos), 1), size):
        yield dos[start : start + size]


def extent(dos: Densities, energy: Floats) -> tuple[Floats, Floats]:
    """Return the lowest and the highest energy at which each row has states, or NaN if it has none."""
    filled = np.asarray(dos.any(axis=1))
    empty = np.where(filled.any(axis=1), 0, np.nan)
    return energy[filled.argmax(axis=1)] + empty, energy[::-1][filled[:, ::-1].argmax(axis=1)] + empty


def cut_at(dos: Densities, energy: Floats) -> Floats:
    """Return the energy below which each row's states are missing, or −∞ if its bands begin as bands do."""
    total = np.abs(dos).sum(axis=1)
    first = (total > 0).argmax(axis=1)
    least = np.where(first == 0, ABRUPT_WITH_GRID, ABRUPT) * total.max(axis=1)
    onset = total[np.arange(len(dos)), first]
    return np.where(onset > least, energy[first], -np.inf)


def atom_counts(dos: Densities, layout: DosLayout) -> Rows:
    """Count each row's site atoms, up to the last one with states. A row without a DOS has none."""
    slots = np.array([1 + (parse_channel(name).atom or 0) for name in layout.channels])
    return np.asarray((dos.any(axis=2) * slots).max(axis=1))


def spin_excess(dos: Densities, layout: DosLayout) -> Any:
    """Tell for each row whether its two spins differ by over a twentieth of its states."""
    ups = [
        name
        for name in layout.channels
        if "_up_" in name and name.replace("_up_", "_down_") in layout.channels
    ]
    up = dos[:, [layout.channels.index(name) for name in ups]]
    down = dos[:, [layout.channels.index(name.replace("_up_", "_down_")) for name in ups]]
    return np.abs(up - down).sum(axis=(1, 2)) > 0.05 * np.abs(up + down).sum(axis=(1, 2))


def resampling(energy: Floats, grid: Floats) -> Floats:
    """Return the matrix [energy, grid] that moves a curve to `grid` and keeps its number of states."""
    return _resampling(np.asarray(energy, dtype=float).tobytes(), np.asarray(grid, dtype=float).tobytes())


@lru_cache(maxsize=4)
def _resampling(old: bytes, new: bytes) -> Floats:
    energy, grid = np.frombuffer(old), np.frombuffer(new)
    units = (np.eye(min(256, len(energy) - at), len(energy), at) for at in range(0, len(energy), 256))
    matrix = np.concatenate([rebin(block, energy, grid) for block in units])
    matrix.flags.writeable = False
    return matrix
