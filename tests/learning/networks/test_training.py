from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from sabatier.learning.learner import Fitting
from sabatier.learning.networks import checkpoint
from sabatier.learning.networks.learner import Network, NetworkLearner
from sabatier.learning.networks.training import Training, train

INPUTS = np.random.default_rng(0).normal(size=(200, 4)).astype(np.float32)
TRUTH = np.sin(INPUTS[:, :1]) + INPUTS[:, 1:2] * INPUTS[:, 2:3]
EXACT = np.array([[1], [-0.5], [0.3], [-1]])


class Small(Network):
    def __init__(self, targets, noisy):
        super().__init__()
        extra = [nn.BatchNorm1d(24), nn.Dropout(0.05)] if noisy else []
        self.body = nn.Sequential(nn.Linear(4, 24), *extra, nn.SiLU(), nn.Linear(24, 24), nn.SiLU())
        self.head = nn.Linear(24, targets)

    def embed(self, inputs):
        return self.body(inputs)


class Toy(NetworkLearner):
    settings_type = Training
    noisy = False

    @classmethod
    def objection(cls, examples):
        return None

    def featurise(self, examples):
        raise NotImplementedError

    def network(self, targets):
        return Small(targets, self.noisy)

    def batch(self, features, rows, random):
        return [torch.from_numpy(features[rows])]


class Noisy(Toy):
    noisy = True


def fitting_of(values, **options):
    return Fitting(values.astype(float), np.ones(len(values), np.intp), np.arange(len(values)), **options)


def error(learner, state, truth=TRUTH):
    return np.abs(learner.predict(state, INPUTS) - truth).mean()


def interrupt(learner, fitting):
    def advance(share):
        if share >= 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        learner.fit(INPUTS, replace(fitting, advance=advance))


def test_soap_reaches_the_least_squares_solution_of_an_ill_conditioned_problem():
    mixing = np.linalg.qr(np.random.default_rng(1).normal(size=(4, 4))).Q * [1, 0.3, 0.1, 0.03]
    inputs, wanted = (
        torch.tensor(a, dtype=torch.float32) for a in (INPUTS @ mixing.T, INPUTS @ mixing.T @ EXACT)
    )
    misses = {}
    for name in ("adamw", "soap"):
        layer = nn.Linear(4, 1, bias=False)
        nn.init.constant_(layer.weight, 0)
        settings = Training(
            epochs=40, batch_size=20, learning_rate=0.05, weight_decay=0, loss="l2", optimiser=name
        )
        train(layer, lambda rows, random: ([inputs[rows]], wanted[rows]), settings, fitting_of(TRUTH))
        misses[name] = np.abs(layer.weight.detach().numpy() - EXACT.T).max()
    assert misses["soap"] < 0.05 < 0.2 < misses["adamw"]


@pytest.mark.parametrize("optimiser", ["adamw", "soap"])
def test_an_interrupted_fit_goes_on_to_the_same_weights(tmp_path, monkeypatch, optimiser):
    monkeypatch.setattr(checkpoint, "INTERVAL", 0)
    learner, shares = Noisy(Training(epochs=4, batch_size=16, optimiser=optimiser)), []
    fitting = fitting_of(TRUTH, checkpoint=tmp_path / "place", advance=shares.append)
    interrupt(learner, fitting)
    resumed = learner.fit(INPUTS, fitting)
    assert shares == [0.75, 1]
    np.testing.assert_equal(resumed, learner.fit(INPUTS, fitting_of(TRUTH)))
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("fault", ["cut short", "other labels"])
def test_a_checkpoint_that_does_not_fit_is_ignored(tmp_path, monkeypatch, fault):
    monkeypatch.setattr(checkpoint, "INTERVAL", 0)
    learner, place = Toy(Training(epochs=2)), tmp_path / "place"
    interrupt(learner, fitting_of(-TRUTH if fault == "other labels" else TRUTH, checkpoint=place))
    if fault == "cut short":
        place.write_bytes(place.read_bytes()[:-100])
    state = learner.fit(INPUTS, fitting_of(TRUTH, checkpoint=place))
    np.testing.assert_equal(state, learner.fit(INPUTS, fitting_of(TRUTH)))


def test_fine_tuning_on_few_shifted_rows_forgets_little():
    learner = Noisy(Training(epochs=40, batch_size=50, learning_rate=0.01, optimiser="soap"))
    parent = learner.fit(INPUTS, fitting_of(TRUTH))
    tuned = learner.fit(INPUTS[:8], fitting_of(TRUTH[:8] + 3, start=parent))
    assert error(learner, tuned, TRUTH + 3) < 1.5 * error(learner, parent) < 0.4
    np.testing.assert_equal(tuned["network.body.1.running_mean"], parent["network.body.1.running_mean"])


def test_missing_labels_are_left_out():
    values = np.hstack([TRUTH, 2 * INPUTS[:, 3:]])
    values[::2, 1] = np.nan
    learner = Toy(Training(epochs=40, batch_size=50, learning_rate=0.01, optimiser="soap"))
    predicted = learner.predict(learner.fit(INPUTS, fitting_of(values)), INPUTS)
    assert np.abs(predicted[::2, 1] - 2 * INPUTS[::2, 3]).mean() < 0.2
