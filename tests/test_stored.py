"""Folders as a release wrote them must open in every later one. Never write these again."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import sabatier
from sabatier.io.dataset import read_dataset
from tests import synthetic


@pytest.fixture
def folder(tmp_path):
    """H on Cu(111), from `build` and from `run` with EMT."""
    return shutil.copytree(Path(__file__).with_name("stored") / "format-1", tmp_path / "study")


def test_a_data_set_of_format_1_opens(folder):
    assert sorted(read_dataset(folder).labels["role"]) == [*["adsorbate"] * 4, "molecule", "surface"]


def test_runs_of_format_1_are_not_repeated_and_still_screen(folder):
    records = {path: path.read_bytes() for path in folder.rglob("sabatier-run.json")}
    sabatier.run(folder, "emt")
    assert {path: path.read_bytes() for path in folder.rglob("sabatier-run.json")} == records
    [potential] = sabatier.screen(folder, reaction="her").ranking["limiting_potential"]
    assert potential == pytest.approx(-0.252, abs=1e-3)


def test_a_model_of_format_1_predicts_what_it_did():
    model = sabatier.load_model(Path(__file__).with_name("stored") / "model-format-1")
    table = model.predict(pd.DataFrame({"adsorbate": ["OH", "O"], "d_center": [-2, 5]}))
    assert table["prediction"].tolist() == pytest.approx([1.948776, 0.598623], abs=1e-6)
    assert table["high"].tolist() == pytest.approx([2.181181, 1.121700], abs=1e-6)
    assert table["in_domain"].tolist() == [True, False]
    assert model.reference.molecules == ("H2O", "H2")


@pytest.mark.parametrize("name", ["campaign-format-1", "campaign-format-2"])
def test_a_campaign_goes_on_with_its_first_command_and_takes_in_its_runs(name, tmp_path):
    stored = Path(__file__).with_name("stored") / name
    campaign = shutil.copytree(stored, tmp_path / "campaign")
    waiting = sabatier.suggest(model="alloys", reaction="her", out=campaign)
    before = pd.read_csv(stored / "site-predictions.csv")["free_energy"]
    assert waiting.sites["free_energy"].tolist() == pytest.approx(before.tolist(), abs=1e-6)
    assert len(waiting.pending) == 3
    assert waiting.ranking["catalyst"].tolist() == ["Pt3Ni", "NiPt", "Pt", "Ni", "Ni3Pt"]
    sabatier.run(campaign, "emt")
    assert len(sabatier.suggest(campaign, count=0).pending) == 0


@pytest.mark.parametrize(
    ("name", "energies", "high"),
    [
        ("model-format-1-graph", [-0.999717, -0.464072], [-0.951378, 0.285928]),
        ("model-format-2", [-0.999682, -0.546498], [-0.951204, 0.203502]),
    ],
)
def test_a_stored_model_of_structures_predicts_what_it_did(name, energies, high):
    slabs = [synthetic.slab(metal, "Cu", seed=99) for metal in ("Pt", "Ni")]
    table = sabatier.load_model(Path(__file__).with_name("stored") / name).predict(slabs)
    assert [*table["prediction"], *table["high"]] == pytest.approx([*energies, *high], abs=1e-5)
    assert table["in_domain"].tolist() == [True, False]
