"""The labels of each atom, from crystals and surfaces."""

import numpy as np
import pytest
from ase import Atoms

import sabatier
from examples.toy_runs import write_run
from sabatier.collection.site_labels import band_labels
from sabatier.electronic import Dos
from sabatier.io.dataset import read_dataset
from sabatier.learning.reading import read_examples
from tests.collection.test_training import write_doscar
from tests.io.dft import logs
from tests.io.dft.vasp import write
from tests.io.dft.vasp.run import VaspRun
from tests.structures.models import cover, slab

P_UP, D_UP = 2, 12  # columns of a DOSCAR
NAN = np.nan


def cube(b_metal="Ti"):
    """Its atoms are in the order of a toy OUTCAR."""
    places = [(0, 0.5, 0.5), (0.5, 0, 0.5), (0.5, 0.5, 0), (0.5, 0.5, 0.5), (0, 0, 0)]
    return Atoms(f"O3{b_metal}Sr", scaled_positions=places, cell=[3.9] * 3, pbc=True)


def written(tree, tmp_path):
    tree.counts = tree.collect().write(tmp_path / "out")
    return read_dataset(tmp_path / "out/sites")


def test_crystals_and_surfaces_share_one_data_set(tree, tmp_path):
    tree.add("bulk", cube(), -40)
    write_doscar(tree.root / "bulk", 5, {(0, P_UP): -3, (1, P_UP): -4, (3, D_UP): -1, (4, D_UP): -2})
    frequencies = np.linspace(0, 30, 301)
    modes = [3 * np.exp(-np.pi * (frequencies - centre) ** 2) for centre in (15, 15, 15, 9, 4)]
    np.savetxt(tree.root / "bulk/projected_dos.dat", np.column_stack([frequencies, *modes]))
    tree.add("Pt/bare", slab(), -100)
    tree.add("Pt/O", cover(slab(), "O"), -105)
    write_doscar(tree.root / "Pt/O", 28, {(0, P_UP): -2, (27, D_UP): -2.5})

    data = written(tree, tmp_path)
    assert data.labels[["group", "kind", "path"]].to_numpy().tolist() == [
        ["SrTiO3", "bulk", "bulk"],
        ["Pt", "surface", "Pt/O"],
    ]
    crystal, covered = (atoms.arrays for atoms in data.structures)
    assert crystal["o2p_center"] == pytest.approx([-3, -4, NAN, NAN, NAN], abs=1e-3, nan_ok=True)
    assert crystal["d_band_center"] == pytest.approx([NAN, NAN, NAN, -1, NAN], abs=1e-3, nan_ok=True)
    assert crystal["d_band_width"][3] == pytest.approx((2 * np.pi) ** -0.5, abs=1e-3)
    assert crystal["phonon_center"] == pytest.approx([15, 15, 15, 9, 4])
    assert (covered["o2p_center"][0], covered["d_band_center"][27]) == pytest.approx((-2, -2.5), abs=1e-3)
    assert np.isnan(covered["phonon_center"]).all()
    assert tree.counts["o2p_center"] == 3
    assert set(data.references) == set(tree.counts)
    assert len(read_dataset(tmp_path / "out").labels) == 1


def test_charges_and_moments_come_from_the_run(tree, tmp_path):
    (tree.root / "run").mkdir()
    folder = write(VaspRun(), tree.root / "run", "OUTCAR")
    (folder / "ACF.dat").write_text(logs.acf(10, 9.6, 7, 0.4))
    (atoms,) = written(tree, tmp_path).structures
    moments = sabatier.read(folder).magnetic_moments
    assert atoms.arrays["bader_charge"] == pytest.approx([0, 0.4, -1, 0.6])
    assert atoms.arrays["magnetic_moment"] == pytest.approx(moments)
    assert atoms.arrays["abs_magmom"] == pytest.approx(np.abs(moments))


def test_labels_follow_their_atoms_from_a_run_with_another_order(tree, tmp_path):
    tree.add("relax", cube(), -40, start=cube())
    tree.add("dos", cube()[[2, 0, 1, 3, 4]], -40, ICHARG=11)
    write_doscar(tree.root / "dos", 5, {(0, P_UP): -5, (1, P_UP): -3, (2, P_UP): -4})
    (atoms,) = written(tree, tmp_path).structures
    assert atoms.positions == pytest.approx(cube().positions)
    assert atoms.arrays["o2p_center"][:3] == pytest.approx([-3, -4, -5], abs=1e-3)


def test_the_labels_say_how_they_were_computed(tree, tmp_path):
    tree.add("relax", cube(), -40, start=cube())
    write_doscar(tree.root / "relax", 5, {(3, D_UP): -1})
    written(tree, tmp_path)
    provenance = read_examples(tmp_path / "out/sites", "d_band_center").provenance
    assert (provenance.relaxed, provenance.method["functional"]) == (True, "PBE")


def test_unconverged_runs_and_other_methods_give_no_labels(tree, tmp_path):
    for metal, options in {"Ti": {}, "V": {}, "Cr": {"GGA": "91"}, "Mn": {"converged": False}}.items():
        tree.add(metal, cube(metal), -40, **options)
        write_doscar(tree.root / metal, 5, {(3, D_UP): -1})
    assert written(tree, tmp_path).labels["path"].tolist() == ["Ti", "V"]
    assert "another method than most: Cr." in tree.notes


def test_a_dos_of_another_structure_gives_no_labels(tree, tmp_path):
    tree.add("bulk", cube(), -40)
    write_doscar(tree.root / "bulk", 6, {(3, D_UP): -1})
    assert tree.collect().write(tmp_path / "out") == {}
    assert not (tmp_path / "out/sites").exists()


def test_the_command_counts_the_labels(cli, tmp_path):
    write_run(tmp_path / "runs/bulk", cube(), -40)
    write_doscar(tmp_path / "runs/bulk", 5, {(3, D_UP): -1})
    assert "d_band_center on 1," in cli("collect", "runs", "--out", "out").out
    assert cli("collect", "runs", "--out", "out", "--json").json["labelled_atoms"]["d_band_width"] == 1


def flat_band(bottom, top, grid=(-15, 5)):
    energies = np.linspace(*grid, 2001)
    density = ((energies >= bottom) & (energies <= top)).astype(float)
    return band_labels(Dos(energies, density[None, None, None], ("p",), (0,)), np.array([8]))


def test_a_band_is_cut_to_the_window():
    assert flat_band(-12, 4)["o2p_center"] == pytest.approx([-4], abs=0.01)


@pytest.mark.parametrize("fermi_level", [0, 0.5, 1.7])
def test_the_place_of_the_fermi_level_in_a_gap_does_not_matter(fermi_level):
    assert flat_band(-4 - fermi_level, -fermi_level)["o2p_center"] == pytest.approx([-2], abs=0.01)


def test_a_grid_that_cuts_the_band_gives_no_label():
    assert not flat_band(-6, 1, grid=(-15, 0.5))
    assert not flat_band(-6, 1, grid=(-5, 5))
    assert flat_band(-6, 1, grid=(-7, 5))
