"""The core, on a learner that is simple enough to have a known answer."""

import json
import subprocess
import sys
from dataclasses import replace

import ase.io
import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import sabatier
from sabatier import InputError
from sabatier.core.files import output_folder
from sabatier.core.toml_file import Strict
from sabatier.learning import fits, problem, store
from sabatier.learning.learner import Learner
from sabatier.learning.models.mean import Mean
from sabatier.learning.provenance import Provenance
from tests import synthetic

SLABS = synthetic.adsorption()


class LineSettings(Strict):
    penalty: float = 1.0


class Line(Learner):
    """Ridge regression on the column x. It logs what each fit is given."""

    settings_type, can_fine_tune = LineSettings, True
    fits, stop_at = [], None

    @classmethod
    def objection(cls, examples):
        return None if "x" in examples.labels else "needs the column x"

    @classmethod
    def search_space(cls, trial):
        return {"penalty": trial.suggest_float("penalty", 1e-3, 1e4, log=True)}

    def featurise(self, examples):
        assert examples.values is None
        assert "y" not in examples.labels
        return examples.labels[["x"]].to_numpy()

    def fit(self, features, fitting):
        if len(Line.fits) == Line.stop_at:
            raise KeyboardInterrupt
        Line.fits.append((set(features[:, 0]), fitting))
        x, y = features - features.mean(), fitting.values
        slope = (x * y).sum(axis=0) / (np.square(x).sum() + self.settings.penalty)
        return {"slope": slope, "offset": y.mean(axis=0) - slope * features.mean()}

    def predict(self, state, features):
        return features * state["slope"] + state["offset"]

    def embed(self, state, features):
        return features


@pytest.fixture(autouse=True)
def line(monkeypatch):
    named = problem.learner_named
    monkeypatch.setattr(problem, "learner_named", lambda name: Line if name == "line" else named(name))
    monkeypatch.setattr(Line, "fits", [])


def rows(groups=60, each=3, seed=0):
    """y = 2x, with an error of 0.1 that a group's rows share."""
    random = np.random.default_rng(seed)
    x, group = random.uniform(-1, 1, groups * each), np.arange(groups).repeat(each)
    return pd.DataFrame({"group": group, "x": x, "y": 2 * x + random.normal(0, 0.1, groups)[group]})


def train(data=None, **options):
    return sabatier.train(rows() if data is None else data, "y", **{"model": "line", **options})


def test_intervals_and_recorded_errors_are_those_of_new_groups():
    model, new = train(rows(2000)), rows(2000, seed=1)
    predicted = model.predict(new)
    assert new["y"].between(predicted["low"], predicted["high"]).mean() == pytest.approx(0.9, abs=0.03)
    assert model.errors["y"]["mae"] == pytest.approx(0.1 * np.sqrt(2 / np.pi), rel=0.1)
    assert model.errors["y"]["baseline_mae"] == pytest.approx(1, rel=0.1)
    assert predicted["prediction"].tolist() == model.predict_members(new).mean(axis=0).ravel().tolist()


@pytest.mark.parametrize(
    ("groups", "each", "members"), [(4, 50, 5), (20, 1, 5), (10, 1, 1), (2, 6, 2), (1, 12, 5)]
)
@pytest.mark.parametrize("tune", [False, 2])
def test_a_tiny_set_gives_a_model_with_finite_intervals(groups, each, members, tune):
    model = train(rows(groups, each), members=members, tune=tune)
    predicted = model.predict(rows())
    assert len(model.states) == members
    assert (predicted["high"] - predicted["low"]).between(0.01, 10).all()
    assert any("group" in note for note in model.record.notes) == (groups < 8)


def test_a_point_far_from_the_training_data_gets_the_baselines_spread():
    near, far = train().predict(pd.DataFrame({"x": [0.0, 3.0]})).itertuples()
    assert (near.in_domain, far.in_domain, far.reason) == (True, False, "unlike the training data")
    assert near.high - near.prediction < 0.3
    assert far.high - far.prediction == pytest.approx(0.9 * 2, rel=0.15)


def test_rows_without_a_label_are_left_out_and_counted():
    data = rows()
    data.loc[:9, "y"] = np.nan
    record = train(data).record
    assert (record.data.rows, record.notes) == (170, ("10 rows have no label, and are left out.",))


def test_workers_give_the_same_model(monkeypatch):
    monkeypatch.setattr(Mean, "quick", False)
    shown = []
    one = train(rows(1000), model="mean", members=2, workers=1)
    two = train(rows(1000), model="mean", members=2, workers=2, progress=lambda *step: shown.append(step))
    assert one.record == two.record
    assert shown == sorted(shown)
    assert shown[-1][0] == shown[-1][1]


@pytest.mark.parametrize(("tune", "stop_at"), [(False, 3), (4, 20)])
def test_an_interrupted_training_goes_on_and_gives_the_same_model(tmp_path, monkeypatch, tune, stop_at):
    whole, needed = train(tune=tune), len(Line.fits)
    Line.fits.clear()
    with monkeypatch.context() as patch:
        patch.setattr(Line, "stop_at", stop_at)
        with pytest.raises(KeyboardInterrupt):
            train(tune=tune, out=tmp_path / "model")
    assert not (tmp_path / "model").exists()
    resumed = train(tune=tune, out=tmp_path / "model")
    assert (len(Line.fits), resumed.record) == (needed, whole.record)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


@pytest.mark.parametrize("change", [{"data": rows(seed=1)}, {"settings": {"penalty": 2}}, {"seed": 1}])
def test_what_was_kept_is_not_used_after_a_change(tmp_path, monkeypatch, change):
    monkeypatch.setattr(Line, "stop_at", 3)
    with pytest.raises(KeyboardInterrupt):
        train(out=tmp_path / "model")
    monkeypatch.setattr(Line, "stop_at", None)
    assert train(out=tmp_path / "model", **change).record == train(**change).record


def test_tuning_finds_a_better_setting_without_the_rows_that_calibrate():
    data = rows(12, 20).assign(x=lambda table: (table["x"] / 20).round(9))
    usual = train(data)
    Line.fits.clear()
    model = train(data, tune=12)
    assert model.learner.settings.penalty < 0.05
    assert model.errors["y"]["mae"] < usual.errors["y"]["mae"] / 3
    tuning, members = Line.fits[:-5], Line.fits[-5:]
    in_all_members = set.intersection(*(seen for seen, _ in members))
    assert set.union(*(seen for seen, _ in tuning)) <= in_all_members < set(data["x"])
    assert {round(9 * fitting.effort) for _, fitting in tuning} == {1, 3, 9}


def test_each_member_is_fine_tuned_from_its_own_parent(tmp_path):
    parent = train(members=2, settings={"penalty": 0.5}, out=tmp_path / "parent")
    child = train(rows(seed=1), model=None, start=tmp_path / "parent")
    assert [fitting.start["slope"] for _, fitting in Line.fits[2:]] == [s["slope"] for s in parent.states]
    assert (child.learner.settings.penalty, child.record.parent) == (0.5, "line on The table")


def test_rows_that_the_parent_saw_do_not_calibrate_its_child(tmp_path):
    old, new = rows(20), rows(20, seed=1)
    train(old, out=tmp_path / "parent")
    child = train(pd.concat([new, old], ignore_index=True), start=tmp_path / "parent")
    assert child.errors["y"]["count"] == len(new)
    assert "has seen 60 of the rows" in child.record.notes[0]
    assert train(old, start=child).errors == {"y": {}}


def test_what_the_parent_saw_does_not_test_its_child():
    old, new = rows(20), rows(20, seed=1).assign(group=lambda table: table["group"] + 19)
    parent = train(old, members=1)
    result = sabatier.evaluate(pd.concat([old, new], ignore_index=True), "y", start=parent, intervals=False)
    assert set(result.predictions["group"]) == set(map(str, range(20, 39)))
    assert "63 rows are not tested" in result.notes[0]
    with pytest.raises(InputError, match="cannot test it"):
        sabatier.evaluate(old, "y", start=parent)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "tree"}, "Did you mean trees"),
        ({"settings": {"penalti": 1}}, "Did you mean penalty"),
        ({"preset": "published"}, "no preset 'published'"),
        ({"members": 0}, "at least 1"),
        ({"members": 10**9}, "at most 100"),
        ({"tune": -1}, "trials cannot be -1"),
        ({"data": rows().assign(y=0.0)}, "every y is 0"),
        ({"data": rows(3)}, "9 values of y"),
        ({"data": rows().drop(columns="x")}, "the model line needs the column x"),
        ({"data": rows().assign(x=np.nan)}, "diverged"),
        ({"model": "mean", "tune": True}, "no settings left to tune"),
    ],
)
def test_what_cannot_be_trained_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        train(**options)


def test_names_from_the_data_stay_text_in_the_card():
    assert r"\<img src=x> \[a](b)" in repr(train(rows().assign(adsorbate="<img src=x> [a](b)")))


def test_a_tables_names_serve_as_its_ids():
    table = pd.DataFrame({"Catalyst": ["Pt", "Ni"], "x": [0.1, 0.2]})
    assert train().predict(table)["id"].tolist() == ["Pt", "Ni"]


def test_a_reference_is_recorded_and_never_guessed():
    assert (train().reference.text, train().reference.energies) == ("not stated", None)
    assert train(reference="electronic H2O H2").reference.molecules == ("H2O", "H2")


def test_a_model_of_relaxed_structures_doubts_built_ones():
    model = sabatier.train(SLABS, model="trees", settings={"trees": 5}, relaxed=True)
    first = SLABS[np.arange(4)]
    assert model.predict(first)["in_domain"].all()
    reasons = model.predict(replace(first, provenance=Provenance(relaxed=False)))["reason"]
    assert reasons.str.contains("needs relaxed").all()


def test_relaxed_structures_are_known_by_their_bonds_where_the_data_do_not_say():
    def trained(data, **options):
        return sabatier.train(data, model="trees", settings={"trees": 1}, **options)

    placed = [atoms.copy() for atoms in SLABS.structures]
    for atoms in placed:
        atoms.positions[8:, 2] += atoms.positions[:8, 2].max() + 1.5 - atoms.positions[8, 2]
    shaken = trained(SLABS)
    assert (shaken.relaxed, "--unrelaxed" in shaken.record.notes[0]) == (True, True)
    assert trained(SLABS, relaxed=False).relaxed is False
    assert trained(replace(SLABS, structures=placed)).relaxed is None


def test_a_mark_for_a_failed_run_among_the_labels_is_named():
    data = rows()
    data.loc[7, "y"] = -999
    assert "such as -999 for 7." in train(data).record.notes[0]


def test_a_feature_that_is_the_target_in_another_reference_is_named():
    data = rows().assign(adsorbate=["O", "OH"] * 90)
    data["free"] = data["y"] + data["adsorbate"].map({"O": 0.05, "OH": 0.35})
    (note,) = train(data, model="trees", settings={"columns": ["X", "free"], "trees": 1}).record.notes
    assert note.startswith("The feature free is y but for an offset")


def test_no_result_replaces_an_input(tmp_path):
    train(out=tmp_path / "model")
    with pytest.raises(InputError, match="holds the input model"):
        train(start=tmp_path / "model", out=tmp_path / "model")
    with output_folder(tmp_path / "results") as folder:
        rows().to_csv(folder / "table.csv")
    for work in (sabatier.train, sabatier.evaluate):
        with pytest.raises(InputError, match=r"holds the input table\.csv"):
            work(tmp_path / "results" / "table.csv", "y", model="line", out=tmp_path / "results")


@pytest.mark.parametrize("options", [{"figures": ["bmp"]}, {"learning_curve": [1000]}, {"seed": -1}])
def test_an_evaluation_that_cannot_end_does_not_begin(tmp_path, options):
    with pytest.raises(InputError, match=r"bmp|1,000 rows|seed"):
        sabatier.evaluate(rows(), "y", model="line", out=tmp_path / "errors", **options)
    assert not Line.fits


def test_a_column_of_train_and_test_is_one_fold():
    data = rows().assign(part=["Train"] * 120 + ["val"] * 30 + ["test"] * 30)
    result = sabatier.evaluate(data, "y", model="line", split="part", members=1, intervals=False)
    assert result.predictions["computed"].tolist() == pytest.approx(data["y"][150:].tolist())
    assert ([len(seen) for seen, _ in Line.fits], result.notes) == ([150], [])


def test_features_made_in_blocks_are_those_of_the_whole(monkeypatch):
    whole = problem.pose(SLABS, "trees").features
    monkeypatch.setattr(problem, "_ROWS_A_TASK", 10)
    np.testing.assert_equal(problem.pose(SLABS, "trees").features.named, whole.named)


def test_trials_go_to_the_workers_side_by_side_and_fill_one_bar(monkeypatch):
    batches, shown = [], []
    monkeypatch.setattr(
        fits, "parallel_map", lambda work, jobs, **_: batches.append(len(jobs)) or map(work, jobs)
    )
    train(rows(2000), tune=8, progress=lambda done, total: shown.append(done / total))
    assert batches[0] == 8
    assert shown[: shown.index(1)] == sorted(shown[: shown.index(1)]) != []


def test_without_pytorch_the_default_is_trees_and_says_so():
    code = (
        "import sys, sabatier, tests.synthetic as s\n"
        "class NoTorch:\n"
        "    def find_spec(name, *_):\n"
        "        if name == 'torch': raise ModuleNotFoundError(name=name)\n"
        "sys.meta_path.insert(0, NoTorch)\n"
        "from sabatier.learning.models import default_model\n"
        "sabatier.train, sabatier.evaluate, sabatier.predict\n"
        "print(default_model(s.adsorption(['Pt'])))"
    )
    root = store.SHIPPED.parents[3]
    out = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, cwd=root, check=True
    ).stdout
    assert out.startswith("('trees', ['The model graph needs PyTorch.")


def test_a_target_has_no_confidence_on_an_element_that_it_never_labelled(tmp_path):
    crystals = synthetic.crystals()
    values = np.hstack([crystals.values, np.where(crystals.kinds[:, None] == "O", 3.0, np.nan)])
    model = sabatier.train(replace(crystals, targets=("bader", "O 2p"), values=values), model="element-mean")
    table = sabatier.predict(model, crystals.structures[0], out=tmp_path / "a.extxyz")
    assert table[["site", "element", "target", "in_domain"]].head(4).to_numpy().tolist() == [
        [0, "Mg", "bader", True],
        [0, "Mg", "O 2p", False],
        [1, "O", "bader", True],
        [1, "O", "O 2p", True],
    ]
    written = ase.io.read(tmp_path / "a.extxyz").arrays
    assert written["bader_predicted"] == pytest.approx(table["prediction"][::2].to_numpy())
    assert written["O_2p_in_domain"].tolist() == [False, True, False, True]


def edit(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda folder: edit(folder, format=3, layers=[]), "format 3.*Upgrade"),
        (lambda folder: edit(folder, format=1e999), "damaged"),
        (lambda folder: edit(folder, members=4), "damaged"),
        (lambda folder: edit(folder, targets=[]), "damaged: targets"),
        (lambda folder: edit(folder, settings={"penalty": 1e9}), "damaged"),
        (lambda folder: (folder / "model.json").write_text("[1, 2"), r"model\.json is damaged"),
        (lambda folder: (folder / "model.json").unlink(), r"holds no model\.json"),
        (lambda folder: (folder / "member-1.safetensors").unlink(), r"member-1\.safetensors is missing"),
        (
            lambda folder: (folder / "member-1.safetensors").replace(folder / "member-0.safetensors"),
            "checksum",
        ),
        (
            lambda folder: (folder / "domain.safetensors").write_bytes(b""),
            r"domain\.safetensors is missing or",
        ),
    ],
)
def test_a_damaged_or_newer_folder_is_refused(tmp_path, harm, message):
    train(out=tmp_path / "model")
    harm(tmp_path / "model")
    with pytest.raises(InputError, match=message):
        sabatier.load_model(tmp_path / "model")


def test_a_model_of_a_later_release_names_that_release(tmp_path):
    model = train()
    replace(model, record=model.record.model_copy(update={"version": "9.0", "model": "new"})).save(tmp_path)
    with pytest.raises(InputError, match=r"trained with sabatier 9\.0"):
        sabatier.load_model(tmp_path)


def test_halved_weights_take_half_the_room_and_load_exactly(tmp_path):
    weights = np.random.default_rng(0).normal(size=(100, 100)).astype(np.float32)
    model = train(members=1)
    model = replace(model, states=({**model.states[0], "weights": weights},)).halved()
    model.save(tmp_path)
    assert (tmp_path / "member-0.safetensors").stat().st_size < 0.51 * weights.nbytes
    loaded = sabatier.load_model(tmp_path).states[0]["weights"]
    assert loaded.dtype == np.float32
    assert np.array_equal(loaded, weights.astype(np.float16))


def test_cross_validation_agrees_with_scikit_learn():
    data = rows().assign(fold=np.arange(180) % 4)
    result = sabatier.evaluate(data, "y", model="line", split="fold", members=1, intervals=False)
    for column, peer in (("prediction", Ridge()), ("baseline", DummyRegressor())):
        expected = cross_val_predict(peer, data[["x"]], data["y"], cv=PredefinedSplit(data["fold"]))
        assert result.predictions[column].to_numpy() == pytest.approx(expected)
    assert result.scores["mae"][1] == pytest.approx(np.abs(expected - data["y"]).mean())
    assert "coverage" not in result.summary()
    assert "both sides" in result.notes[0]


def test_no_fit_of_a_fold_sees_its_groups_even_in_tuning_or_on_the_curve():
    data = rows().round(9)
    result = sabatier.evaluate(data, "y", model="line", only_folds=[2], tune=2, learning_curve=[12, 48])
    tested = data[data["group"].astype(str).isin(result.predictions["group"])]
    assert len(tested) == len(result.predictions) == 36
    assert set.union(*(seen for seen, _ in Line.fits)) == set(data["x"]) - set(tested["x"])
    assert result.curve["rows"].tolist() == [12, 48, 144]
    assert result.curve["mae"].iloc[0] > result.curve["mae"].iloc[-1]


def test_the_checksum_of_the_data_follows_per_atom_arrays():
    """An interrupted fit is resumed only on data of the same checksum."""
    slabs = synthetic.adsorption()

    def checksum(charge):
        structures = [atoms.copy() for atoms in slabs.structures]
        structures[0].new_array("bader_charge", np.full(len(structures[0]), charge))
        return sabatier.train(replace(slabs, structures=structures), model="mean").record.data.checksum

    assert checksum(0.1) == checksum(0.1) != checksum(0.2)
