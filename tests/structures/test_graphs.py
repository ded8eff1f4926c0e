import numpy as np
import pytest
from ase import Atoms
from ase.build import bulk, fcc111, molecule
from ase.neighborlist import neighbor_list
from hypothesis import given, settings
from hypothesis import strategies as st

from sabatier import InputError
from sabatier.structures.graphs import build_graphs


def edges(first, second, vectors):
    """Edges in an order that does not depend on the search."""
    table = np.column_stack([first, second, vectors])
    return table[np.lexsort((table[:, 2:] @ [1, np.e, np.pi], second, first))]


def edges_of(graphs):
    return edges(graphs.first, graphs.second, graphs.vectors)


@st.composite
def structures(draw):
    random = np.random.default_rng(draw(st.integers(0, 10_000)))
    cell = np.diag(random.uniform(2.5, 12, 3) * random.choice([-1, 1], 3)) + random.uniform(-0.8, 0.8, (3, 3))
    cell[1] += draw(st.integers(0, 2)) * cell[0]
    fractions = random.uniform(-1, 2, (draw(st.integers(1, 12)), 3))
    pbc = draw(st.tuples(*[st.booleans()] * 3))
    return Atoms(random.integers(1, 84, len(fractions)), scaled_positions=fractions, cell=cell, pbc=pbc)


@settings(max_examples=25)
@given(structures(), st.floats(1, 7))
def test_the_edges_are_those_of_ase(atoms, cutoff):
    expected = edges(*neighbor_list("ijD", atoms, cutoff))
    np.testing.assert_allclose(edges_of(build_graphs([atoms], cutoff)), expected, atol=1e-5)


@given(structures(), st.integers(1, 20))
def test_the_nearest_are_the_shortest_of_all_edges(atoms, count):
    every, few = build_graphs([atoms], 9), build_graphs([atoms], 9, nearest=count)
    for atom in range(len(atoms)):
        lengths = np.sort(every.lengths[every.first == atom])
        limit = lengths[count - 1] + 0.01 if len(lengths) >= count else 9
        np.testing.assert_allclose(np.sort(few.lengths[few.first == atom]), lengths[lengths <= limit])


def test_a_shell_is_never_split():
    crystal = bulk("Fe", "bcc", a=2.87).repeat(2)
    crystal.rattle(1e-4, seed=0)
    assert np.bincount(build_graphs([crystal], 8, nearest=12).first).tolist() == [8 + 6] * 8
    turned = bulk("Po", "sc", a=4.0).repeat(2)
    turned.rotate(37, (1, 2, 3), rotate_cell=True)
    assert np.bincount(build_graphs([turned], 4.0).first).tolist() == [6] * 8


def test_a_margin_takes_in_the_next_shell():
    crystal = bulk("Fe", "bcc", a=2.87)  # with 8 neighbours at 2.49 Å, and 6 at 2.87 Å
    assert [len(build_graphs([crystal], 8, nearest=8, margin=m).first) for m in (0.3, 0.5)] == [8, 14]


def test_only_chosen_centres_have_edges():
    slab = fcc111("Pt", (3, 3, 3), vacuum=8)
    graphs = build_graphs([slab, slab], 3, centres=[np.array([26]), np.array([13])])
    assert graphs.edge_counts.tolist() == [9, 12]
    assert set(graphs.first) == {26, 27 + 13}


def test_a_batch_equals_the_graphs_of_its_structures():
    frames = [bulk("Cu"), molecule("H2O"), Atoms("He"), fcc111("Pt", (2, 2, 2))]
    rows = np.array([3, 1, 2, 1])
    batch, expected = build_graphs(frames, 3)[rows], build_graphs([frames[row] for row in rows], 3)
    for name in ("numbers", "first", "second", "vectors", "atom_counts", "edge_counts", "owners"):
        np.testing.assert_array_equal(getattr(batch, name), getattr(expected, name))
    assert batch.edge_counts[1:].tolist() == [6, 0, 6]
    assert len(batch[rows[:0]]) == len(build_graphs([], 3)) == 0


def test_a_vast_box_costs_no_memory():
    pair = Atoms("H2", [(0, 0, 0), (0, 0, 1e6 - 1)], cell=[1e6] * 3, pbc=True)
    assert build_graphs([pair], 3).lengths.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("atoms", "message"),
    [
        (Atoms(), "no atoms"),
        (Atoms("H", [(0, 0, np.nan)]), "not a number"),
        (Atoms("H", cell=[0.3] * 3, pbc=True), "far too small"),
        (Atoms("H", cell=[(3, 0, 0), (6, 0, 0), (0, 0, 3)], pbc=True), "flat"),
    ],
)
def test_unsound_structures_are_refused(atoms, message):
    with pytest.raises(InputError, match=f"structure 2 .*{message}"):
        build_graphs([bulk("Cu"), atoms], 5)
