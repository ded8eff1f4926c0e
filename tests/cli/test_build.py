from pathlib import Path

import pytest
from ase.build import fcc100
from matplotlib.image import imread

from sabatier.io.dataset import read_dataset


def test_it_counts_the_candidates_and_writes_nothing_without_out(cli):
    result = cli("build", "alloy", "--metals", "Pt", "Ni", "--adsorbates", "O", "OH")
    assert "Give --out DIR to write 79 candidates." in result.out
    assert not list(Path().iterdir())


def test_it_writes_a_data_set_and_a_contact_sheet(cli):
    result = cli(
        "build", "single-atom", "--metals", "Fe", "--size", 3, 3, "--reaction", "her", "--out", "sac"
    )
    assert "Writing 3 candidates to sac." in result.out
    assert read_dataset("sac").labels["role"].tolist() == ["surface", "adsorbate", "molecule"]
    pixels = imread("sac/contact-sheet.png")[..., :3].reshape(-1, 3)
    assert (abs(pixels - (0.878, 0.4, 0.2)).max(axis=1) < 0.01).sum() > 200  # the colour of Fe


@pytest.mark.parametrize(
    ("arguments", "roles"),
    [
        ("alloy --metals Pt Pd Ru --random 2 --fractions 2 1 1 --sites top", (2, 18)),
        ("perovskite --formulas SrTiO3 --facets 001 --lattice-constants SrTiO3=3.905", (2, 2)),
        ("surface slab.vasp --size 2 2 --sites top hollow", (1, 2)),
    ],
)
def test_json(cli, arguments, roles):
    fcc100("Cu", (1, 1, 3), vacuum=7).write("slab.vasp")
    result = cli("build", *arguments.split(), "--adsorbates", "O", "--out", "built", "--no-sheet", "--json")
    assert result.json["roles"] == {"surface": roles[0], "adsorbate": roles[1], "molecule": 2}
    assert result.json["candidates"] == len(read_dataset("built").labels)
    assert f"Writing {sum(roles) + 2} candidates" in result.err


@pytest.mark.parametrize("command", ["", "alloy", "single-atom", "perovskite", "surface"])
def test_help_has_an_example(cli, command):
    assert f"Example: sabatier build {command}" in cli("build", *command.split(), "--help").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("alloy --metals Pt --lattice-constants 3.92", "write each as in Pt=3.92"),
        ("alloy --metals Pt Pd --random 100000 --reaction orr", "the limit is 500,000"),
        ("surface nowhere.vasp", "nowhere.vasp"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_no_folder(cli, arguments, message):
    result = cli("build", *arguments.split(), "--out", "built")
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert message in result.err
    assert not Path("built").exists()
