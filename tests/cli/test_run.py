import errno

import numpy as np
import pandas as pd
import pytest
from ase import Atoms
from ase.calculators.emt import EMT
from ase.optimize import BFGS

import sabatier
from sabatier.io.dataset import read_dataset
from sabatier.workflows.run import run
from tests.compute.sets import hydrogen, trimers, write_set

BUILD = "build alloy --metals Pt Cu --reaction her --no-sheet --out d --sites"


def relaxed_energy(atoms):
    atoms.calc = EMT()
    BFGS(atoms, logfile=None).run(0.03)
    return atoms.get_potential_energy()


def test_from_nothing_to_energies_under_the_names_of_build(cli, tmp_path):
    cli(*f"{BUILD} hollow".split())
    done = cli("run", "d", "--code", "emt", "--stages", "frequencies")
    assert "22 done (0 of them earlier), 0 failed, 0 pending." in done.out
    assert cli("run", "d", "--code", "emt", "--json").json["reused"] == 22

    data = read_dataset(tmp_path / "d")
    platinum = [relaxed_energy(atoms) for atoms in data.structures[:3]]
    row = sabatier.collect("d").energies.set_index("catalyst").loc["Pt"]
    assert (row["*"], row["*H"]) == pytest.approx((platinum[0], min(platinum[1:])))
    assert 0 < row["correction_*H"] < 0.3
    assert sabatier.collect("d").energies["catalyst"].tolist() == ["Cu", "Cu3Pt", "CuPt", "Pt", "Pt3Cu"]


def test_screen_ranks_the_folder(cli, tmp_path):
    cli(*f"{BUILD} top".split())
    cli("run", "d", "--code", "emt")
    assert cli("screen", "d", "--reaction", "her", "--no-report", "--out", "ranked").status == 0
    assert len(pd.read_csv(tmp_path / "ranked/ranking.csv")) == 5


def test_approach_images_are_not_relaxed_and_a_lone_catalyst_keeps_its_name(cli):
    cli("build", "alloy", "--metals", "Pt", "--adsorbates", "O", "--sites", "top", "--approach", "--out", "d")
    runs = cli("run", "d", "--code", "emt", "--json").json["runs"]
    assert {run["role"] for run in runs} == {"surface", "adsorbate", "molecule"}
    assert sabatier.collect("d").energies["catalyst"].tolist() == ["Pt"]


def test_names_stay_text_and_inside_the_folder(cli, tmp_path):
    names = ["..", "../../out", "$(touch x) *", "é" * 300]
    write_set(
        tmp_path / "d", dict(zip(names, trimers(4).values(), strict=True)), group=["/", ".", "a b", "007"]
    )
    runs = cli("run", "d", "--code", "emt", "--json").json["runs"]
    assert [(run["id"], run["status"]) for run in runs] == [(name, "done") for name in names]
    assert [path.name for path in tmp_path.iterdir()] == ["d"]
    assert len(sabatier.collect("d").runs) == 4


def test_some_failures_are_listed_and_only_failures_are_an_error(cli, tmp_path):
    iron = Atoms("Fe2", [(0, 0, 0), (2, 0, 0)], cell=[9, 9, 9])
    write_set(tmp_path / "d", {"iron": iron, "H2": hydrogen()})
    alone = cli("run", "d", "--code", "emt", "--only", "iron")
    assert alone.status == 1
    assert "No EMT-potential for Fe" in alone.err
    both = cli("run", "d", "--code", "emt")
    assert both.status == 0
    assert "No EMT-potential for Fe" in both.out
    assert "1 done (0 of them earlier), 1 failed" in both.out


def test_a_calculator_that_failed_is_set_up_afresh(tmp_path):
    dimers = [Atoms(name, [(0, 0, 0), (2, 0, 0)], cell=[9, 9, 9]) for name in ("Cu2", "Fe2", "Fe2")]
    table = run(write_set(tmp_path / "d", dict(zip("abc", dimers, strict=True))), "emt").table
    assert table["problem"][1] == table["problem"][2]
    assert table["status"].tolist() == ["done", "failed", "failed"]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_atoms_in_one_place_fail_instead_of_giving_a_number(tmp_path):
    write_set(tmp_path / "d", {"clash": Atoms("Cu2", np.zeros((2, 3)), cell=[9, 9, 9])})
    assert run(tmp_path / "d", "emt").table["status"].tolist() == ["failed"]


@pytest.mark.parametrize(
    ("options", "settings", "message"),
    [
        (["--code", "gpau"], "", "Did you mean gpaw?"),
        (["--code", "no_such.module:make"], "", "Cannot load no_such.module:make"),
        (["--code", "emt", "--stages", "frequency"], "", "Did you mean frequencies?"),
        (["--code", "emt", "--stages", "dos"], "", "emt gives no projected DOS"),
        (["--code", "emt", "--only", "u*"], "", "No id or group"),
        (["--code", "emt", "--workers", "0"], "", "Give 1 or more"),
        (["--code", "emt", "--command", "mpirun"], "", "takes no --command"),
        (["--code", "emt", "--preset", "paper"], "", "single-atom-paper"),
        (["--code", "emt"], "cutof = 400", "Did you mean cutoff?"),
        (["--code", "emt"], "cutoff = 400", "emt would ignore the settings cutoff"),
        (["--code", "emt"], "fmax = -1", "fmax: Input should be greater than 0"),
        (["--code", "espresso"], "", "--potentials, or in ESPRESSO_PSEUDO"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(
    cli, tmp_path, monkeypatch, options, settings, message
):
    monkeypatch.delenv("ESPRESSO_PSEUDO", raising=False)
    folder = write_set(tmp_path / "d", trimers(1))
    (tmp_path / "s.toml").write_text(settings)
    refused = cli("run", "d", "--settings", "s.toml", *options)
    assert refused.status == 1
    assert message in refused.err
    assert not (folder / "runs").exists()


def test_a_full_disk_is_not_held_against_the_calculation(cli, tmp_path, monkeypatch):
    def overflow(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_set(tmp_path / "d", trimers(1))
    with monkeypatch.context() as patch:
        patch.setattr(EMT, "calculate", overflow)
        assert "cannot write (No space left" in cli("run", "d", "--code", "emt").err
    assert cli("run", "d", "--code", "emt", "--json").json["done"] == 1


def test_a_campaign_that_asks_for_nothing_is_no_error(cli, tmp_path):
    (tmp_path / "campaign.json").write_text("{}")
    done = cli("run", ".", "--code", "emt")
    assert (done.status, done.out) == (0, ". holds nothing to compute.\n")
    assert cli("run", ".", "--code", "emt", "--json").json["pending"] == 0


def test_a_folder_that_is_not_builds_or_holds_the_users_own_runs_is_refused(cli, tmp_path):
    assert "Give the folder that `sabatier build` wrote" in cli("run", ".", "--code", "emt").err
    (write_set(tmp_path / "d", trimers(1)) / "runs/mine").mkdir(parents=True)
    assert "was not made by `sabatier run`" in cli("run", "d", "--code", "emt").err
