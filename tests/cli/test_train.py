from contextlib import contextmanager

import ase.io
import dask
import pandas as pd
import pytest

import sabatier
from sabatier.cli.learning_options import parsed_settings
from sabatier.io.dataset import write_dataset
from tests import synthetic

SLABS = synthetic.adsorption()
TREES = ("--model", "trees", "--set", "trees=30", "learning_rate=0.3")


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data").mkdir()
    write_dataset(tmp_path / "data", SLABS.labels, {}, SLABS.structures)
    return "data"


def test_a_trained_model_predicts_a_file_without_labels(cli, data, tmp_path):
    stated = ("--reference", "electronic", "H2O", "H2", "--method", "functional=PBE", "--unrelaxed")
    trained = cli("train", data, "--target", "energy_ads", *TREES, *stated, "--out", "model", "--json").json
    assert trained["errors"]["energy_ads"]["mae"] < trained["errors"]["energy_ads"]["baseline_mae"] / 2
    card = (tmp_path / "model" / "README.md").read_text()
    assert all(words in card for words in ("against H2O and H2", "functional PBE", "needs no relaxation"))

    ase.io.write("new.traj", [SLABS.structures[-1], synthetic.slab("Pt", "Au")])
    for _ in range(2):  # its own file may be replaced
        result = cli("predict", "model", "new.traj", "--out", "out/new.csv")
        assert "1: no catalyst in the training data has Au" in result.out
    table = pd.read_csv("out/new.csv")
    assert list(table) == ["id", "prediction", "low", "high", "in_domain", "reason"]
    assert table["in_domain"].tolist() == [True, False]
    assert table["low"][0] < SLABS.values[-1, 0] < table["high"][0]


def test_an_evaluation_shows_the_baseline_and_writes_its_figures(cli, data, tmp_path):
    result = cli("evaluate", data, *TREES, "--folds", 2, "--no-intervals", "--sizes", 16, "--out", "errors")
    assert all(words in result.out for words in ("mean (baseline)", "By adsorbate", "Leading features"))
    figures = {path.stem for path in (tmp_path / "errors" / "figures").glob("*.svg")}
    assert figures == {"parity", "parity-by-adsorbate", "errors", "learning-curve", "importances"}
    points, scores = pd.read_csv("errors/predictions.csv"), pd.read_csv("errors/scores.csv")
    assert points["id"].tolist() == SLABS.labels["id"].tolist()
    assert scores["mae"][0] == pytest.approx((points["prediction"] - SLABS.values[:, 0]).abs().mean())


def test_a_per_site_evaluation_draws_each_elements_distribution(cli):
    ase.io.write("crystals.extxyz", synthetic.crystals().structures)
    command = ("evaluate", "crystals.extxyz", "--target", "bader", "--model", "element-mean")
    summary = cli(*command, "--out", "errors", "--json").json
    assert summary["mae"] == pytest.approx(summary["baseline_mae"])
    counts = (
        pd.read_csv("errors/figures/distributions.csv").groupby("element")[["computed", "prediction"]].sum()
    )
    assert counts.loc["O"].tolist() == [60, 60]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train data --model mean --out data", "data holds a data set"),
        ("evaluate data --model mean --out model", "model holds a model"),
        ("train data --from model --out child", "cannot be fine-tuned"),
        ("train data --set epochs --out child", "not KEY=VALUE"),
        ("train data --scheduler slurm --workers 0 --out child", "0 workers"),
        ("evaluate data --settings epochs=3", "--settings gives the [queue]"),
        ("evaluate data --model mean --only-folds 7", "There is no fold 7"),
        ("evaluate data --model mean --sizes 1000", "cannot train on 1,000 rows"),
        ("predict model data --out data/labels.csv", "was not written by `sabatier predict`"),
        ("predict model data --out a.xlsx", ".csv or .extxyz"),
        ("predict nothing data", "The model nothing does not exist"),
    ],
)
def test_refusals_change_nothing(cli, data, tmp_path, command, message):
    cli("train", data, "--model", "mean", "--out", "model")
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    result = cli(*command.split())
    assert (result.status, message in result.err) == (1, True), result.err
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


def test_a_scheduler_is_given_the_fits_even_from_one_core(cli, data, monkeypatch):
    sent = []

    @contextmanager
    def cluster(address, workers, queue):
        with dask.config.set(scheduler=lambda *tasks, **_: sent.append(address) or dask.get(*tasks)):
            yield

    monkeypatch.setattr("sabatier.workflows.engine.cluster", cluster)
    monkeypatch.setattr("sabatier.core.parallel.default_workers", lambda: 1)
    monkeypatch.setattr("sabatier.learning.models.mean.Mean.quick", False)
    monkeypatch.setattr("sabatier.learning.fits.LONG_ROWS", 0)
    here = cli("evaluate", data, "--model", "mean", "--json").json
    assert not sent
    assert cli("evaluate", data, "--model", "mean", "--scheduler", "slurm", "--json").json == here
    assert set(sent) == {"slurm"}


def test_settings_are_read_as_numbers_words_and_lists():
    pairs = ["epochs=20", "rate=1e-3", "loss=l1", "window=-8,4", "columns=a,", "neutral=false"]
    assert list(parsed_settings(pairs).values()) == [20, 0.001, "l1", [-8, 4], ["a"], False]


def test_runs_train_a_model_of_their_starting_or_their_final_structures(tmp_path):
    built, collected = tmp_path / "built", tmp_path / "collected"
    sabatier.build_alloy(["Cu", "Pt"], adsorbates=["H"], sites=["top", "hollow"]).write(built, sheet=False)
    sabatier.run(built, "emt", workers=1)
    sabatier.collect(built).write(collected)
    start, end = (sabatier.train(data, model="trees", settings={"trees": 5}) for data in (built, collected))
    assert (start.relaxed, end.relaxed) == (False, True)
    assert (start.reference, start.method) == (end.reference, end.method)
    assert start.reference.energies == "electronic"
    assert start.errors["energy_ads"]["baseline_mae"] == pytest.approx(
        end.errors["energy_ads"]["baseline_mae"]
    )
    assert start.predict(built)["in_domain"].all()
    assert not end.predict(built)["in_domain"].any()


def test_the_named_sheet_of_a_workbook_is_read(cli):
    names = [f"c{number}" for number in range(30)]
    with pd.ExcelWriter("sites.xlsx") as book:
        for sheet, energy in (("PBE", 1.0), ("RPBE", 2.0)):
            table = pd.DataFrame({"id": names, "group": names, "y": [energy - 0.01, energy + 0.01] * 15})
            table.to_excel(book, sheet_name=sheet, index=False)
    learn = ("sites.xlsx", "--target", "y", "--model", "mean")
    assert "--sheet" in cli("train", *learn, "--out", "model").err
    cli("train", *learn, "--sheet", "RPBE", "--out", "model")
    assert cli("evaluate", *learn, "--sheet", "PBE", "--json").json["targets"]["y"]["count"] == 30
    cli("predict", "model", "sites.xlsx", "--sheet", "PBE", "--out", "new.csv")
    assert pd.read_csv("new.csv")["prediction"].to_numpy() == pytest.approx(2.0, abs=0.01)
