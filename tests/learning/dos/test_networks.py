"""The two published networks."""

from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

import sabatier
from benchmarks.plain_dosnet import PlainDosnet, pooled
from sabatier.collection.site_curves import ORBITALS, adsorbate_curves
from sabatier.io.dos.archive import ARCHIVE, write_archive
from sabatier.learning.dos.images import approach_images, with_images
from sabatier.learning.dos.reading import resampling
from sabatier.learning.models import dosnet
from sabatier.learning.networks.dos import same_pool
from sabatier.learning.problem import pose
from sabatier.workflows.build import build_single_atom
from tests.learning.dos.sites import GRID, Fitted, sites, surface

FREE = adsorbate_curves({"O": surface([-1.0]), "OH": surface([-5.0, 0.0])}, ORBITALS)
TRAINING, TESTED = sites(), sites(9, seed=1)
TRAINING = replace(TRAINING, layout=replace(TRAINING.layout, adsorbates=FREE[0], adsorbate_channels=FREE[1]))
SMALL = {
    "dosnet": {"filters": 4, "dense": 40, "points": 200, "step": 0.1, "epochs": 40, "learning_rate": 0.01},
    "orbital-cnn": {"filters": 2, "points": 100, "step": 0.2, "epochs": 25, "learning_rate": 0.01},
}


def size(module):
    return sum(weight.numel() for weight in module.parameters())


def shapes(examples, model, part, kinds):
    """Return the network of the published preset, and what each layer of `kinds` in `part` of it gives."""
    problem, found = pose(examples, model, "published"), []
    network = problem.learner.network(1).eval()
    for layer in network.get_submodule(part).modules():
        if isinstance(layer, kinds):
            layer.register_forward_hook(lambda _, __, output: found.append(tuple(output.shape[1:])))
    with torch.no_grad():
        network(*problem.learner.batch(problem.features, np.array([0]), None))
    return network, found


def test_dosnet_has_the_published_layout_and_schedule():
    network, found = shapes(TRAINING, "dosnet", "site", (nn.BatchNorm1d, nn.AvgPool1d))
    assert found == [(50, 250), (75, 63), (100, 16), (125, 4)]
    assert (size(network), size(network.site), network.head[1].in_features) == (1_993_401, 155_100, 2400)
    single = pose(sites(10, slopes={"O": 1}), "dosnet", "published").learner
    assert size(single.network(1)) == 1_718_301
    rates = [single.settings.rate_at(epoch / 60) for epoch in (14, 15, 34, 35, 45, 55)]
    assert rates == pytest.approx([1e-3, 5e-4, 5e-4, 1e-4, 5e-5, 1e-5])


def test_the_orbital_network_has_the_published_layout():
    network, found = shapes(TRAINING, "orbital-cnn", "branches.0", (nn.Conv1d, nn.AvgPool1d, nn.Linear))
    assert found == [(17, 4000)] * 3 + [(17, 2000), (17, 91), (256,), (128,), (1,)]
    assert (size(network), size(network.branches[0]), size(network.head)) == (4_130_768, 436_759, 199_937)


@pytest.mark.parametrize("training", [True, False])
def test_dosnet_gives_what_a_plain_transcription_with_the_same_weights_does(training, monkeypatch):
    monkeypatch.setattr(dosnet, "mixed_precision", nullcontext)
    problem, rows = pose(TRAINING, "dosnet", "published"), np.arange(6)
    ours, plain, curves = problem.learner.network(1), PlainDosnet(), problem.features
    for name in ("site", "adsorbate"):
        own, theirs = getattr(ours, name), getattr(plain, name)
        theirs.convolutions = nn.ModuleList(one for one in own.modules() if isinstance(one, nn.Conv1d))
    plain.head = ours.head
    grid = problem.learner.settings.grid
    matrix = (resampling(GRID, grid) * (np.arange(2000) < 1800)).astype(np.float32)
    inputs = curves.table[curves.atoms[rows, 0]], curves.free[curves.adsorbates[rows], 0]
    for network in (ours, plain):
        network.train(training).head.eval()
    with torch.no_grad():
        found = ours(*problem.learner.batch(curves, rows, None))
        for layer in (*plain.site.convolutions, *plain.adsorbate.convolutions):
            layer.padding = (0,)  # the transcription pads for itself
        expected = plain(*(torch.from_numpy(one @ matrix) for one in inputs))
    assert expected.std() > 1e-4
    assert found.numpy() == pytest.approx(expected.numpy(), rel=1e-3, abs=1e-6)


@pytest.mark.parametrize("length", [5, 22, 45, 63])
@pytest.mark.parametrize(("window", "stride"), [(3, 2), (4, 4), (5, 5), (25, 4)])
def test_pools_pad_as_keras_does(length, window, stride):
    values = torch.arange(float(length)).square()[None, None]
    assert same_pool(length, window, stride)(values).numpy() == pytest.approx(
        pooled(values, window, stride).numpy()
    )


@pytest.mark.parametrize("model", SMALL)
def test_a_network_learns_and_keeps_its_adsorbates_dos_for_data_without_it(model):
    fitted = Fitted(TRAINING, model, batch_size=10, dropout=0, **SMALL[model])
    assert fitted.error(TESTED) < 0.4 * Fitted(TRAINING, "mean").error(TESTED)
    assert np.array_equal(fitted(TESTED), fitted(replace(TESTED, layout=TRAINING.layout)))


def test_fine_tuning_keeps_the_dos_of_a_new_adsorbate_too():
    quick = SMALL["dosnet"] | {"epochs": 1}
    parent, more = Fitted(TRAINING, "dosnet", **quick), sites(10, slopes={"N": -1})
    free = adsorbate_curves({"N": surface([-3.0])}, ORBITALS)
    given = replace(more, layout=replace(more.layout, adsorbates=free[0], adsorbate_channels=free[1]))
    assert not np.array_equal(parent(given), parent(more))
    child = Fitted(given, "dosnet", parent)
    assert np.array_equal(child(given), child(more))


def test_an_atom_that_many_rows_share_is_held_once():
    assert len(pose(TRAINING, "dosnet").features.table) == 1 + 10 * (1 + 2 + 3)


def test_images_and_smearing_reach_only_the_training_batches_of_their_own_row():
    examples = with_images(TRAINING, {"s0-O": [surface([2.0]), surface([3.0])]})
    problem = pose(examples, "orbital-cnn", settings={"smearing": 0.5})
    rows, random = np.array([0, 1]).repeat(30), np.random.default_rng(0)
    plain, drawn = (
        problem.learner.batch(problem.features, rows, one)[0][:, 6].numpy() for one in (None, random)
    )
    before, after = (problem.learner.settings.grid[one.argmax(axis=1)].round() for one in (plain, drawn))
    assert len(set(before)) == 1
    assert (set(after[:30]), set(after[30:])) == ({before[0], 2, 3}, {before[0]})
    assert drawn[30:].sum(axis=1) == pytest.approx(plain[30:].sum(axis=1), rel=1e-4)
    assert drawn[30:].max(axis=1).min() < 0.95 * plain.max()
    assert Fitted(examples, "band-center")(examples) == pytest.approx(
        Fitted(TRAINING, "band-center")(TRAINING)
    )


def test_images_come_from_the_folder_that_build_and_run_made(tmp_path):
    built = build_single_atom(["Fe"], ["n-graphene"], adsorbates=["O"], approach=True)
    built.write(tmp_path)
    image = built.labels[built.labels["role"] == "approach"].iloc[0]
    examples = replace(
        TRAINING, labels=TRAINING.labels.assign(site=image["site"]).replace("s0", image["group"])
    )
    with pytest.raises(sabatier.InputError, match="holds no computed approach image"):
        approach_images(examples, tmp_path)
    (folder := tmp_path / "runs" / image["group"] / image["id"] / "dos").mkdir(parents=True)
    write_archive(folder / ARCHIVE, replace(surface([-2.0] * 80), total=np.ones((1, len(GRID)))))
    found = approach_images(examples, tmp_path)
    assert {name: [dos.sites for dos in own] for name, own in found.items()} == {
        "s0-O": [(int(image["site_atoms"]),)]
    }
