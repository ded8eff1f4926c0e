"""What every model must do, on each kind of data that it takes."""

from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import optuna
import pytest
from ase.build import make_supercell

import sabatier
from sabatier.learning.ensemble import Ensemble
from sabatier.learning.fits import Runner
from sabatier.learning.models import MODELS, learner_named
from sabatier.learning.problem import pose
from tests import synthetic

DATA = {"structures": synthetic.adsorption(), "dos": synthetic.spectra(), "sites": synthetic.crystals()}
# Settings that make a fit take moments.
TINY = {
    "trees": {"trees": 40, "learning_rate": 0.3},
    "graph": {"steps": 3},
    "lern": {"epochs": 3, "width": 16, "blocks": 1},
    "dosnet": {"epochs": 2, "filters": 2, "dense": 10},
    "orbital-cnn": {"epochs": 2, "filters": 2, "branch": 4, "root": [8]},
    "dos-kernel": {"steps": 3},
    "site-cgcnn": {"epochs": 2, "width": 8, "layers": 1},
    "site-painn": {"epochs": 2, "width": 8, "layers": 1},
    "binding-cgcnn": {"epochs": 2, "width": 8, "layers": 1, "reach": 3.2},
    "dopant-kernel": {"steps": 2, "reach": 4},
}
CASES = [(name, kind) for name in MODELS for kind in DATA if not learner_named(name).objection(DATA[kind])]
CLOSE = {"rel": 1e-4, "abs": 1e-4}  # networks work in single precision

every_model = pytest.mark.parametrize(("name", "kind"), CASES)
with_structures = pytest.mark.parametrize(("name", "kind"), [case for case in CASES if case[1] != "dos"])


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """One member on all rows but the last four, which are kept to predict."""

    def fit(name, kind, examples=None, start=None):
        examples = DATA[kind] if examples is None else examples
        problem = pose(examples, name, settings=TINY.get(name))
        ensemble = Ensemble.on(problem, np.arange(len(examples) - 4), 1, start=start, intervals=False)
        model = ensemble.model(Runner(tmp_path_factory.mktemp("fits"), 1).states(problem, ensemble.fits))
        rows = DATA[kind][np.arange(len(examples) - 4, len(examples))]
        return SimpleNamespace(model=model, rows=rows, predicted=model.predict_members(rows)[0])

    return SimpleNamespace(once=cache(fit), again=fit)


def test_every_model_is_tested():
    assert {name for name, _ in CASES} == set(MODELS)


@every_model
def test_the_same_seed_gives_the_same_model_whatever_the_other_rows_hold(fitted, name, kind):
    first, examples = fitted.once(name, kind), DATA[kind]
    values = examples.values.copy()
    values[-len(first.predicted) :] += 100
    second = fitted.again(name, kind, replace(examples, values=values))
    assert first.predicted.shape == first.rows.values.shape
    assert np.isfinite(first.predicted).all()
    assert np.array_equal(first.predicted, second.predicted)


@every_model
def test_saving_and_loading_change_nothing(fitted, name, kind, tmp_path):
    fit = fitted.once(name, kind)
    fit.model.save(tmp_path / "model")
    loaded = sabatier.load_model(tmp_path / "model")
    assert loaded.record == fit.model.record
    assert loaded.predict(fit.rows).equals(fit.model.predict(fit.rows))


@every_model
def test_batch_and_row_order_do_not_matter(fitted, name, kind):
    fit = fitted.once(name, kind)
    alone = np.vstack([fit.model.predict_members(fit.rows[np.array([row])])[0] for row in range(4)])
    assert alone == pytest.approx(fit.predicted, **CLOSE)
    order = np.array([2, 0, 3, 1])
    expected = replace(fit.rows, values=fit.predicted)[order].values
    assert fit.model.predict_members(fit.rows[order])[0] == pytest.approx(expected, **CLOSE)


def reverse(atoms):
    return atoms[::-1], np.arange(len(atoms))[::-1]


def rotate(atoms):
    atoms.rotate(67, (1, 2, 3), rotate_cell=True)
    return atoms, np.arange(len(atoms))


def translate(atoms):
    atoms.translate((7.3, -4.1, 2.9))
    atoms.wrap()
    return atoms, np.arange(len(atoms))


def skew(atoms):
    atoms.cell[1] += atoms.cell[0]
    return atoms, np.arange(len(atoms))


def supercell(atoms):
    return make_supercell(atoms, np.diag([2, 1, 1])), np.tile(np.arange(len(atoms)), 2)


def vacuum(atoms):
    """A slab gets more, and becomes periodic across it, as in a plane-wave code."""
    if not atoms.pbc[2]:
        atoms.center(vacuum=11, axis=2)
        atoms.pbc = True
    return atoms, np.arange(len(atoms))


@with_structures
@pytest.mark.parametrize("change", [reverse, rotate, translate, skew, supercell, vacuum])
def test_the_same_material_gives_the_same_prediction(fitted, name, kind, change):
    fit = fitted.once(name, kind)
    structures, origins = zip(*(change(atoms.copy()) for atoms in fit.rows.structures), strict=True)
    expected = fit.predicted
    if fit.rows.per_site:
        expected = np.vstack([part[o] for part, o in zip(np.split(expected, 4), origins, strict=True)])
    changed = replace(fit.rows, structures=structures, values=None)
    assert fit.model.predict_members(changed)[0] == pytest.approx(expected, **CLOSE)


@every_model
def test_an_unseen_element_or_adsorbate_gets_a_finite_number_without_confidence(fitted, name, kind):
    fit = fitted.once(name, kind)
    if kind == "dos":
        strange, word = replace(fit.rows, labels=fit.rows.labels.assign(adsorbate="NO")), "NO"
    else:
        strange, word = replace(fit.rows, structures=[atoms.copy() for atoms in fit.rows.structures]), "Os"
        for atoms in strange.structures:
            atoms.symbols[0] = word
    table = fit.model.predict(strange)
    assert np.isfinite(table["prediction"]).all()
    assert (table["low"] < table["high"]).all()
    assert not table["in_domain"].any()
    assert table["reason"].str.contains(word).all()


@every_model
def test_several_targets_with_gaps_are_learned_together(fitted, name, kind):
    values = np.hstack([DATA[kind].values, 50 - DATA[kind].values])
    values[::3, 1] = np.nan
    both = fitted.again(
        name, kind, replace(DATA[kind], targets=(*DATA[kind].targets, "other"), values=values)
    )
    assert np.abs(both.predicted - [0, 50]).max() < 10


@every_model
def test_tuning_draws_valid_settings_that_leave_the_features_alone(fitted, name, kind):
    fit = fitted.once(name, kind)
    learner = fit.model.learner
    drawn = learner.search_space(optuna.create_study(sampler=optuna.samplers.RandomSampler(0)).ask())
    other = type(learner)(learner.settings_type(**learner.settings.model_dump() | drawn))
    features = other.featurise(fit.rows.unlabelled())
    assert np.array_equal(learner.predict(fit.model.states[0], features), fit.predicted)


@pytest.mark.parametrize(("name", "kind"), [case for case in CASES if learner_named(case[0]).can_fine_tune])
def test_fine_tuning_follows_a_shifted_reference_and_leaves_the_parent_alone(fitted, name, kind):
    parent = fitted.once(name, kind)
    child = fitted.again(name, kind, replace(DATA[kind], values=DATA[kind].values + 5), parent.model)
    assert (child.predicted - parent.predicted).mean() == pytest.approx(5, abs=1.5)
    assert np.array_equal(parent.model.predict_members(parent.rows)[0], parent.predicted)
