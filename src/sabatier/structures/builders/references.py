"""What the stability of a single atom is measured against: its emptied support, the free atom, the metal."""

from collections.abc import Iterator, Sequence

from ase import Atoms
from ase.build import bulk
from ase.collections import dcdft
from ase.data import atomic_numbers, ground_state_magnetic_moments

from sabatier.structures.builders.candidates import Candidate, Role, slug
from sabatier.structures.builders.given import GivenSlab
from sabatier.structures.builders.metals import fcc_constant, metal_names
from sabatier.structures.builders.single_atom import emptied
from sabatier.structures.builders.slab import Catalyst
from sabatier.structures.builders.supports import Support

# A cube would keep an open d shell degenerate, and so hold the atom above its ground state.
_BOX = (12.0, 12.5, 13.0)  # Å


def stability_references(
    metals: Sequence[str], supports: Sequence[Support | GivenSlab], vacuum: float
) -> Iterator[Candidate]:
    for support in supports:
        name = f"{slug(support.name)}_empty"
        yield _candidate(name, "support", emptied(support, vacuum), support=support.name)
    for metal in metal_names(metals):
        yield _candidate(f"atom_{metal}", "atom", free_atom(metal), metal=metal)
        yield _candidate(f"bulk_{metal}", "bulk", crystal(metal), metal=metal)


def free_atom(metal: str) -> Atoms:
    """Return one atom in a box, with the unpaired electrons of its ground state."""
    number = atomic_numbers[metal]
    moment = ground_state_magnetic_moments[number]
    # ASE lists 1 for Ce, which an even number of electrons cannot give.
    atom = Atoms(metal, cell=_BOX, tags=[0], magmoms=[moment + (moment + number) % 2])
    atom.center()
    return atom


def crystal(metal: str) -> Atoms:
    """Return the PBE crystal of the Δ-codes benchmark, or fcc for La to Yb, which it leaves out."""
    found = dcdft[metal] if dcdft.has(metal) else bulk(metal, "fcc", a=fcc_constant(metal), cubic=True)
    # A calculation loses a moment more easily than it finds one.
    moments = 1.3 * found.get_initial_magnetic_moments()
    tags = [0] * len(found)
    return Atoms(found.numbers, found.positions, cell=found.cell, pbc=True, tags=tags, magmoms=moments)


def _candidate(name: str, role: Role, atoms: Atoms, **metadata: str) -> Candidate:
    return Candidate(name, role, Catalyst(name, atoms, (), metadata))
