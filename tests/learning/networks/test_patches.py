from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

import sabatier
from sabatier.collection.site_curves import channel_names
from sabatier.io.dataset import DosLayout
from sabatier.learning.dos.learner import masked_passes
from sabatier.learning.networks.dos import same_convolution, same_pool, shortened
from sabatier.learning.networks.patches import Trace
from tests import planted

SIZES = st.tuples(st.integers(1, 9), st.integers(1, 3))


@given(st.integers(12, 70), st.lists(st.tuples(SIZES, SIZES), min_size=1, max_size=3), st.integers(1, 12))
@torch.no_grad()
def test_patches_give_what_whole_passes_do(points, blocks, width):
    torch.manual_seed(0)
    layers, length = nn.Sequential(), points
    for (kernel, stride), (window, step) in blocks:
        layers.extend([*same_convolution(length, 3, 3, kernel, stride), nn.BatchNorm1d(3), nn.Dropout()])
        layers[-2].running_var.uniform_(0.5, 2)
        layers.append(same_pool(length := shortened(length, stride), window, min(step, window)))
        length = shortened(length, min(step, window))
    inputs, starts, channels = (
        torch.randn(2, 3, points),
        torch.arange(points - width + 1),
        torch.tensor([0, 2]),
    )
    changes = torch.randn(2, len(starts), width, 2)
    whole = inputs[:, None].repeat(1, len(starts), 1, 1)
    for start in starts:
        whole[:, start, channels, start : start + width] += changes[:, start].mT
    expected = layers.eval()(whole.flatten(0, 1)).unflatten(0, (2, -1))
    torch.testing.assert_close(Trace(layers, inputs).patched(starts, changes, channels), expected)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("dosnet", {"filters": 3, "dense": 20, "points": 333, "step": 0.04}),
        ("orbital-cnn", {"filters": 3, "blocks": 2, "pool": 3, "spin": "up", "points": 200, "step": 0.07}),
    ],
)
def test_a_network_is_occluded_as_by_forward_passes(name, settings):
    examples = planted.with_centres()[np.arange(0, 140, 13)]
    dos = np.random.default_rng(0).uniform(size=(len(examples), 54, 301)).astype(np.float32)
    dos[1, 36:] = dos[:, :, :40] = 0
    examples = replace(examples, dos=dos, layout=DosLayout(planted.GRID, channel_names(3, planted.ORBITALS)))
    model = sabatier.train(
        examples, target="energy", model=name, members=2, settings={"epochs": 1, **settings}
    )
    parts = [np.arange(54), np.arange(6, 54, 9), np.array([22])]
    starts, stops = np.array([[0, 301], [0, 20], [35, 55], [150, 151], [90, 90], [255, 285], [295, 301]]).T
    for row in (0, 1):
        for some in (slice(None), slice(1, None)):
            arguments = model.states, model.read(examples)[np.array([row])]
            found = model.learner.occlusions(*arguments, parts, starts[some], stops[some])
            slow = [
                masked_passes(model.learner, *arguments, part, starts[some], stops[some]) for part in parts
            ]
            assert np.ptp(slow, axis=2).min() > 5e-5
            assert found == pytest.approx(np.array(slow), abs=2e-6)
