import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.dos_files import write_vasprun
from tests.io.dos.samples import write_cohpcar

ENERGIES = np.linspace(-12, 8, 201)


def write_run(folder, elements=("Pt", "Pt", "O"), projected=True):
    """Each site has one Gaussian band, whose spins lie 0.5 eV below and above its centre."""
    densities = np.zeros((3, 2, 3, len(ENERGIES)))
    for site, orbital, center in [(0, 2, -2), (1, 2, -4), (2, 1, -6)]:
        for spin in (0, 1):
            densities[site, spin, orbital] = np.exp(-2 * (ENERGIES - 1 - center + 0.5 - spin) ** 2)
    folder.mkdir()
    write_vasprun(
        folder / "vasprun.xml", ENERGIES, densities, 1.0, elements=list(elements), projected=projected
    )
    return folder


def centers(result, spin="both"):
    return {
        f"{b['name']} {b['orbital']}": round(b["center"], 3) for b in result["bands"] if b["spin"] == spin
    }


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], {"Pt d": -3, "O p": -6}),
        (["--sites", 1, "O"], {"Pt1 d": -4, "O p": -6}),
        (["--sites", "0-1", "1-2", "--orbitals", "d"], {"Pt0-1 d": -3, "sites 1-2 d": -4}),
    ],
)
def test_sites_by_index_range_and_element(cli, tmp_path, options, expected):
    result = cli("dos", write_run(tmp_path / "run"), *options, "--json").json
    assert centers(result) == expected
    assert centers(result, "down") == {name: center + 0.5 for name, center in expected.items()}
    assert result["window"] == [-10, 5]


def test_the_table_states_the_window(cli, tmp_path):
    out = cli("dos", write_run(tmp_path / "run"), "--sites", 0, "--window", -8, 2).out
    assert Path("run-dos/dos.png").exists()
    assert "-8.00 to 2.00 eV from the Fermi level" in out
    name, orbital, states, center = out.splitlines()[3].split()[:4]
    assert (name, orbital, center) == ("Pt0", "d", "-2.000")
    assert float(states) == pytest.approx((2 * np.pi) ** 0.5, abs=2e-3)


def test_the_gap_of_a_real_insulator_comes_from_its_eigenvalues(cli, shared):
    assert "Band gap: 2.54 eV" in cli("dos", shared / "dft/vasprun-soc", "--sites", "Sn").out


def test_the_figure_comes_with_its_numbers_and_the_cohp_beside_it(cli, tmp_path):
    run = write_run(tmp_path / "run")
    write_cohpcar(run / "COHPCAR.lobster")
    result = cli("dos", run, "--sites", "O", "--out", "out", "--figures", "svg", "--json").json
    assert not Path("out/dos.png").exists()
    assert [bond["sites"] for bond in result["bonds"]] == [[0, 2]]
    assert json.loads(Path("out/summary.json").read_text())["bands"] == result["bands"]
    assert set(pd.read_csv("out/dos.csv").curve) == {"O p", "Pt0–O2"}
    assert pd.read_csv("out/bands.csv").loc[0, ["window_low", "window_high"]].tolist() == [-10, 5]
    assert "O p: −6.00" in Path("out/dos.svg").read_text()


def test_a_total_dos_is_drawn_alone(cli, tmp_path):
    assert "LORBIT" in cli("dos", write_run(tmp_path / "run", projected=False), "--out", "out").out
    assert set(pd.read_csv("out/dos.csv").curve) == {"total"}


def test_the_cohp_of_another_structure_is_refused(cli, tmp_path):
    run = write_run(tmp_path / "run", elements=("Pt", "Pt", "N"))
    result = cli("dos", run, "--cohp", write_cohpcar(tmp_path / "COHPCAR.lobster"))
    assert "site 2 is O in the COHP, but N" in result.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--sites", 3], "choose from 0-2"),
        (["--orbitals", "dz2"], "LORBIT = 11"),
        (["--window", 20, 30], "fewer than two points"),
        (["--broadening", -1], "broadening"),
        (["--fermi-level", "nan"], "not an energy"),
    ],
)
def test_refused_options_write_nothing(cli, tmp_path, options, message):
    result = cli("dos", write_run(tmp_path / "run"), *options, "--out", "out")
    assert (result.status, message in result.err, Path("out").exists()) == (1, True, False)
