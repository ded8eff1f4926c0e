"""`screen --model`, against a rule that the model has learned."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sabatier
from sabatier.learning.provenance import Reference
from sabatier.workflows import predictor
from tests.predicted import candidates, small_model, true_energies


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return candidates(tmp_path_factory.mktemp("build") / "candidates")


@pytest.fixture(scope="module")
def hydrogen(tmp_path_factory):
    return candidates(tmp_path_factory.mktemp("build") / "hydrogen", ["Pt", "Cu"], ["H"])


@pytest.fixture(scope="module")
def orr(folder):
    return sabatier.screen(folder, model=small_model(), reaction="orr")


def by_name(table):
    return table.set_index("catalyst")


def messages(result, topic):
    return " ".join(finding.message for finding in result.findings if finding.topic == topic)


def altered(reference=None, **data):
    record = small_model().record
    targets = [t.model_copy(update={"reference": reference or t.reference}) for t in record.targets]
    update = {"targets": type(record.targets)(targets), "data": record.data.model_copy(update=data)}
    return replace(small_model(), record=record.model_copy(update=update))


def test_each_adsorbate_takes_its_lowest_site_as_a_free_energy(folder, orr):
    labels = pd.read_csv(folder / "labels.csv")
    lowest = true_energies(labels[~labels["group"].str.contains("W")]).groupby(["group", "adsorbate"])
    truth = lowest["energy_ads"].min().unstack() + pd.Series({"*H": 0.24, "*O": 0.05, "*OH": 0.35})
    found = by_name(orr.free_energies).loc[truth.index]
    assert (found[truth.columns] - truth).abs().mean(axis=None) < 0.05
    assert found.loc[["Au3Ni", "Ni"], "site_*OH"].str[4:].tolist() == ["Ni", "Ni-Ni-Ni"]
    chosen = orr.sites[orr.sites["chosen"]].pivot(index="group", columns="adsorbate", values="free_energy")
    assert np.allclose(chosen.loc[truth.index], found[chosen.columns])
    assert len(orr.sites) == labels["adsorbate"].isin(truth.columns).sum()


def test_peroxide_is_estimated_and_every_number_shows_its_origin(orr):
    platinum, leader = by_name(orr.free_energies).loc["Pt"], orr.ranking.iloc[0]
    assert platinum["*OOH"] == pytest.approx(platinum["*OH"] + 3.2)
    assert (platinum["*OH_origin"], platinum["*OOH_origin"]) == ("predicted", "estimated")
    assert (leader["predicted"], leader["estimated"]) == ("*O *OH", "*OOH")
    assert "never saw *OOH" in messages(orr, "model")
    assert "have no solvent" in messages(orr, "solvent")


def test_the_models_interval_reaches_the_ranking(hydrogen):
    result = sabatier.screen(hydrogen, model=small_model(), reaction="her", uncertainty=0)
    # Far from the apex the limiting potential is just −ΔG.
    site = result.sites[result.sites["chosen"]].nlargest(1, "free_energy").iloc[0]
    row = by_name(result.ranking).loc[site["group"]]
    width = row["limiting_potential_high"] - row["limiting_potential_low"]
    assert width == pytest.approx(site["high"] - site["low"], rel=0.1)


def test_an_estimate_is_less_sure_than_the_prediction_that_it_comes_from(orr):
    platinum = by_name(orr.free_energies).loc["Pt"]
    assert platinum["*OH_uncertainty"] > 0.15
    assert platinum["*OOH_uncertainty"] == pytest.approx(np.hypot(platinum["*OH_uncertainty"], 0.2))


def test_a_catalyst_out_of_domain_has_no_rank_until_it_is_computed(folder, orr):
    unknown = orr.ranking[orr.ranking["catalyst"].str.contains("W")]
    assert unknown["rank"].isna().all()
    assert unknown["flags"].str.endswith("outside the model's domain").all()
    known = by_name(orr.free_energies).loc[["Pt", "Ni", "Au"], "*H"] + 0.2
    table = pd.DataFrame({"dG_H": pd.concat([known, pd.Series({"W": 0.0})])}).rename_axis("catalyst")
    mixed = sabatier.screen(folder, model=small_model(), reaction="her", computed=table)
    assert mixed.ranking.loc[0, ["catalyst", "predicted", "out_of_domain"]].tolist() == ["W", "", "*O *OH"]
    assert mixed.summary["model"]["offsets"]["*H"]["value"] == pytest.approx(0.2)
    before, after = (by_name(result.free_energies).loc["NiPt", "*H"] for result in (orr, mixed))
    assert after == pytest.approx(before + 0.2)


def test_an_adsorbate_that_the_model_hardly_saw_on_a_candidates_metal_is_named(folder):
    record = small_model().record
    target = record.targets[0].model_copy(update={"strangers": {"OH": ("Ni", "Cu"), "H": ("Pt",)}})
    model = replace(small_model(), record=record.model_copy(update={"targets": [target]}))
    result = sabatier.screen(folder, model=model, reaction="orr")
    assert "hardly have *OH on Ni. " in messages(result, "model")
    assert "hardly have *H" not in messages(result, "model")
    assert by_name(result.ranking)["rank"].notna()["Pt3Ni"]


def test_the_written_energies_screen_alike_without_the_model(orr, tmp_path):
    orr.write(tmp_path, report=False)
    again = sabatier.screen(tmp_path / "free-energies.csv", reaction="orr", energies="free").ranking
    columns = ["rank", "limiting_potential", "limiting_potential_low", "predicted", "estimated"]
    expected = by_name(orr.ranking)[columns].sort_index()
    pd.testing.assert_frame_equal(
        by_name(again)[columns].sort_index().iloc[:, 1:], expected.iloc[:, 1:], atol=1e-5
    )
    assert set(again["catalyst"][again["rank"].notna()]) == set(expected.index[expected["rank"].notna()])


def test_finished_runs_win_and_the_study_stands_alone(cli, hydrogen):
    shutil.copytree(hydrogen, "built")
    small_model().save("model")
    screen = ("screen", "built", "--model", "model", "--reaction", "her", "--no-report", "--json")
    sabatier.run("built", "emt", only=["Cu_bare", "Cu_H_fcc*", "Pt_bare", "Pt_H_top*"], workers=1)
    assert "must wait for the reference molecules" in str(cli(*screen).json["findings"])

    sabatier.run("built", "emt", only=["gas_*"], workers=1)
    first = cli(*screen, "--out", "first").json
    energies = by_name(pd.read_csv("first/free-energies.csv"))
    alone = by_name(sabatier.screen("built", reaction="her").free_energies)["*H"]
    assert energies.loc[alone.index, "*H"].tolist() == pytest.approx(alone.tolist())
    assert energies["*H_origin"].value_counts().to_dict() == {"predicted": 3, "computed": 2}
    # Only the top site of Pt was run, so it is flagged, and Cu alone sets the offset.
    assert [row["catalyst"] for row in first["shortlist"] if "lower site" in row["flags"]] == ["Pt"]
    assert first["model"]["offsets"]["*H"]["shared"] == 1

    for name in ("built", "model"):
        shutil.rmtree(name)
    Path("first").rename("moved")
    for _ in range(2):
        again = cli("screen", "moved/study.toml", "--no-report", "--json", "--out", "moved").json
        assert (again["shortlist"], again["model"]) == (first["shortlist"], first["model"])


def test_a_study_file_may_name_the_model_and_check_takes_it_too(cli, folder):
    small_model().save("study/trees")
    Path("study/study.toml").write_text(f"input = '{folder}'\nmodel = 'trees'\nreaction = 'her'\n")
    audit = cli("check", "study/study.toml", "--where", "lattice == A1", "--json").json
    assert (audit["catalysts"], [row["catalyst"] for row in audit["set_apart"]]) == (4, ["W"])


def test_without_an_input_a_model_screens_all_alloys_of_its_metals(cli, orr):
    small_model().save("small")
    found = cli("screen", "--model", "small", "--reaction", "orr", "--no-report", "--json").json
    assert (found["catalysts"], found["out"]) == (4 + 3 * 6, "small-orr")
    ours = by_name(pd.read_csv("small-orr/ranking.csv"))["limiting_potential"]
    assert ours["NiPt"] == pytest.approx(by_name(orr.ranking).loc["NiPt", "limiting_potential"])
    assert "knows only H, O, OH" in cli("screen", "--model", "small", "--reaction", "co2rr-co").err
    assert "--model alloys" in cli("screen", "--reaction", "her").err


def test_results_beside_the_candidates_leave_them_whole(hydrogen, tmp_path):
    built = shutil.copytree(hydrogen, tmp_path / "built")
    sabatier.screen(built, model=small_model(), reaction="her").write(built, report=False)
    assert (built / "labels.csv").read_bytes() == (hydrogen / "labels.csv").read_bytes()


def test_solvation_moves_the_sites_with_the_ranking(folder, orr):
    wet = sabatier.screen(folder, model=small_model(), reaction="orr", terms="solvation")
    moved = (wet.sites["free_energy"] - orr.sites["free_energy"]).groupby(orr.sites["adsorbate"]).mean()
    assert moved.to_dict() == pytest.approx({"*H": 0, "*O": 0, "*OH": -0.5})
    assert [finding.level for finding in wet.findings if finding.topic == "solvent"] == ["note"]


def test_a_user_may_state_the_reference_of_a_model_that_has_none(hydrogen):
    silent = {"model": altered(Reference()), "reaction": "her"}
    with pytest.raises(sabatier.InputError, match="never guessed"):
        sabatier.screen(hydrogen, **silent)
    free, electronic = (sabatier.screen(hydrogen, **silent, energies=k) for k in ("free", "electronic"))
    assert np.allclose(electronic.free_energies["*H"] - free.free_energies["*H"], 0.24)


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        ({"relaxed": True}, {}, "needs relaxed structures"),
        ({}, {"energies": "free"}, "states its own reference"),
        ({}, {"energies": "total"}, "electronic or free"),
        ({}, {"reaction": "oer"}, r"oer needs \*O.*predicts only \*H"),
        ({}, {"molecules": pd.DataFrame({"species": ["H2"], "energy": [-6.8]})}, "--computed"),
        ({"method": {"solvent": "VASPsol 80"}}, {"terms": "solvation"}, "have a solvent"),
    ],
)
def test_refusals_come_before_any_prediction(hydrogen, monkeypatch, data, options, cause):
    monkeypatch.delattr(predictor.Predictor, "predict")
    with pytest.raises(sabatier.InputError, match=cause):
        sabatier.screen(hydrogen, model=altered(**data), **{"reaction": "her", **options})


def test_the_wrong_kind_of_input_is_told_what_to_give(cli, hydrogen):
    Path("table.csv").write_text("catalyst,dG_H\nPt,0\n")
    her = ("--reaction", "her")
    assert "--model alloys" in cli("screen", hydrogen, *her).err
    assert "--computed" in cli("screen", "table.csv", "--model", "alloys", *her).err
    assert "Give --model" in cli("screen", "table.csv", "--computed", "table.csv", *her).err
    assert "does not exist" in cli("screen", hydrogen, "--model", "nothing", *her).err


def test_two_workers_give_the_same_result(hydrogen, monkeypatch):
    monkeypatch.setattr(predictor, "_BLOCK_ATOMS", 150)
    one, two = (sabatier.screen(hydrogen, model=small_model(), reaction="her", workers=n) for n in (1, 2))
    assert one.sites.equals(two.sites)
    assert one.ranking.equals(two.ranking)


def test_the_shipped_model_puts_platinum_near_the_top_of_the_hydrogen_volcano(tmp_path):
    built = candidates(tmp_path / "built", ["Pt", "Au", "W"], ["H"])
    result = sabatier.screen(built, model="alloys", reaction="her")
    # Nørskov et al., J. Electrochem. Soc. 152, J23 (2005), with another functional
    published = {"Pt": -0.03, "Au": 0.63, "W": -0.59}
    assert by_name(result.free_energies)["*H"][list(published)].to_dict() == pytest.approx(published, abs=0.2)
    result.write(tmp_path / "out", report=False)
    assert 'model = "alloys"' in (tmp_path / "out" / "study.toml").read_text()
