"""Campaigns from end to end, with EMT in place of DFT."""

import json
import runpy
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import sabatier
from sabatier.compute.ledger import UNFINISHED
from sabatier.core import files
from sabatier.io.dft.record import RECORD, read_notes
from tests.predicted import candidates, small_model


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return candidates(tmp_path_factory.mktemp("build") / "built", ["Pt", "Cu", "Au"], ["H"])


@pytest.fixture(scope="module")
def first_round(built, tmp_path_factory):
    folder = tmp_path_factory.mktemp("campaign") / "campaign"
    result = sabatier.suggest(built, model=small_model(), reaction="her", count=4, out=folder)
    assert sabatier.run(folder, "emt").summary()["failed"] == 0
    return result


@pytest.fixture
def campaign(first_round, tmp_path):
    """A copy, in another place, of a campaign whose first batch has run."""
    return Path(shutil.copytree(first_round.folder, tmp_path / "campaign"))


def record_of(folder, name):
    return next(folder.glob(f"runs/*/{name}/relax/{RECORD}"))


def alter(folder, name, **changes):
    path = record_of(folder, name)
    path.write_text(json.dumps(read_notes(path) | changes))


def potentials(result):
    return result.ranking.set_index("catalyst")["limiting_potential"].sort_index()


def test_the_first_ranking_is_that_of_screen(built, first_round):
    screened = sabatier.screen(built, model=small_model(), reaction="her")
    pd.testing.assert_series_equal(potentials(first_round), potentials(screened), atol=1e-6)
    assert first_round.analysis.review.table.basis == screened.analysis.review.table.basis


def test_a_batch_is_spread_and_comes_with_its_references(first_round):
    chosen, labels = first_round.pending, pd.read_csv(first_round.folder / "labels.csv")
    assert chosen["catalyst"].nunique() == 4
    assert chosen["reason"].str.contains("to belong in the top 3").all()
    assert set(labels["id"]) == {*chosen["id"], *(chosen["catalyst"] + "_bare"), "gas_H2"}


def test_results_enter_the_ranking_and_the_predictions_follow_through_an_offset(first_round, campaign):
    result = sabatier.suggest(campaign)
    done = result.calculations[result.calculations["status"] == "done"].set_index("id")
    assert done.index.tolist() == first_round.pending["id"].tolist()
    assert len(result.pending) == 4
    assert result.calculations["id"].is_unique

    def energy(name):
        return read_notes(record_of(campaign, name))["energy"]

    by_hand = [
        energy(name) - energy(f"{c}_bare") - energy("gas_H2") / 2 + 0.24
        for name, c in done["catalyst"].items()
    ]
    assert done["free_energy"].tolist() == pytest.approx(by_hand, abs=0.005)
    assert potentials(result)[done["catalyst"]].tolist() == pytest.approx(-done["free_energy"].abs())
    gaps = done["free_energy"] - first_round.sites.set_index("id")["free_energy"]
    assert result.offsets["model"]["*H"]["value"] == pytest.approx(gaps.mean(), abs=0.15)
    ranks = result.ranking.set_index("catalyst")
    assert ranks["previous_rank"].to_dict() == first_round.ranking.set_index("catalyst")["rank"].to_dict()
    assert (ranks["previous_rank"] != ranks["rank"]).any()


def test_the_same_command_again_changes_nothing(built, campaign):
    def call():
        sabatier.suggest(built, model=small_model(), reaction="HER", count=4, out=campaign)
        return {path.name: path.read_bytes() for path in campaign.iterdir() if path.is_file()}

    assert call() == call()
    assert sabatier.run(campaign, "emt").reused == 9


def test_failed_and_unfinished_runs_are_neither_repeated_nor_lost(first_round, campaign):
    failed, cut, orphan, _ = first_round.pending.itertuples()
    alter(campaign, failed.id, problem="The SCF loop did not converge.", energy=None, free_energy=None)
    alter(campaign, cut.id, problem=UNFINISHED, energy=None, free_energy=None)
    shutil.rmtree(record_of(campaign, f"{orphan.catalyst}_bare").parents[1])
    result = sabatier.suggest(campaign)
    states = result.calculations.set_index("id")
    assert states["status"].tolist() == ["failed", "pending", "pending", "done", "pending", "pending"]
    assert "did not converge" in states["problem"][failed.id]
    assert states.index.is_unique

    sabatier.run(campaign, "emt", retry=True)
    assert set(sabatier.suggest(campaign, count=0).calculations["status"]) == {"done"}


def test_a_catalyst_does_not_rise_because_its_most_stable_site_failed(first_round, campaign):
    for name in first_round.pending["id"]:
        alter(campaign, name, problem="The SCF loop did not converge.", energy=None, free_energy=None)
    result = sabatier.suggest(campaign)
    pd.testing.assert_series_equal(potentials(result), potentials(first_round))
    assert len(result.sites) == len(first_round.sites)
    assert set(result.pending["id"]).isdisjoint(first_round.pending["id"])


def test_energies_wait_for_their_reference_molecule(campaign):
    shutil.rmtree(campaign / "runs" / "H2")
    result = sabatier.suggest(campaign)
    assert result.calculations["status"].tolist() == ["pending"] * 4
    assert any("wait for the reference" in finding.message for finding in result.findings)


@pytest.mark.parametrize("moves", [3, 10])
def test_a_kill_while_writing_loses_nothing(campaign, tmp_path, monkeypatch, moves):
    expected = sabatier.suggest(shutil.copytree(campaign, tmp_path / "undisturbed"))
    left = iter(range(moves))

    def move(source, target, undo):
        if next(left, None) is None:
            raise KeyboardInterrupt
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(source, target)  # with no undo, as under a kill

    with monkeypatch.context() as patch:
        patch.setattr(files, "_move", move)
        with pytest.raises(KeyboardInterrupt):
            sabatier.suggest(campaign)
    sabatier.suggest(campaign)
    for name in ("labels.csv", "suggestions.csv", "ranking.csv", "structures.extxyz.gz"):
        assert (campaign / name).read_bytes() == (expected.folder / name).read_bytes()


def test_a_cold_start_settles_on_the_true_best_before_all_is_computed(built, tmp_path):
    everything = shutil.copytree(built, tmp_path / "everything")
    sabatier.run(everything, "emt")
    truth = potentials(sabatier.screen(everything, reaction="her"))

    result = sabatier.suggest(built, reaction="her", count=8, top=2, out=tmp_path / "cold")
    assert (result.status, len(result.ranking)) == ("surveying", 0)
    while len(result.pending):
        sabatier.run(result.folder, "emt")
        result = sabatier.suggest(result.folder)
    assert result.status == "settled"
    assert truth[result.shortlist].min() > truth.nlargest(2).min() - 0.05
    assert len(result.calculations) < len(result.sites) * 2 / 3

    # The runs in a built folder count, and are not suggested again.
    adopted = sabatier.suggest(everything, reaction="her", out=tmp_path / "adopted")
    assert (adopted.status, len(adopted.calculations)) == ("settled", 0)
    pd.testing.assert_series_equal(potentials(adopted), truth)


def test_a_model_of_the_same_method_gets_no_offset(built, campaign, tmp_path):
    record = small_model().record
    data = record.data.model_copy(update={"method": dict(sabatier.collect(campaign).method)})
    model = replace(small_model(), record=record.model_copy(update={"data": data}))
    sabatier.suggest(built, model=model, reaction="her", count=4, out=tmp_path / "same")
    shutil.copytree(campaign / "runs", tmp_path / "same" / "runs")
    result = sabatier.suggest(tmp_path / "same")
    assert (result.summary["done"], result.offsets["model"]) == (4, {})


def test_a_studys_energies_of_another_method_join_only_through_an_offset(built, first_round, tmp_path):
    predicted = first_round.sites.groupby("group")["free_energy"].min()
    table = pd.DataFrame({"catalyst": ["Pt", "Cu", "Au"], "note": "mine"})
    table["dG_H"] = predicted[table["catalyst"]].to_numpy() + 0.5
    screened = sabatier.screen(built, model=small_model(), reaction="her", computed=table.replace("Au", "AU"))
    screened.write(tmp_path / "study", report=False)
    result = sabatier.suggest(tmp_path / "study", count=4, out=tmp_path / "out")
    assert result.offsets["model"]["*H"]["value"] == pytest.approx(0.5, abs=0.02)
    assert potentials(result)["Au"] == pytest.approx(-table["dG_H"][2])
    assert result.ranking.set_index("catalyst")["note"]["Au"] == "mine"

    shutil.rmtree(tmp_path / "study")
    sabatier.run(result.folder, "emt")
    result = sabatier.suggest(result.folder)
    moved = result.offsets["study"]["*H"]["value"]
    assert moved == pytest.approx(result.offsets["model"]["*H"]["value"] - 0.5, abs=0.15)
    gold = result.sites[result.sites["group"] == "Au"]
    assert gold["free_energy"].tolist() == pytest.approx([table["dG_H"][2] + moved], abs=1e-4)
    assert not gold["computed"].any()
    assert set(table["catalyst"]).isdisjoint(result.calculations["catalyst"])


@pytest.mark.parametrize("renamed", [False, True])
def test_the_runs_of_another_folder_count_as_computed(built, first_round, campaign, tmp_path, renamed):
    """Renamed folders stand for runs that sabatier did not make, which name no site."""
    for folder in list(campaign.glob("runs/*/*")) if renamed else ():
        folder.rename(folder.with_name(f"my-{folder.name}"))
    options = {"model": small_model(), "reaction": "her", "computed": campaign}
    energies = sabatier.screen(built, **options).free_energies
    assert set(energies["catalyst"][energies["*H_origin"] == "computed"]) == {
        *first_round.pending["catalyst"]
    }
    result = sabatier.suggest(built, out=tmp_path / "next", **options)
    assert result.sites["computed"].sum() == 4
    assert set(result.pending["id"]).isdisjoint(first_round.pending["id"])

    shutil.rmtree(campaign / "runs" / "H2")
    with pytest.raises(sabatier.InputError, match="gives no adsorption energy"):
        sabatier.screen(built, **options)


def test_results_that_the_model_knows_by_heart_do_not_make_it_sure_of_the_rest(tmp_path):
    built = candidates(tmp_path / "built", ["Pt", "Cu", "Au", "Ni", "W"], ["H"])
    options = {"model": small_model(), "reaction": "her"}
    before = sabatier.suggest(built, out=tmp_path / "before", **options).sites.set_index("id")
    known = before[before["in_domain"] & (before["group"] != "Pt")].groupby("group")["free_energy"].min()
    table = known.rename("dG_H").rename_axis("catalyst").reset_index()
    after = sabatier.suggest(built, out=tmp_path / "after", computed=table, **options).sites.set_index("id")
    shares = (after["error"] / before["error"]).dropna()
    assert shares[after["group"].str.contains("W")].min() > 0.7
    assert shares[after["group"] == "Pt"].min() > 0.35


def test_peroxide_is_estimated_until_its_hydroxyl_is_computed(tmp_path):
    built = candidates(tmp_path / "built", ["Pt", "Cu"], ["O", "OH", "OOH"])
    options = {"model": small_model(), "reaction": "orr", "terms": ["solvation"]}
    result = sabatier.suggest(built, count=6, top=2, out=tmp_path / "out", **options)
    pd.testing.assert_series_equal(
        potentials(result), potentials(sabatier.screen(built, **options)), atol=1e-6
    )
    assert "*OOH" not in set(result.pending["adsorbate"])

    sabatier.run(result.folder, "emt")
    chosen = sabatier.suggest(result.folder, count=12).calculations
    hydroxyl = chosen[(chosen["status"] == "done") & (chosen["adsorbate"] == "*OH")]
    peroxide = chosen[chosen["adsorbate"] == "*OOH"]
    assert len(peroxide)
    assert set(peroxide["catalyst"] + peroxide["site"]) <= set(hydroxyl["catalyst"] + hydroxyl["site"])


def test_an_offset_is_reported_only_once_a_result_gives_it(tmp_path):
    built = candidates(tmp_path / "built", ["Pt"], ["O", "OH"])
    first = sabatier.suggest(built, model=small_model(), reaction="orr", count=1, out=tmp_path / "out")
    assert first.verdict.startswith("Some energies of the leader are not computed yet.")
    sabatier.run(first.folder, "emt")
    result = sabatier.suggest(first.folder, count=0)
    [computed] = first.pending["adsorbate"]
    [other] = {"*O", "*OH"} - {computed}
    assert list(result.offsets["model"]) == [computed]
    assert any(f"No result gives an offset for {other} yet" in f.message for f in result.findings)


def test_a_filter_narrows_the_search_and_can_be_lifted(campaign):
    result = sabatier.suggest(campaign, where="catalyst lacks Au")
    assert not result.pending["catalyst"].str.contains("Au").any()
    assert len(sabatier.suggest(campaign).ranking) == 5
    assert len(sabatier.suggest(campaign, where=[]).ranking) == 12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say which reaction"),
        ({"reaction": "nrr"}, "has 0 sites of|nrr needs"),
        ({"reaction": "her", "count": -1}, "count"),
        ({"reaction": "her", "energies": "free"}, "--energies needs a --model"),
        ({"reaction": "her", "where": "A == Fe"}, "leaves no catalyst"),
    ],
)
def test_a_refused_start_leaves_nothing(built, tmp_path, options, message):
    with pytest.raises(sabatier.InputError, match=message):
        sabatier.suggest(built, out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_another_study_a_used_folder_and_a_later_format_are_refused(built, campaign):
    with pytest.raises(sabatier.InputError, match="began with another --reaction"):
        sabatier.suggest(built, reaction="orr", out=campaign)
    with pytest.raises(sabatier.InputError, match="began with another --model"):
        sabatier.suggest(built, model="alloys", out=campaign)
    with pytest.raises(sabatier.InputError, match="neither a campaign nor an empty folder"):
        sabatier.suggest(built, reaction="her", out=built)
    (campaign / "campaign.json").write_text('{"format": 99}')
    with pytest.raises(sabatier.InputError, match="has format 99"):
        sabatier.suggest(campaign)


def test_the_command_shows_the_change_and_the_reasons(cli, campaign):
    printed = cli("suggest", campaign).out
    assert all(
        words in printed
        for words in ("after 4 of", "was / V", "to belong in the top 3", "Next: sabatier run")
    )
    content = cli("suggest", "--out", campaign, "--count", 5, "--json").json
    assert (content["done"], len(content["suggestions"]), content["status"]) == (4, 5, "searching")
    assert cli("collect", campaign, "--out", "collected").status == 0
    assert set(pd.read_csv("collected/runs.csv")["status"]) == {"used"}


def test_the_example_goes_round_with_emt(tmp_path, monkeypatch):
    script = Path(__file__).parents[2] / "examples" / "round-trip" / "round_trip.py"
    small_model().save(tmp_path / "model")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", [str(script), "--code", "emt", "--model", "model"])
    runpy.run_path(str(script))
    assert pd.read_csv("campaign/suggestions.csv")["status"].tolist() == ["done"] * 2 + ["pending"] * 2
    ranking = pd.read_csv("campaign/ranking.csv")
    assert (ranking["limiting_potential"] - ranking["previous_limiting_potential"]).abs().max() > 0.05
