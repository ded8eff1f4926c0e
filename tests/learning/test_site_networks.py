"""The per-site networks: folding is exact, and the physics of symmetry and charge holds."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from ase import Atoms
from ase.build import bulk, fcc111, molecule
from ase.spacegroup import crystal
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from benchmarks.plain_cgcnn import PlainCgcnn, padded_batch, padded_graph
from sabatier import InputError
from sabatier.learning import site_graphs
from sabatier.learning.examples import Examples
from sabatier.learning.learner import Fitting
from sabatier.learning.models import learner_named
from sabatier.learning.networks import site_layers
from sabatier.learning.networks.site_layers import Batch
from sabatier.structures.folding import Folded, fading_weights
from tests import synthetic

NETWORKS = ("site-cgcnn", "shells", "site-painn")
SMALL = {"width": 8, "readout": (8,)}
RUTILE = crystal("TiO", [(0, 0, 0), (0.305, 0.305, 0)], spacegroup=136, cellpar=[4.6, 4.6, 2.96, 90, 90, 90])
QUARTZ = crystal(
    "SiO", [(0.47, 0, 1 / 3), (0.41, 0.27, 0.21)], spacegroup=152, cellpar=[4.9, 4.9, 5.4, 90, 90, 120]
)


def doped_slab():
    slab = fcc111("Pt", (3, 3, 2), vacuum=1.0)  # Its images would touch, if it were periodic upwards.
    slab.symbols[-1] = "Ni"
    return slab


SYMMETRIC = [RUTILE, QUARTZ, doped_slab(), molecule("CH4"), Atoms("H"), bulk("Cu").repeat((2, 1, 3))]


def examples_of(*structures):
    return Examples(pd.DataFrame({"id": range(len(structures))}), structures, per_site=True)


def learner_of(name, preset=None, **chosen):
    kind, layout = (
        (learner_named("site-cgcnn"), {"shells": 8}) if name == "shells" else (learner_named(name), {})
    )
    return kind(kind.settings_type(**{**layout, **kind.presets.get(preset, {}), **SMALL, **chosen}))


def untrained(learner):
    torch.manual_seed(0)
    return learner.network(1).eval().requires_grad_(False)


def batch_of(learner, features):
    return learner.batch(features, np.arange(len(features)), None)


def unfolded(learner, examples):
    graphs, chosen = learner.graphs(examples), learner.settings
    weights = fading_weights(
        graphs, graphs.lengths.astype(float), chosen.cutoff, chosen.nearest, chosen.margin
    )
    count = len(graphs.numbers)
    return Folded.of(graphs, weights, np.arange(count), np.tile(np.eye(3, dtype="f4"), (count, 1, 1)))


def fit(learner, examples, start=None):
    fitting = Fitting(examples.values, examples.point_counts, np.arange(len(examples)), start=start)
    return learner.fit(learner.featurise(examples), fitting)


@pytest.mark.parametrize("preset", [None, "published"])
@pytest.mark.parametrize("name", NETWORKS)
def test_folding_changes_no_value(name, preset):
    learner, examples = learner_of(name, preset), examples_of(*SYMMETRIC)
    network, folded = untrained(learner), learner.featurise(examples)
    assert np.bincount(folded.graphs.owners[folded.steps == 0])[[0, 1, 3]].tolist() == [2, 2, 2]
    # Batch norms then use the statistics of this batch, in which every copy must count.
    network.train(name != "site-painn")
    expected = network.embed(*batch_of(learner, unfolded(learner, examples)))
    assert network.embed(*batch_of(learner, folded)).numpy() == pytest.approx(expected.numpy(), abs=2e-4)
    assert expected.std(dim=0).max() > 0.01


@pytest.mark.parametrize(
    ("name", "preset"), [*((name, None) for name in NETWORKS), ("site-cgcnn", "published")]
)
def test_edges_may_come_in_pieces_or_not_at_all(name, preset, monkeypatch):
    learner = learner_of(name, preset)
    network, batch = untrained(learner), batch_of(learner, learner.featurise(examples_of(QUARTZ, Atoms("H"))))
    whole = network.embed(*batch).numpy()
    monkeypatch.setattr(site_layers, "_EDGES_AT_ONCE", 3)
    assert network.embed(*batch).numpy() == pytest.approx(whole, abs=1e-5)
    alone = network.embed(*batch_of(learner, learner.featurise(examples_of(Atoms("H")))))
    assert alone.numpy() == pytest.approx(whole[-1:], abs=1e-5)


def test_the_published_cgcnn_is_the_plain_one():
    learner, structures = (
        learner_of("site-cgcnn", "published", cutoff=5),
        [RUTILE.repeat((1, 1, 2)), QUARTZ.copy()],
    )
    for atoms in structures:
        atoms.rattle(0.2, seed=4)
    learner = type(learner)(learner.settings.model_copy(update={"margin": 1e-3}))
    ours, plain = untrained(learner).train(), PlainCgcnn(learner.settings).requires_grad_(False)
    plain.load_state_dict(ours.state_dict(), strict=False)
    for own, theirs in zip(ours.layers, plain.layers, strict=True):
        theirs.linear.weight.copy_(torch.cat([own.centre.weight, own.neighbour.weight, own.edge.weight], 1))
        theirs.linear.bias.copy_(own.centre.bias)
    batch = batch_of(learner, learner.featurise(examples_of(*structures)))
    assert np.bincount(batch.first, batch.weights) == pytest.approx(14)  # Nothing ties for the last place.
    padded = padded_batch([padded_graph(atoms, learner.settings) for atoms in structures], learner.settings)
    for is_training in (True, False):
        expected = plain.train(is_training)(*padded).numpy()
        assert ours.train(is_training)(*batch).numpy() == pytest.approx(expected, abs=2e-4)
    for network, inputs in ((ours, batch), (plain, padded)):
        network.requires_grad_().train()(*inputs).square().sum().backward()
    expected = plain.layers[0].linear.weight.grad
    found = [
        part.weight.grad for part in (ours.layers[0].centre, ours.layers[0].neighbour, ours.layers[0].edge)
    ]
    assert torch.cat(found, 1).numpy() == pytest.approx(
        expected.numpy(), abs=2e-3 * expected.abs().max().item()
    )


@pytest.mark.parametrize("name", NETWORKS)
def test_equivalent_atoms_get_equal_values_though_their_neighbours_tie(name):
    # The second shell holds two elements, and the limit of 14 falls within it.
    alloy = bulk("Cu", cubic=True).repeat((2, 2, 1))
    alloy.symbols[[0, 12]] = "Au"
    learner = learner_of(name, nearest=14, margin=0.01)
    values = untrained(learner)(*batch_of(learner, unfolded(learner, examples_of(alloy))))[:, 0].numpy()
    steps = learner_of("site-painn").featurise(examples_of(alloy)).steps
    assert steps.any()
    assert values == pytest.approx(values[np.arange(16) + steps], abs=1e-5)


@pytest.mark.parametrize("name", NETWORKS)
def test_values_do_not_jump_where_a_shell_splits(name):
    learner, strained = learner_of(name, nearest=10, margin=0.3), bulk("Cu", cubic=True)
    strained.symbols[0] = "Au"
    cubic = strained.copy()
    strained.set_cell(cubic.cell * [1, 1, 1.001], scale_atoms=True)
    first, second = (
        untrained(learner).embed(*batch_of(learner, learner.featurise(examples_of(cubic, strained)))).chunk(2)
    )
    assert first.numpy() == pytest.approx(second.numpy(), abs=5e-3)


@settings(max_examples=5)
@given(st.integers(0, 1000), st.sampled_from([1, -1]))
def test_painn_vectors_turn_with_the_crystal(seed, hand):
    learner, turn = learner_of("site-painn"), hand * Rotation.random(random_state=seed).as_matrix()
    turned = Atoms(QUARTZ.numbers, QUARTZ.positions @ turn.T, cell=QUARTZ.cell @ turn.T, pbc=True)
    (scalars, vectors), (new_scalars, new_vectors) = (
        untrained(learner).features(Batch(*batch_of(learner, learner.featurise(examples_of(atoms)))))
        for atoms in (QUARTZ, turned)
    )
    assert vectors.abs().max() > 0.01
    assert new_scalars.numpy() == pytest.approx(scalars.numpy(), abs=1e-5)
    assert new_vectors.numpy() == pytest.approx(turn @ vectors.numpy(), abs=1e-5)


def test_only_painn_sees_an_angle():
    straight, bent = (Atoms("OH2", [(0, 0, 0), (1.9, 0, 0), third]) for third in ((-1.9, 0, 0), (0, 1.9, 0)))
    for name in NETWORKS:
        learner = learner_of(name, cutoff=2.6)  # too short for H to reach H
        rows = untrained(learner).embed(*batch_of(learner, learner.featurise(examples_of(straight, bent))))
        assert ((rows[0] - rows[3]).abs().max() > 1e-5) == (name == "site-painn")


@pytest.mark.parametrize("name", NETWORKS)
def test_a_network_learns_within_elements_and_keeps_charges_neutral(name):
    data, learner = synthetic.crystals(), learner_of(name, epochs=30, layers=1, learning_rate=0.02)
    metal_only = np.where(data.kinds[:, None] == "O", np.nan, data.values + 3)
    data = replace(data, values=np.hstack([data.values, metal_only]))
    held = data[np.arange(24, 30)]
    predicted = learner.predict(fit(learner, data[np.arange(24)]), learner.featurise(held))
    assert (np.nanmean(np.abs(predicted - held.values), axis=0) < 0.12).all()  # The mean gives 0.25.
    assert predicted[:, 0].reshape(6, 4).sum(axis=1) == pytest.approx(0, abs=1e-5)


def test_neutrality_follows_the_labels_of_a_fine_tuning():
    data, learner = synthetic.crystals(), learner_of("site-cgcnn", epochs=1, layers=1)
    features, parent = learner.featurise(data), fit(learner, data)
    lopsided = replace(data, values=np.abs(data.values))
    balanced = replace(data, values=np.tile([[3.0], [-1], [-1], [-1]], (30, 1)))
    assert learner.predict(fit(learner, lopsided, parent), features).reshape(30, 4).sum(axis=1).std() > 1e-3
    net = learner.predict(fit(learner, balanced, parent), features).reshape(30, 4).sum(axis=1)
    assert net == pytest.approx(0, abs=1e-5)


def test_a_large_disordered_cell_keeps_its_lengths():
    atoms, learner = bulk("Cu", cubic=True).repeat(5), learner_of("site-cgcnn")
    atoms.rattle(0.02)
    folded, plain = learner.featurise(examples_of(atoms)), unfolded(learner, examples_of(atoms))
    assert np.average(folded.graphs.lengths, weights=folded.weights) == pytest.approx(
        plain.graphs.lengths.mean()
    )
    assert folded.graphs.lengths.std() == pytest.approx(plain.graphs.lengths.std(), rel=0.01)


def test_too_large_a_cell_is_refused(monkeypatch):
    monkeypatch.setattr(site_graphs, "MOST_ATOMS", 5)
    with pytest.raises(InputError, match="has 6 atoms"):
        learner_of("site-cgcnn").featurise(examples_of(RUTILE))


@pytest.mark.parametrize("name", ["site-cgcnn", "site-painn", "bond-valence"])
@pytest.mark.parametrize("gap", [0, 0.2])
def test_two_atoms_on_one_site_are_refused(name, gap):
    shared, kind = RUTILE + Atoms("Ru", [RUTILE.positions[1] + (gap, 0, 0)]), learner_named(name)
    with pytest.raises(InputError, match=f"structure 2 has its atoms [16] and [16] .* {gap:.2f} Å apart"):
        kind(kind.settings_type()).featurise(examples_of(QUARTZ, shared))


def test_a_size_is_never_predicted_below_zero():
    data, learner = synthetic.crystals(), learner_of("shells", epochs=5, layers=1, learning_rate=0.02)
    data = replace(data, values=np.hstack([data.values.clip(0), data.values.clip(0) + 5]))
    state = fit(learner, data)
    state["center"] -= 6
    lowest = learner.predict(state, learner.featurise(data)).min(axis=0)
    assert lowest[0] == 0 > lowest[1]
