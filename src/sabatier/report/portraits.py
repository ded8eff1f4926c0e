"""What the page shows of one catalyst beside its numbers. Any part may be absent."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ase import Atoms

from sabatier.electronic import Dos


class SiteEnergy(NamedTuple):
    """A predicted free energy and its 90 % interval, in eV. The `chosen` site is the most stable."""

    site: str
    energy: float
    low: float
    high: float
    in_domain: bool
    chosen: bool


@dataclass(frozen=True)
class Explanation:
    """Named `parts` of an energy, in eV, and a `caption` on what they are."""

    caption: str
    parts: Sequence[tuple[str, float]]


@dataclass(frozen=True)
class State:
    """The surface, bare or with one adsorbate, whose atoms have tag 2."""

    caption: str
    atoms: Atoms | None = None
    sites: Sequence[SiteEnergy] = ()
    explanation: Explanation | None = None


@dataclass(frozen=True)
class Portrait:
    """`states` go by species, with `*` for the bare surface. `dos` is that of the site's atoms."""

    states: Mapping[str, State] = field(default_factory=dict)
    dos: Dos | None = None


# Is given names, best first, and yields a portrait for each. The page may stop asking at any time.
Portraits = Callable[[Sequence[str]], Iterable[Portrait]]
