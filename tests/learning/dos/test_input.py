"""From any run or data set to what a model reads."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sabatier
from sabatier import InputError
from sabatier.collection.site_curves import WHOLE_SHELLS
from sabatier.electronic.curves import integral_below
from sabatier.io.dos import read_dos
from sabatier.io.dos.archive import ARCHIVE, write_archive
from sabatier.learning.dos.channels import Channel, curves_of, parse_channel
from sabatier.learning.dos.doubts import dos_doubts
from sabatier.learning.dos.moments import band_moments
from sabatier.learning.dos.reading import DosInput, resampling
from sabatier.learning.dos.site import site_examples
from sabatier.learning.reading import read_examples
from tests.collection.test_training import write_doscar
from tests.learning.dos.sites import GRID, Fitted, sites, surface


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("atom1_up_dx2-y2", Channel("site", 1, "up", "dx2-y2")),
        ("atom0_d", Channel("site", 0, None, "d")),
        ("image2_atom0_down_s", Channel("image2", 0, "down", "s")),
        ("top_d", Channel("top", None, None, "d")),
        ("O_2p", Channel("O", None, None, "p")),
        ("d", Channel("site", None, None, "d")),
        ("fragment", Channel("fragment", None, None, "all")),
    ],
)
def test_channel_names(name, expected):
    assert parse_channel(name) == expected


def test_an_orbital_gathers_its_atoms_and_spins_but_not_its_images():
    found = curves_of(["atom0_up_s", "atom0_up_d", "atom1_down_s", "image1_atom0_up_s"])
    assert {name: list(channels) for name, channels in found.items()} == {"s": [0, 2], "d": [1]}


@given(st.integers(20, 600), st.integers(20, 300), st.integers(0, 99))
def test_resampling_keeps_the_states_of_any_spiky_curve(points, new_points, seed):
    energy, grid = np.linspace(-9, 3, points), np.linspace(-14, 6, new_points)
    curve = np.random.default_rng(seed).exponential(size=points) ** 4
    assert np.trapezoid(curve @ resampling(energy, grid), grid) == pytest.approx(np.trapezoid(curve, energy))


@pytest.mark.parametrize("curves", [DosInput().curves, WHOLE_SHELLS])
def test_every_state_of_any_spin_or_shell_lands_in_one_place_and_f_states_in_none(curves):
    mixing = DosInput(curves=curves).mixing(["atom0_up_dz2", "atom1_d", "atom1_down_p", "atom0_up_fxyz"])
    assert mixing.sum(axis=(0, 1, 2)) == pytest.approx([1, 1, 1, 0])
    assert mixing[1, :, :, 1].sum(axis=1) == pytest.approx([0.5, 0.5])


def test_channels_that_a_model_cannot_read_are_named():
    with pytest.raises(InputError, match="has the DOS channels top_d, but this model reads those of single"):
        DosInput().mixing(["top_d"])
    with pytest.raises(InputError, match="lacks the DOS channels O_2p"):
        DosInput(curves=("O_2p",), by_atom=False).mixing(["d"])


def test_moments_are_those_of_a_gaussian_and_of_the_dos_type():
    moments = band_moments(site_examples(surface([-3.0, -3.0], np.linspace(-12, 5, 1701)), [0, 1])).iloc[0]
    expected = {"d_states": 10, "d_center": -3, "d_width": 1, "d_skewness": 0, "d_kurtosis": 3}
    assert moments[list(expected)].to_dict() == pytest.approx(expected, abs=2e-3)
    dos = surface([-3.0, 0.5], np.linspace(-14, 6, 1001))
    band, moments = (
        dos.band([0, 1], "d", (-10, 2)),
        band_moments(site_examples(dos, [0, 1]), (-10, 2)).iloc[0],
    )
    for name in ("center", "width", "skewness", "kurtosis", "filling"):
        assert moments[f"d_{name}"] == pytest.approx(getattr(band, name), abs=1e-3)


def test_centres_are_the_published_ones(shared):
    examples = read_examples(shared / "dos" / "esterhuizen-alloys")
    assert band_moments(examples, (-10, 10))["d_center"].to_numpy() == pytest.approx(
        examples.labels["d_centre"], abs=0.004
    )


def test_the_line_recovers_each_adsorbates_slope_and_an_empty_band_gets_the_mean():
    training = sites()
    line, tested = Fitted(training, "band-center"), sites(seed=1)
    assert line.error(tested) < 1e-3
    empty = tested.dos.copy()
    empty[
        :, np.concatenate([own for name, own in curves_of(tested.layout.channels).items() if name[0] == "d"])
    ] = 0
    assert line(replace(tested, dos=empty))[:2] == pytest.approx(training.values.reshape(-1, 2).mean(axis=0))


def test_a_run_gives_a_row_for_each_adsorbate_and_names_its_code(tmp_path):
    write_doscar(tmp_path, 3, {(2, 12): -3, (2, 13): 1})
    examples = site_examples(tmp_path, [2], ["*oh", "O", "OH"])
    assert examples.labels["id"].tolist() == ["OH", "O"]
    assert band_moments(examples)["d_center"].tolist() == pytest.approx([-1, -1], abs=0.01)
    assert "from VASP, and the model learned from GPAW" in dos_doubts(DosInput(code="GPAW"), examples)[0]
    assert site_examples(read_dos(tmp_path), [2]).provenance.method == {"code": "VASP"}
    assert site_examples(tmp_path, [2], "OH").labels["id"].tolist() == ["OH"]
    raised = site_examples(tmp_path, [2], fermi_level=read_dos(tmp_path).fermi_level + 0.5)
    assert band_moments(raised)["d_center"][0] == pytest.approx(-1.5, abs=0.01)
    with pytest.raises(InputError, match="name the 1 to 16 atoms that the adsorbate binds to"):
        site_examples(tmp_path, None, ["O"])


@pytest.mark.parametrize("command", [sabatier.predict, sabatier.explain])
def test_a_run_needs_sites_and_a_data_set_takes_none(tmp_path, command):
    write_doscar(tmp_path, 3, {(2, 12): -3})
    for run in (tmp_path, tmp_path / "DOSCAR", read_dos(tmp_path)):
        with pytest.raises(InputError, match=r"is one run. Name the atoms .* --sites"):
            command("alloy-dos", run)
    with pytest.raises(InputError, match="--sites is for a DFT run"):
        command("alloy-dos", "platinum", sites=[0])
    with pytest.raises(InputError, match="--fermi-level is for a DOS model and a DFT run"):
        command("alloy-dos", "platinum", fermi_level=0.0)


def test_the_folder_that_run_makes_for_a_structure_will_do(tmp_path):
    (tmp_path / "dos").mkdir()
    write_archive(tmp_path / "dos" / ARCHIVE, replace(surface([-2.0]), total=np.ones((1, len(GRID)))))
    assert dos_doubts(DosInput(code="gpaw"), site_examples(tmp_path, 0)) == {}


def magnetic(dos):
    return replace(dos, densities=dos.densities * np.array([0.7, 0.3])[:, None, None])


def with_gap(dos):
    return replace(dos, densities=np.where(np.abs(GRID) < 0.15, np.nan, dos.densities))


@pytest.mark.parametrize(
    ("dos", "words"),
    [
        (
            surface([-2.0], np.linspace(-12, 1.5, 301)),
            "covers -12.0 to 1.5 eV, and the model reads -14 to 4 eV",
        ),
        (surface([-2.0], np.linspace(-3, 6, 301)), "covers -3.0 to 6.0 eV"),
        (surface([-2.0], np.linspace(-7, 6, 301)), "covers -7.0 to 6.0 eV"),  # through the faint s band
        (surface([-2.0] * 4), "has 4 atoms, and the model knows up to 3"),
        (magnetic(surface([-2.0])), "spin-polarised"),
        (with_gap(surface([-2.0])), "missing values"),
        (
            replace(surface([-2.0]), densities=surface([-2.0]).densities[:, :, 2:5], orbitals=WHOLE_SHELLS),
            "whole shells",
        ),
        (replace(surface([-2.0]), densities=0 * surface([-2.0]).densities), "it has no DOS"),
    ],
)
def test_what_a_model_cannot_read_in_full_is_said(dos, words):
    training = sites(6)
    settings = DosInput(**DosInput.suited(training))
    assert dos_doubts(settings, training) == {}
    assert words in dos_doubts(settings, site_examples(dos, dos.sites))[0]


def test_the_window_ends_where_the_training_bands_do():
    assert DosInput.suited(site_examples(surface([-2.0], np.linspace(-12, 3, 301)), 0))["window"] == (-14, 3)


def test_training_data_that_are_all_cut_alike_are_not_doubted():
    examples = sites(6)
    cut = replace(
        examples, dos=np.where(GRID > -5.55, examples.dos + 0.1 * examples.dos.max(), np.float32(0))
    )
    assert "covers -5.5" in "".join(dos_doubts(DosInput(**DosInput.suited(examples)), cut).values())
    settings = DosInput(**DosInput.suited(cut))
    assert settings.window[0] == pytest.approx(-5.5)
    assert dos_doubts(settings, cut) == {}


def test_a_dos_laid_out_for_a_plot_is_refused():
    examples = sites(3)
    signs = np.array([-1 if "down" in name else 1 for name in examples.layout.channels])[:, None]
    with pytest.raises(InputError, match=r"id s0-O: the DOS of atom0_down_\w+ is negative"):
        DosInput.suited(replace(examples, dos=examples.dos * signs))
    with pytest.raises(InputError, match="energies of the DOS do not rise"):
        DosInput.suited(replace(examples, layout=replace(examples.layout, energy=GRID[::-1])))


@pytest.mark.parametrize(
    "run",
    [
        "doscar-noncollinear",
        "doscar-nonspin-lorbit10",
        "doscar-spin-lorbit11",
        "vasprun-f-orbitals",
        "qe-projwfc-spin",
    ],
)
def test_real_runs_keep_their_d_states_on_the_way_to_a_model(shared, run):
    dos = read_dos(shared / "dft" / run)
    site, shell = dos.sites[0], "d" if any(name[0] == "d" for name in dos.orbitals) else "p"
    found = band_moments(site_examples(shared / "dft" / run, [site]), (-14, 6))[f"{shell}_states"][0]
    below = integral_below(np.array([-14.0, 6.0]), dos.energies, dos.density(site, shell))
    assert found == pytest.approx(below[1] - below[0], rel=1e-4)
