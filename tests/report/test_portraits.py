"""Structures, sites, DOS and explanations on the page, in a real browser."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from ase.build import add_adsorbate, fcc111

import sabatier
from sabatier.electronic import Dos
from sabatier.io.dataset import write_dataset
from sabatier.report.page import gallery
from sabatier.report.portraits import Portrait, State
from sabatier.report.screening import write_report
from sabatier.workflows import portraits_predicted
from sabatier.workflows.portraits import portraits
from tests.predicted import candidates, small_model
from tests.report.tables import hydrogen
from tests.synthetic import spectra


def covered():
    slab = fcc111("Pt", (2, 2, 3), vacuum=8)
    add_adsorbate(slab, "O", 1.2, "fcc")
    slab.set_tags([0] * 12 + [2])
    return slab


def test_a_predicted_catalyst_shows_its_structure_sites_and_explanation(open_report, tmp_path):
    built = candidates(tmp_path / "built", ["Pt", "Ni"], ["O", "OH"])
    result = sabatier.screen(built, model=small_model(), reaction="orr")
    result.write(tmp_path / "out")
    page = open_report(tmp_path / "out")
    assert "a prediction of *O and *OH, and an estimate of *OOH" in page.text_content("#summary")
    assert "have no solvent" in page.text_content("#methods-text")

    page.locator("#table .pick", has_text="Pt3Ni").click()
    page.get_by_role("button", name="*OH", exact=True).click()
    page.locator("#viewer").scroll_into_view_if_needed()
    page.locator(f"#viewer[data-atoms='{4 * 14}'] canvas").wait_for()
    assert page.locator("#atoms .atom").all_text_contents() == ["Ni", "Pt", "O", "H"]
    sites = result.sites.query("group == 'Pt3Ni' and adsorbate == '*OH'").sort_values("free_energy")
    assert page.locator("#sites .site").count() == len(sites)
    assert page.text_content("#sites .chosen") == f"{sites['free_energy'].iloc[0]:.2f} eV"
    assert page.locator("#parts .part").count() > 0
    assert (page.locator("#diagram .prediction").count(), page.locator("#diagram .estimate").count()) == (
        2,
        1,
    )
    assert not page.is_visible("#dos")
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")


def test_a_dos_is_drawn_and_a_catalyst_past_the_limit_says_so(open_report, tmp_path, monkeypatch):
    monkeypatch.setattr(gallery, "MAX_PORTRAITS", 1)
    grid = np.linspace(-12, 6, 500)
    band = np.exp(-((grid + 2.5) ** 2))
    dos = Dos(grid, np.array([[[band], [band / 2]]]), ("d",), (0,))
    portrait = Portrait({"*H": State("</script><b>")}, dos)
    result = sabatier.screen(hydrogen({"Pt": 0.1, "Au": 0.6}), reaction="her", energies="free")
    write_report(result.analysis, tmp_path, portraits=lambda names: [portrait] * len(names))
    assert (tmp_path / "report.html").stat().st_size < 400_000  # no structure, so no viewer
    page = open_report(tmp_path)
    up, down = (line.bounding_box()["height"] for line in page.locator("#dos polyline").all())
    assert up == pytest.approx(2 * down, rel=0.1)
    assert page.text_content("#state-caption") == "</script><b>"
    page.locator("#table .pick", has_text="Au").click()
    assert (page.is_visible("#portrait"), page.is_visible("#no-portrait")) == (False, True)


def test_a_catalyst_past_the_explained_ones_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(portraits_predicted, "MOST_EXPLAINED", 1)
    built = candidates(tmp_path / "built", ["Pt", "Ni"], ["H"])
    forecast = sabatier.screen(built, model=small_model(), reaction="her").forecast
    first, second = (portrait.states["*H"] for portrait in portraits(None, forecast, ["Pt3Ni", "Ni"]))
    assert (bool(first.explanation), "sabatier explain" in first.caption) == (True, False)
    assert (bool(second.explanation), "sabatier explain" in second.caption) == (False, True)


def test_a_tree_of_runs_has_its_relaxed_structures():
    result = sabatier.screen(Path(__file__).parents[1] / "stored" / "format-1", reaction="her")
    copper, stranger = portraits(result.study.tree, None, ["Cu", "Au"])
    formulas = {species: str(state.atoms.symbols) for species, state in copper.states.items()}
    assert formulas["*H"] == formulas["*"] + "H"
    assert stranger == Portrait()


def test_candidates_with_a_dos_show_it_and_are_explained_by_orbital(tmp_path):
    examples = spectra(24)
    examples = replace(examples, values=examples.values / 5)  # which makes *O and *OH possible together
    write_dataset(
        tmp_path, examples.labels.drop(columns="energy_ads"), {}, dos=(examples.layout, examples.dos)
    )
    model = sabatier.train(examples, model="band-center", reference="electronic H2 H2O", workers=1)
    [portrait] = portraits(None, sabatier.screen(tmp_path, model=model, reaction="orr").forecast, ["g0"])
    curves = examples.dos[0].reshape(2, 9, -1)
    assert portrait.dos.density(None, "d", spin="down") == pytest.approx(curves[1, 4:].sum(axis=0), abs=1e-6)
    assert "orbital" in portrait.states["*O"].explanation.caption


def test_a_slab_faces_up_however_it_lay():
    slab = covered()
    slab.rotate(130, (1, 2, 0), rotate_cell=True)
    [row] = gallery.gallery(lambda names: [Portrait({"*O": State("", slab)})], ["Pt"])["rows"]
    heights = np.reshape(row["states"][0]["positions"], (-1, 3))[:, 2] / 100
    assert heights == pytest.approx(covered().positions[:, 2] - covered().positions[-1, 2], abs=0.01)


def test_portraits_stop_at_the_size_limit(monkeypatch):
    monkeypatch.setattr(gallery, "MAX_BYTES", 3000)
    state = State("", covered())
    found = gallery.gallery(lambda names: (Portrait({"*O": state}) for _ in names), ["Pt"] * 100)
    assert 5 < len(found["rows"]) < 15
