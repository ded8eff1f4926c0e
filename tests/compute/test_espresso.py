import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from ase import units
from ase.build import fcc111
from ase.constraints import FixAtoms
from ase.io.espresso import read_espresso_in, read_fortran_namelist

import sabatier
from sabatier import InputError
from sabatier.compute.espresso import Espresso
from sabatier.compute.settings import RunSettings
from sabatier.compute.stage import Stage
from sabatier.workflows.run import run
from tests.compute.sets import hydrogen, write_set

# Where Debian's quantum-espresso-data puts it.
HYDROGEN = Path(os.environ.get("ESPRESSO_PSEUDO", "/usr/share/espresso/pseudo"), "H.pbe-kjpaw.UPF")
real = pytest.mark.skipif(
    not (shutil.which("pw.x") and HYDROGEN.exists()),
    reason="needs pw.x and H.pbe-kjpaw.UPF: apt install quantum-espresso quantum-espresso-data",
)


@pytest.fixture
def library(tmp_path):
    (folder := tmp_path / "upf").mkdir()
    for name in ("Ni.pbe.UPF", "N_pbe.upf", "H.one.UPF", "H.two.UPF"):
        (folder / name).write_text('<PP_HEADER z_valence="1.8E+001"/>')
    return folder


@real
def test_real_hydrogen_has_its_bond_its_stretch_and_two_electrons(tmp_path):
    folder = write_set(tmp_path / "set", {"H2": hydrogen(0.8, side=5.0)}, role=["molecule"])
    settings = {"cutoff": 340, "potentials": {"H": HYDROGEN.name}, "parameters": {"system": {"ecutrho": 100}}}
    runs = run(
        folder, "espresso", stages=["frequencies", "dos"], settings=settings, potentials=HYDROGEN.parent
    )
    assert runs.table["problem"].tolist() == [None]
    relaxed, modes, static = (sabatier.read(folder / "runs/H2/H2" / stage) for stage in runs.stages)
    assert (relaxed.code, relaxed.converged, relaxed.settings.functional) == ("Quantum ESPRESSO", True, "PBE")
    # PBE gives 0.750 Å and 4,310 cm-1 when converged.
    assert relaxed.atoms.get_distance(0, 1) == pytest.approx(0.75, abs=0.02)
    assert modes.frequencies[0] == pytest.approx(4310, rel=0.05)
    assert modes.energy == pytest.approx(relaxed.energy, abs=1e-3)
    below = static.dos.energies < -1  # pw.x may put the Fermi level anywhere in the gap
    assert np.trapezoid(static.dos.total[0, below], static.dos.energies[below]) == pytest.approx(2, abs=0.02)
    assert static.dos.band_width(None, "s", (-30, -1)) == pytest.approx(0.1, abs=0.005)
    assert static.settings.kpoints == (1, 1, 1)
    assert sabatier.collect(folder).molecules["energy"].tolist() == [relaxed.energy]


def test_the_input_of_a_magnetic_slab_reads_back(tmp_path, library):
    slab = fcc111("Ni", (2, 2, 2), vacuum=7)
    slab.set_initial_magnetic_moments([0.8] * 8)
    slab.set_constraint(FixAtoms(range(4)))
    settings = RunSettings(cutoff=50 * units.Ry, dipole=True, parameters={"electrons": {"mixing_beta": 0.1}})
    Espresso(("pw.x",), library).write_input(Stage("relax", tmp_path, slab, settings))
    text = (tmp_path / "pw.in").read_text()
    names, cards = read_fortran_namelist(text.splitlines())
    again = read_espresso_in(tmp_path / "pw.in")
    assert again.positions == pytest.approx(slab.positions)
    assert again.constraints[0].index.tolist() == [0, 1, 2, 3]
    assert cards[cards.index("K_POINTS automatic") + 1].split() == ["6", "6", "1", "0", "0", "0"]
    system = names["system"]
    assert (system["ecutwfc"], system["ecutrho"]) == pytest.approx((50, 400))
    assert (system["nspin"], system["starting_magnetization(1)"]) == pytest.approx((2, 0.8 / 18))
    # The field falls in the middle of the vacuum, which is the edge of this cell.
    assert system["emaxpos"] + system["eopreg"] / 2 == pytest.approx(1)
    assert names["control"]["forc_conv_thr"] * units.Ry / units.Bohr * 3**0.5 == pytest.approx(0.03)
    assert (names["electrons"]["mixing_beta"], names["electrons"]["mixing_mode"]) == (0.1, "local-TF")


@pytest.mark.parametrize(
    ("settings", "elements", "message"),
    [
        ({}, ["H"], r"several UPF files \(H.one.UPF, H.two.UPF\) for H"),
        ({}, ["Ni", "N", "O"], "no UPF file for O"),
        ({"potentials": {"H": "../upf/H.one.UPF"}}, ["H"], "has no file"),
        ({"parameters": {"ecutrho": 300}}, [], r"such as \[parameters.system\]"),
    ],
)
def test_doubtful_potentials_and_parameters_are_refused(library, settings, elements, message):
    with pytest.raises(InputError, match=message):
        Espresso(("pw.x",), library).method(RunSettings(**settings), elements)


def test_the_moments_of_a_finished_run_fit_the_species_of_pw(tmp_path, library):
    slab = fcc111("Ni", (2, 2, 4), vacuum=7)
    slab.set_initial_magnetic_moments(np.linspace(1, 2, 16) * np.repeat([1, -1], 8))
    Espresso(("pw.x",), library).write_input(Stage("relax", tmp_path, slab, RunSettings()))
    system = read_fortran_namelist((tmp_path / "pw.in").read_text().splitlines())[0]["system"]
    starts = [18 * system[f"starting_magnetization({species + 1})"] for species in range(system["ntyp"])]
    assert starts == pytest.approx([1.233, -1.767], abs=1e-3)


def test_no_spin_starts_nearly_empty(tmp_path, library):
    (library / "H.one.UPF").write_text('<PP_HEADER z_valence="1.0"/>')
    atom = hydrogen()[:1]
    atom.set_initial_magnetic_moments([1])
    settings = RunSettings(potentials={"H": "H.one.UPF"})
    Espresso(("pw.x",), library).write_input(Stage("relax", tmp_path, atom, settings))
    names, _ = read_fortran_namelist((tmp_path / "pw.in").read_text().splitlines())
    assert names["system"]["starting_magnetization(1)"] == 0.5
