import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sabatier
from tests import planted, synthetic
from tests.io.dos import samples

NAME = "<b>=d-2.0"  # stays text in the page


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A folder with a model of two members, and the data of 12 catalysts."""
    folder, examples = tmp_path_factory.mktemp("study"), planted.with_centres()
    options = {"members": 2, "settings": {"steps": 4}, "reference": planted.REFERENCE}
    sabatier.train(examples, target="energy", model="dos-kernel", out=folder / "model", **options)
    some = examples[np.flatnonzero(np.arange(len(examples)) // 4 % 3 == 0)]
    labels = some.labels.replace({"d-2.0": NAME}).assign(path="covered/OUTCAR")
    planted.written(replace(some, labels=labels), folder / "data")
    return folder


def write_cohp(folder):
    curve = planted.peak(-0.5, 0.4) - planted.peak(-3, 0.7)
    rows = np.column_stack([planted.GRID, *[curve, 0.05 * curve.cumsum()] * 2])
    header = f"COHP\n 2 1 {len(rows)} -10.0 5.0 0.0\nAverage\nNo.1:Pt1->O2(2.0)"
    folder.mkdir(parents=True)
    np.savetxt(folder / "COHPCAR.lobster", rows, fmt="%10.5f", header=header, comments="")


def test_a_reaction_is_explained_in_one_page_and_agrees_with_screen(cli, study, tmp_path):
    shutil.copytree(study / "data", "data")
    (tmp_path / "data/summary.json").write_text(json.dumps({"root": "tree"}))
    write_cohp(tmp_path / "tree/covered/lobster")
    options = ("--reaction", "orr", "--terms", "solvation", "--shift-step", 0.05, "--out", "why", "--json")
    found = cli("explain", study / "model", "data", "--id", "d-2.0-top-OH", *options).json
    screened = sabatier.screen("data", model=study / "model", reaction="orr", terms="solvation")
    ranked = screened.ranking.set_index("catalyst").loc[NAME]
    assert found["reaction"]["limiting_potential"] == pytest.approx(ranked["limiting_potential"], abs=1e-4)
    assert found["reaction"]["recommendation"]["shift"] < 0 < found["reaction"]["recommendation"]["spread"]
    assert found["cohp"]["bonds"] == ["Pt0–O1"]

    names = {path.stem for path in (tmp_path / "why/figures").glob("*.svg")}
    assert names == {path.stem for path in (tmp_path / "why/figures").glob("*.csv")}
    assert names >= {"occlusion", "occlusion-orbitals", "shifts", "widths", "potentials", "volcano-path"}
    page = (tmp_path / "why/report.html").read_text()
    assert page.count('class="drawing"') == len(names)
    assert "a positive Δ is weaker binding" in page
    assert NAME not in page
    assert "://" not in page
    features = pd.read_csv("why/figures/feature-maps.csv")
    assert features["id"][features["explained"]].tolist() == ["d-2.0-top-OH"]
    centers = features["id"].str[1:5].astype(float)
    assert features["band_center"].to_numpy() == pytest.approx(centers, abs=0.01)
    assert (features["value"].corr(features["pc1"])) > 0.8


def test_the_bundled_example_binds_more_weakly_as_its_d_band_falls(cli, tmp_path):
    result = cli("explain", "alloy-dos", "platinum", "--id", "Pt-fcc-O", "--shift-step", 0.25)
    assert "for each eV that the d states rise" in result.out
    shifts = pd.read_csv(tmp_path / "explanation/figures/shifts.csv").query("orbital == 'd' and in_domain")
    assert len(shifts) > 2
    assert shifts["change"].is_monotonic_decreasing
    # With tops among the hollows, the first component would only count the site's atoms.
    features = pd.read_csv(tmp_path / "explanation/figures/feature-maps.csv")
    assert features["id"].str.endswith("-fcc-O").all()
    assert features["pc1"].corr(features["value"]) > 0.7


def test_a_run_folder_is_explained_without_a_data_set(cli, study, tmp_path):
    examples = planted.with_centres()
    row = examples.dos[examples.row_of("d-2.0-top-OH")].astype(float)
    run = samples.write_vaspout(
        tmp_path / "vaspout.h5", planted.GRID + 3, np.stack([0 * row, row])[:, None], 3.0
    )
    assert "--adsorbate to explain: O, OH" in cli("explain", study / "model", run, "--sites", 1).err
    found = sabatier.explain(
        study / "model", run, sites=[1], adsorbate="*OH", reaction="orr", shift_step=0.25
    )
    assert found.summary["prediction"] == pytest.approx(planted.hydroxyl(-2), abs=0.05)
    assert found.summary["reaction"]["limiting_potential"] == pytest.approx(planted.hydroxyl(-2), abs=0.1)


def test_a_real_run_is_set_beside_its_real_cohp(shared):
    project = shared / "dft" / "project-oer-ni111"
    bare, cohp = sabatier.read_dos(project / "slab/opt-backup3"), project / "OH/COHP"
    found = sabatier.explain("alloy-dos", bare, sites=[5], adsorbate="OH", cohp=cohp, shift_step=0.5)
    assert found.summary["cohp"]["bonds"] == ["Ni5–O68"]
    assert not found.summary["in_domain"]
    # The d band lies where the bond is antibonding, and the bonding states lie below it.
    assert found.summary["cohp"]["dos_correlation"] < -0.3
    bonding, centers = found.evidence.bonding, found.evidence.masks.centers
    assert centers[np.nanargmax(bonding.averaged)] == pytest.approx(-5.1, abs=0.3)


def test_a_structure_model_gets_a_page_and_refuses_a_reaction(tmp_path):
    examples = synthetic.adsorption(("Ag", "Pt"))
    model = sabatier.train(examples, target="energy_ads", model="trees", members=1)
    sabatier.explain(model, examples, id="r4").write(tmp_path / "why")
    assert {path.stem for path in (tmp_path / "why/figures").glob("*.svg")} == {"atoms", "importances"}
    assert "one member, and so no spread" in (tmp_path / "why/report.html").read_text()
    with pytest.raises(sabatier.InputError, match="--reaction needs a model that reads a DOS"):
        sabatier.explain(model, examples, id="r4", reaction="orr")


def test_a_row_without_a_dos_is_refused(study):
    row = planted.with_centres()[np.array([0])]
    with pytest.raises(sabatier.InputError, match="top-OH: it has no DOS"):
        sabatier.explain(study / "model", replace(row, dos=row.dos * np.nan))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ((), "Choose one with --id: d-4.4-top-OH"),
        (("--id", "d-2.0-top-oh"), "Did you mean d-2.0-top-OH?"),
        (("--id", "d-2.0-top-O", "--mask", 0), "Give --mask above 0 and up to 7.5"),
        (("--id", "d-2.0-top-O", "--mask", "nan"), "Give --mask above 0"),
        (("--id", "d-2.0-top-O", "--shift-step", 1e-6), "1 to 2,000 times"),
        (("--id", "d-2.0-top-O", "--ph", 7), "Give --reaction too"),
        (("--id", "d-2.0-top-O", "--reaction", "her"), "*H"),
        (("--id", "d-2.0-top-O", "--target", "energi"), "Did you mean energy?"),
        (("--id", "d-2.0-top-O", "--cohp", "."), "holds no COHPCAR.lobster"),
        (("--sites", 0), "--sites is for a DFT run"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(cli, study, tmp_path, options, message):
    result = cli("explain", study / "model", study / "data", *options)
    assert result.status == 1
    assert message in result.err
    assert not list(tmp_path.iterdir())
