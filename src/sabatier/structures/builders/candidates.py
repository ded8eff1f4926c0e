"""Every structure of a screen: bare catalysts, adsorbates on their sites, and free molecules."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Literal

import numpy as np
from ase import Atoms

from sabatier.core.errors import InputError, listing
from sabatier.core.parallel import Progress
from sabatier.structures.builders.placement import place
from sabatier.structures.builders.pockets import Pockets, pockets_of
from sabatier.structures.builders.shapes import Shape
from sabatier.structures.builders.sites import UP
from sabatier.structures.builders.slab import ABOVE, Catalyst, Family
from sabatier.structures.covered import Covered
from sabatier.structures.geometry import Floats

Role = Literal["surface", "adsorbate", "molecule", "approach", "support", "atom", "bulk"]

MOST_CANDIDATES = 500_000
APPROACH = (6.5, 6.0, 5.5, 5.0, 4.5, 4.0)  # Å above the site
HEADROOM = 2.0  # Å between an adsorbate and the top of the cell
_BATCH = 50  # catalysts


@dataclass(frozen=True, eq=False, slots=True)
class Candidate:
    """One structure. It shares its slab with its siblings, so that very many fit in memory."""

    id: str
    role: Role
    catalyst: Catalyst
    shape: Shape | None = None
    positions: Floats | None = None
    site: str | None = None
    site_atoms: str | None = None
    height: float | None = None

    def frame(self) -> Covered:
        if self.shape is None or self.positions is None:
            return Covered(self.catalyst.atoms, np.zeros(0, dtype=int), np.zeros((0, 3)))
        return Covered(self.catalyst.atoms, self.shape.numbers, self.positions)

    def atoms(self) -> Atoms:
        atoms = self.frame().atoms()
        atoms.info["id"] = self.id
        return atoms


def molecule_candidate(name: str, box: Atoms) -> Candidate:
    return Candidate(f"gas_{slug(name)}", "molecule", Catalyst(name, box, (), {}))


def surface_candidates(
    family: Family, shapes: Sequence[Shape], *, approach: bool = False, progress: Progress | None = None
) -> tuple[list[Candidate], list[str]]:
    """Return each bare catalyst followed by its adsorbates, and notes on those that found no place."""
    catalysts = _within_limit(family, len(shapes) * (1 + approach * len(APPROACH)))
    candidates: list[Candidate] = []
    homeless: dict[str, list[str]] = defaultdict(list)
    crowded: Counter[str] = Counter()
    for done, (catalyst, found) in enumerate(
        zip(catalysts, _cover(catalysts, shapes, approach), strict=True), start=1
    ):
        candidates.append(Candidate(f"{slug(catalyst.name)}_bare", "surface", catalyst))
        _check_headroom(catalyst, found)
        candidates += found
        placed = Counter(candidate.shape for candidate in found if candidate.role == "adsorbate")
        for shape in shapes:
            if placed[shape]:
                crowded[shape.name] += len(catalyst.sites) - placed[shape]
            else:
                homeless[shape.name].append(catalyst.name)
        if progress:
            progress(done, len(catalysts))
    notes = [f"{name} has no site on {listing(where)}." for name, where in homeless.items()]
    if any(len(where) == len(catalysts) for where in homeless.values()):
        raise InputError(f"{' '.join(notes)} Give a larger --size, other sites or another surface.")
    if skipped := [f"{name} ({count:,})" for name, count in (+crowded).items()]:
        notes.append(f"Some sites are too tight or too wide, and are left out, for {listing(skipped)}.")
    return candidates, notes


def _within_limit(family: Family, each_site: int) -> list[Catalyst]:
    """Make the catalysts, and stop as soon as it is plain that they give too many candidates."""
    catalysts: dict[str, Catalyst] = {}
    total = 0
    for catalyst in family:
        # Some file systems do not tell capitals from small letters.
        if (twin := catalysts.setdefault(slug(catalyst.name).lower(), catalyst)) is not catalyst:
            raise InputError(f"{twin.name} and {catalyst.name} would share their ids. Rename or drop one.")
        total += 1 + each_site * len(catalyst.sites)
        expected = max(total, total * family.count // len(catalysts))
        # The margin allows for first catalysts that have more sites than the rest.
        if max(total, family.count, expected / 1.2) > MOST_CANDIDATES:
            raise InputError(
                f"This would give about {expected:,} candidates; the limit is {MOST_CANDIDATES:,}. "
                "Build it in parts, or with fewer adsorbates or --sites."
            )
    return list(catalysts.values())


def _cover(
    catalysts: Sequence[Catalyst], shapes: Sequence[Shape], approach: bool
) -> Iterator[list[Candidate]]:
    """Yield the covered structures of each catalyst. A slab alone has too few sites to keep numpy busy."""
    for start in range(0, len(catalysts), _BATCH):
        batch = catalysts[start : start + _BATCH]
        parts = [pockets_of(each.atoms, each.sites) for each in batch if each.sites and shapes]
        if not parts:
            yield from ([] for _ in batch)
            continue
        pockets = Pockets.joined(parts)
        placed = {shape: place(shape, pockets) for shape in shapes}
        for catalyst, end in zip(batch, accumulate(len(each.sites) for each in batch), strict=True):
            rows = slice(end - len(catalyst.sites), end)
            own = {shape: positions[rows] for shape, positions in placed.items()}
            yield list(_named(catalyst, own, pockets.centres[rows, 2], APPROACH if approach else ()))


def _named(
    catalyst: Catalyst, placed: Mapping[Shape, Floats], levels: Floats, heights: Sequence[float]
) -> Iterator[Candidate]:
    """Give each placed adsorbate its id, and follow it with its images at `heights` above its site."""
    symbols = catalyst.atoms.get_chemical_symbols()
    seen: Counter[str] = Counter()
    sites = []
    for site in catalyst.sites:
        name = site.name(symbols)
        seen[name] += 1
        label = slug(name) + (f"-{seen[name]}" if seen[name] > 1 else "")
        sites.append((label, name, " ".join(map(str, site.atoms.tolist()))))
    for shape, poses in placed.items():
        stem = f"{slug(catalyst.name)}_{slug(shape.name)}"
        for row in np.flatnonzero(~np.isnan(poses[:, 0, 0])).tolist():
            (label, name, members), positions = sites[row], poses[row]
            yield Candidate(f"{stem}_{label}", "adsorbate", catalyst, shape, positions, name, members)
            for height in heights:
                raised = positions + UP * (levels[row] + height - positions[list(shape.anchors), 2].mean())
                yield Candidate(
                    f"{stem}_{label}_z{height}", "approach", catalyst, shape, raised, name, members, height
                )


def _check_headroom(catalyst: Catalyst, found: Sequence[Candidate]) -> None:
    heights = [candidate.positions[:, 2] for candidate in found if candidate.positions is not None]
    excess = np.concatenate([[0], *heights]).max() + HEADROOM - catalyst.atoms.cell[2, 2]
    if excess > 0:
        raise InputError(
            f"An adsorbate on {catalyst.name} nearly reaches the top of the cell. "
            f"Give {np.ceil(excess / ABOVE):g} Å more --vacuum."
        )


@lru_cache(maxsize=4096)
def slug(name: str) -> str:
    """Keep only what is safe in a folder's name on every system."""
    return re.sub(r"[^A-Za-z0-9.]+", "-", name).strip("-.") or "slab"
