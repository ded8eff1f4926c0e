"""The electronic density of states of one calculation."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sabatier.core.display import Displayed
from sabatier.core.errors import InputError
from sabatier.electronic.band import Band, Window, describe_band
from sabatier.electronic.curves import Floats, rebin
from sabatier.electronic.gap import gap_of_density
from sabatier.electronic.selection import Orbitals, Sites, pick_orbitals, pick_sites

# None is the sum of both.
Spin = Literal["up", "down"] | None
SPINS: tuple[Literal["up"], Literal["down"]] = ("up", "down")


@dataclass(frozen=True, eq=False)
class Dos(Displayed):
    """Densities of states in states/eV. Spin-down is positive, and NaN is a missing value.

    Methods take sites as an index from 0, a range ("4-7"), an element or a list of these, and
    orbitals as a shell ("d"), one orbital ("dz2") or a list. They sum over what is chosen.

    Attributes:
        energies: The grid, in eV from the Fermi level.
        densities: [site, spin, orbital, energy]. A run without spin, or with non-collinear spins,
            has one channel that holds all electrons.
        orbitals: The name of each orbital.
        sites: The index in the structure of each site.
        elements: The element of each site, if known.
        total: [spin, energy] for the whole cell, if known.
        fermi_level: What was subtracted from the code's own energies. None if no file states it:
            `energies` are then as written, and descriptors are refused.
        source: The file, for messages.
        notes: What the reader changed or found doubtful.
    """

    energies: Floats = field(repr=False)
    densities: Floats = field(repr=False)
    orbitals: tuple[str, ...]
    sites: tuple[int, ...]
    elements: tuple[str, ...] | None = None
    total: Floats | None = field(default=None, repr=False)
    fermi_level: float | None = 0.0
    source: str = "The DOS"
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        grid = self.energies
        # Equal neighbours pass, since files round a fine grid.
        if len(grid) < 2 or not (np.isfinite(grid).all() and np.all(np.diff(grid) >= 0) and np.ptp(grid)):
            raise InputError(f"{self.source}: the energies do not rise. Write the file again.")
        shape = (len(self.sites), self.spin_count, len(self.orbitals), len(grid))
        if self.densities.shape != shape:
            raise InputError(
                f"{self.source}: the densities have shape {self.densities.shape}, "
                f"but [site, spin, orbital, energy] needs {shape}."
            )

    @property
    def spin_count(self) -> int:
        return int(self.densities.shape[1])

    def select(self, sites: Sites) -> Self:
        """Keep only some sites. They keep their indices."""
        rows = pick_sites(sites, self.sites, self.elements, self.source)
        return replace(
            self,
            densities=self.densities[rows],
            sites=tuple(self.sites[row] for row in rows),
            elements=self.elements and tuple(self.elements[row] for row in rows),
        )

    def density(self, sites: Sites = None, orbitals: Orbitals = None, *, spin: Spin = None) -> Floats:
        """Return the sum over sites and orbitals at each energy. Without spin, each spin has half."""
        rows = pick_sites(self.sites if sites is None else sites, self.sites, self.elements, self.source)
        columns = pick_orbitals(orbitals, self.orbitals, self.source)
        summed: Floats = self.densities[np.ix_(rows, self._channels(spin), columns)].sum(axis=(0, 1, 2))
        return summed / 2 if spin and self.spin_count == 1 else summed

    def covered(self, window: Window | None) -> Window:
        """Cut a window to the grid, and refuse one that is empty. None is the whole grid."""
        self._need_fermi_level()
        first, last = float(self.energies[0]), float(self.energies[-1])
        low, high = (first, last) if window is None else map(float, window)
        if self._inside((low, high)).sum() < 2:
            raise InputError(
                f"{self.source}: the window {low:g} to {high:g} eV holds fewer than two points. "
                f"Give a low and a high end within {first:.2f} to {last:.2f} eV."
            )
        return max(low, first), min(high, last)

    def band(self, sites: Sites, orbitals: Orbitals, window: Window | None = None, spin: Spin = None) -> Band:
        """Return every descriptor of a band inside `window`, which is the whole grid if None."""
        window = self.covered(window)
        inside = self._inside(window)
        return describe_band(self.energies[inside], self.density(sites, orbitals, spin=spin)[inside], window)

    def band_center(
        self, sites: Sites, orbitals: Orbitals, window: Window | None = None, spin: Spin = None
    ) -> float:
        """The mean energy of a band, in eV from the Fermi level."""
        return self.band(sites, orbitals, window, spin).center

    def band_width(
        self, sites: Sites, orbitals: Orbitals, window: Window | None = None, spin: Spin = None
    ) -> float:
        """The standard deviation of a band, in eV."""
        return self.band(sites, orbitals, window, spin).width

    def band_skewness(
        self, sites: Sites, orbitals: Orbitals, window: Window | None = None, spin: Spin = None
    ) -> float:
        """The standardised third moment of a band."""
        return self.band(sites, orbitals, window, spin).skewness

    def band_kurtosis(
        self, sites: Sites, orbitals: Orbitals, window: Window | None = None, spin: Spin = None
    ) -> float:
        """The standardised fourth moment of a band, which is 3 for a Gaussian."""
        return self.band(sites, orbitals, window, spin).kurtosis

    def band_filling(
        self, sites: Sites, orbitals: Orbitals, window: Window | None = None, spin: Spin = None
    ) -> float:
        """The share of a band's states below the Fermi level, from 0 to 1."""
        return self.band(sites, orbitals, window, spin).filling

    def band_upper_edge(
        self, sites: Sites, orbitals: Orbitals, window: Window | None = None, spin: Spin = None
    ) -> float:
        """The highest peak of a band's Hilbert transform, in eV from the Fermi level."""
        return self.band(sites, orbitals, window, spin).upper_edge

    def band_gap(self, spin: Spin = None) -> float:
        """Estimate the gap from the total DOS, in eV: 0 for a metal, NaN if unknown.

        Smearing narrows it, and few k-points or a coarse grid widen it. Prefer a run's own `band_gap`,
        which comes from its eigenvalues.
        """
        channels = self._channels(spin)
        self._need_fermi_level()
        return (
            np.nan if self.total is None else gap_of_density(self.energies, self.total[channels].sum(axis=0))
        )

    def resample(self, grid: ArrayLike) -> Self:
        """Move to another grid and keep the number of states. Beyond the old grid there are none."""
        self._need_fermi_level()
        energies = np.asarray(grid, dtype=float)
        if energies.ndim != 1 or len(energies) < 2 or not np.all(np.diff(energies) > 0):
            raise InputError("A grid needs two or more rising energies, such as np.linspace(-10, 5, 301).")
        return replace(
            self,
            energies=energies,
            densities=rebin(self.densities, self.energies, energies),
            total=None if self.total is None else rebin(self.total, self.energies, energies),
        )

    def _inside(self, window: Window) -> NDArray[np.bool_]:
        # The margin keeps a point that lies on the edge but for round-off.
        return (self.energies >= window[0] - 1e-9) & (self.energies <= window[1] + 1e-9)

    def _channels(self, spin: Spin) -> list[int]:
        if spin not in (None, *SPINS):
            raise InputError(f"{spin!r} is not a spin. Give 'up', 'down', or None for their sum.")
        return [SPINS.index(spin)] if spin and self.spin_count == 2 else list(range(self.spin_count))

    def _need_fermi_level(self) -> None:
        if self.fermi_level is None:
            raise InputError(
                f"{self.source} does not state the Fermi level. Put the output of pw.x or dos.x beside it, "
                "or give --fermi-level (in Python, read_dos(..., fermi_level=...))."
            )
