import os
import signal
import subprocess
import sys
import warnings
from importlib.util import find_spec

import numpy as np
import pytest
from ase.build import bulk

import sabatier
from sabatier.compute.gpaw_dos import projected_dos
from sabatier.compute.settings import RunSettings
from sabatier.compute.stage import Stage
from sabatier.workflows.run import run
from tests.compute.probe import until
from tests.compute.sets import hydrogen, write_set

pytestmark = pytest.mark.skipif(not find_spec("gpaw"), reason="needs GPAW: pip install gpaw")


def test_real_hydrogen_is_finished_by_gpaw_even_if_its_driver_is_killed(tmp_path):
    folder = write_set(tmp_path / "set", {"H2": hydrogen(0.8)}, role=["molecule"])
    stage = folder / "runs/H2/H2/relax"
    call = f"from sabatier.workflows.run import run; run({str(folder)!r}, 'gpaw', settings=dict(cutoff=350))"
    with subprocess.Popen([sys.executable, "-c", call]) as driver:
        until((stage / "gpaw.txt").exists)
        os.kill(driver.pid, signal.SIGKILL)
    runs = run(folder, "gpaw", stages=["dos"], settings={"cutoff": 350})
    assert (runs.stages, runs.summary()["done"]) == (("relax", "dos"), 1)
    assert not list(stage.glob(".attempt-*"))

    relaxed, dos = sabatier.read(stage), sabatier.read_dos(stage.with_name("dos"))
    assert (relaxed.code, relaxed.converged, relaxed.settings.cutoff) == ("GPAW", True, 350)
    # PBE gives 0.750 Å and an atomisation energy of 4.54 eV; GPAW's atoms lack 1.1 eV each of spin.
    assert relaxed.atoms.get_distance(0, 1) == pytest.approx(0.75, abs=0.02)
    assert relaxed.energy == pytest.approx(-4.54 - 2 * 1.1, abs=0.25)
    below = dos.energies < 0
    assert np.trapezoid(dos.total[0, below], dos.energies[below]) == pytest.approx(2)
    assert sabatier.collect(folder).molecules["energy"].tolist() == [relaxed.energy]


def test_the_unfolded_dos_is_that_of_a_run_without_symmetry():
    """In a cubic cell of fcc, the threefold axes exchange both atoms and orbitals."""
    found = []
    with warnings.catch_warnings(action="ignore"):
        from gpaw import GPAW

        for symmetry in ({}, {"point_group": False}):
            atoms = bulk("Al", cubic=True)
            atoms.symbols[0] = "Mg"
            atoms.calc = GPAW(
                mode="lcao",
                gpts=(16, 16, 16),
                basis="sz(dzp)",
                setups={"Mg": "2"},
                kpts=(2, 2, 2),
                symmetry=symmetry,
                convergence={"density": 1e-3},
                txt=None,
            )
            atoms.get_potential_energy()
            found.append((len(atoms.calc.get_ibz_k_points()), projected_dos(atoms.calc, 0.3)))
    (few, unfolded), (many, plain) = found
    assert few < many
    scale = plain.densities.max(axis=(0, 1, 3))[:, None]
    assert (np.abs(unfolded.densities - plain.densities) / scale).max() < 0.02
    assert not np.allclose(plain.density(1, "px"), plain.density(1, "py"), atol=0.05 * scale[1, 0])


def test_naming_the_plane_wave_mode_keeps_the_cut_off(tmp_path):
    with warnings.catch_warnings(action="ignore"):
        from sabatier.compute.gpaw_job import keywords

    settings = RunSettings(cutoff=350, parameters={"mode": "pw"})
    assert keywords(Stage("relax", tmp_path, hydrogen(), settings))["mode"] == {"name": "pw", "ecut": 350}
