"""The committed DOS data, and the scripts that make them."""

import re
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from ase.build import bulk

from datasets import chunks, make
from datasets.recipes import ALLOY_METALS, B_METALS, RECIPES
from sabatier.electronic import Dos
from sabatier.io.dataset import read_dataset


def test_the_readme_says_what_the_chunks_hold_and_they_are_small():
    assert make.contents() in (chunks.HOME / "README.md").read_text()
    assert sum(path.stat().st_size for path in chunks.HOME.rglob("*.npz")) < 15e6


@pytest.mark.parametrize("name", RECIPES)
def test_build_gives_every_structure_of_a_recipe(name):
    names = RECIPES[name].names
    assert len(set(names)) == len(names)
    assert set(names) <= set(RECIPES[name].build().labels["group"])


def test_every_round_of_alloys_holds_each_metal_once():
    names = RECIPES["alloys"].names
    assert len(names) == 14 + 3 * 91
    for end in range(14, len(names) + 1, 7):
        counts = Counter(re.findall("[A-Z][a-z]", "".join(names[:end])))
        assert counts == dict.fromkeys(ALLOY_METALS, end // 7 - 1)


def test_a_chunk_keeps_the_curves_and_later_ones_leave_it_alone(tmp_path):
    energies = np.arange(-30, 4.01, 0.02)
    peak = 5 * np.exp(-0.5 * ((energies + 2) / 0.3) ** 2)
    dos = Dos(energies, np.array([0 * peak, peak])[:, None, None], ("dz2",), (0, 1), ("Cu", "Pt"))
    run = SimpleNamespace(dos=dos, energy=-1.0, version="26", atoms=bulk("Pt"))
    run.total_magnetization = run.magnetic_moments = None
    recipe = RECIPES["alloys"]
    first = chunks.write_chunk("alloys", {"Pt": run}, slice(-1, None), recipe.settings, tmp_path)
    content = first.read_bytes()
    chunks.write_chunk("alloys", {"Ru": run}, slice(-1, None), recipe.settings, tmp_path)
    assert first.read_bytes() == content
    assert make.missing("alloys", tmp_path)[:2] == ["Cu", "Al"]

    stored = chunks.load("alloys", tmp_path)["Pt"]
    assert (stored.sites, stored.elements, stored.energies[-1]) == ((1,), ("Pt",), pytest.approx(4))
    assert stored.density() == pytest.approx(np.interp(stored.energies, energies, peak), abs=0.02)

    chunks.write_chunk("alloys", {"Cu": run}, slice(None), {"cutoff": 200}, tmp_path)
    with pytest.raises(SystemExit, match="other settings"):
        make.missing("alloys", tmp_path)


def test_the_stored_alloys_have_sound_d_bands():
    alloys = chunks.load("alloys")
    # The textbook value for Pt(111).
    assert alloys["Pt"].band_center(None, "d", (-10, 3)) == pytest.approx(-2.25, abs=0.3)
    for name, dos in alloys.items():
        for element in set(dos.elements):
            alike = [site for site, other in zip(dos.sites, dos.elements, strict=True) if other == element]
            assert np.ptp([dos.band_center(site, "d") for site in alike]) < 0.02, name


def test_the_alloys_join_to_their_labels(shared):
    labels = pd.read_csv(shared / "structures/mamun-bimetallic/labels.csv")
    ours = labels[labels["A"].isin(ALLOY_METALS) & labels["B"].isin(ALLOY_METALS)]
    assert set(ours["group"]) == set(RECIPES["alloys"].names)
    alloys = chunks.load("alloys")
    for row in ours[ours["group"].isin(alloys)].itertuples():
        atoms = chunks.site_atoms(alloys[row.group], row.site, row.A, row.B)
        assert len(set(atoms)) == {"top": 1, "bridge": 2, "hollow": 3}[row.site.split("|")[0]]


def test_the_perovskites_become_a_data_set_with_labels_on_the_atoms(tmp_path):
    recipe = RECIPES["perovskites"]
    assert len(recipe.names) >= 150
    atoms = next(recipe.build().structures())
    energies = np.arange(-14, 6.01, 0.02)
    curves = np.exp(-0.5 * (energies - np.array([[-3], [-1]])) ** 2 / 0.7**2)
    dos = Dos(energies, np.tile(curves, (5, 1, 1, 1)), ("p", "d"), tuple(range(5)), tuple(atoms.symbols))
    run = SimpleNamespace(dos=dos, energy=-1.0, total_magnetization=-1.3, version="26", atoms=atoms)
    run.magnetic_moments = np.array([0, -1, -0.1, -0.1, -0.1])
    chunks.write_chunk("perovskites", {"SrTiO3": run}, recipe.kept, recipe.settings, tmp_path)
    make.sites(tmp_path / "out", home=tmp_path)
    (crystal,) = read_dataset(tmp_path / "out").structures
    assert crystal.arrays["abs_magmom"].tolist() == [0, 1, 0.1, 0.1, 0.1]
    assert crystal.arrays["d_band_center"][1] == pytest.approx(-1, abs=0.01)
    assert crystal.arrays["o2p_center"] == pytest.approx([np.nan] * 2 + [-3] * 3, abs=0.01, nan_ok=True)


def test_the_stored_perovskites_are_sound(tmp_path):
    make.sites(tmp_path / "out")
    data = read_dataset(tmp_path / "out")
    crystals = dict(zip(data.labels["id"], data.structures, strict=True))
    assert len(crystals) >= 150
    centres = {name: atoms.arrays["o2p_center"][atoms.numbers == 8] for name, atoms in crystals.items()}
    assert max(map(np.ptp, centres.values())) < 0.01
    # Each electron that the A site gives raises the Fermi level over the O 2p band.
    for metal in B_METALS:
        found = [centres[name][0] for a in ("K", "Sr", "La") if (name := f"{a}{metal}O3") in centres]
        assert found == sorted(found, reverse=True), metal

    stated = {}
    for path in chunks.files("perovskites"):
        stated |= chunks.read_about(path)["structures"]
    moments = {name: stated[name]["moment"] for name in ("SrTiO3", "CaMnO3", "LaCrO3", "LaMnO3")}
    assert list(moments.values()) == pytest.approx([0, 3, 3, 4], abs=0.1)  # d0, d3, d3 and d4
    # A run that falls into a ghost state converges too, but a hundred eV lower.
    assert all(-60 < about["energy"] < 0 for about in stated.values())
