"""VASP itself is never run. ASE reads the inputs back, and a stand-in answers them."""

import shlex
import sys
from pathlib import Path

import pytest
from ase import Atoms
from ase.build import bulk
from ase.constraints import FixAtoms
from ase.io.vasp import read_vasp

import sabatier
from sabatier import InputError
from sabatier.workflows.run import run
from tests.compute.fake_vasp import incar, pretend
from tests.compute.sets import write_set
from tests.io.dft import vasp

STAND_IN = shlex.join([sys.executable, "-m", "tests.compute.fake_vasp"])


@pytest.fixture
def library(tmp_path):
    for symbol in ("Pt", "O", "H"):
        vasp.write(vasp.VaspRun(Atoms(symbol)), tmp_path / "library" / "potpaw_PBE" / symbol, "POTCAR")
    return tmp_path / "library"


@pytest.fixture
def folder(tmp_path):
    """OH on an oxide, whose elements do not come in blocks."""
    atoms = Atoms(
        "PtOPtOH",
        [(0, 0, 2), (1.4, 1.4, 3), (0, 0, 4), (0, 0, 6), (0, 0.8, 6.6)],
        cell=[2.8, 2.8, 20],
        pbc=(True, True, False),
        tags=[0, 0, 0, 2, 2],
        magmoms=[0.1, 0.2, 0.3, 0.4, 0.5],
        constraint=FixAtoms([0, 1]),
    )
    return write_set(tmp_path / "set", {"OH": atoms}, group=["PtO"])


def test_the_papers_preset_gives_complete_inputs_for_each_stage(folder, library):
    def step(**options):
        stages = ["frequencies", "dos"]
        return run(folder, "vasp", preset="single-atom-paper", potentials=library, stages=stages, **options)

    job = folder / "runs/PtO/OH"
    assert step(inputs_only=True).table[["status", "stage"]].to_numpy().tolist() == [["pending", "relax"]]
    tags, atoms = incar(job / "relax"), read_vasp(job / "relax/POSCAR")
    paper = {"GGA": "PE", "ENCUT": 440, "ISPIN": 2, "EDIFFG": -0.02, "IBRION": 2, "ISMEAR": 0}
    assert tags | paper == tags
    assert (job / "relax/KPOINTS").read_text().splitlines()[2:4] == ["Gamma", "2 2 1"]
    # Moments, constraints and potentials follow the atoms into their blocks.
    assert list(atoms.symbols) == ["Pt", "Pt", "O", "O", "H"]
    assert tags["MAGMOM"] == [0.1, 0.3, 0.2, 0.4, 0.5]
    assert atoms.constraints[0].index.tolist() == [0, 2]
    parts = [(library / "potpaw_PBE" / symbol / "POTCAR").read_text() for symbol in ("Pt", "O", "H")]
    assert (job / "relax/POTCAR").read_text() == "".join(parts)

    pretend(job / "relax")
    step(inputs_only=True)
    moved = read_vasp(job / "frequencies/POSCAR")
    assert moved.constraints[0].index.tolist() == [0, 1, 2]
    assert moved.positions == pytest.approx(read_vasp(job / "relax/CONTCAR").positions, abs=1e-4)
    assert incar(job / "frequencies")["IBRION"] == 5

    pretend(job / "frequencies")
    step(inputs_only=True)
    tags = incar(job / "dos")
    assert (tags["NSW"], tags["LORBIT"]) == (0, 11)
    assert tags["NBANDS"] > 33 / 2 + 5
    assert (job / "dos/KPOINTS").read_text().splitlines()[3] == "3 3 1"

    pretend(job / "dos")
    assert step(inputs_only=True).table["energy"].tolist() == [pytest.approx(-25)]
    assert sabatier.read(job / "frequencies").frequencies[0] == pytest.approx(3600)
    # On its denser mesh, the DOS run must not give `collect` the energy.
    assert sabatier.read(job / "dos").kind == "other"


def test_a_job_of_the_users_that_is_still_going_is_left_alone(folder, library):
    run(folder, "vasp", potentials=library, inputs_only=True)
    pretend(stage := folder / "runs/PtO/OH/relax")
    text = (stage / "OUTCAR").read_text()
    (stage / "OUTCAR").write_text(text[: len(text) * 3 // 4])
    files = {path: path.read_bytes() for path in stage.iterdir()}
    assert run(folder, "vasp", potentials=library, inputs_only=True).summary()["pending"] == 1
    assert {path: path.read_bytes() for path in stage.iterdir()} == files


def test_the_command_continues_a_relaxation_that_was_cut_off(folder, library, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    monkeypatch.setenv("VASP_PP_PATH", str(library))
    run(folder, "vasp", inputs_only=True)
    pretend(stage := folder / "runs/PtO/OH/relax")
    text = (stage / "OUTCAR").read_text()
    (stage / "OUTCAR").write_text(text[: text.rindex("Iteration")])
    assert run(folder, "vasp", command=STAND_IN).summary()["done"] == 1
    assert read_vasp(stage / "POSCAR").positions[-1, 2] == pytest.approx(6.61)
    assert (stage / ".attempt-1/OUTCAR").exists()
    assert sabatier.read(stage).initial_atoms.positions[-1, 2] == pytest.approx(6.6)


@pytest.mark.parametrize(
    ("script", "status", "problem"),
    [
        ("exit 3", "failed", "sh ended with status 3"),
        ("true", "failed", "left no OUTCAR"),
        ("kill $$", "pending", ""),
    ],
)
def test_a_crash_is_a_failure_but_a_stop_is_not(folder, library, script, status, problem):
    (row,) = run(folder, "vasp", potentials=library, command=f"sh -c '{script}'").table.to_dict("records")
    assert row["status"] == status
    assert problem in (row["problem"] or "")


def test_no_shell_reads_the_command(folder, library):
    run(folder, "vasp", potentials=library, command="echo $HOME; touch x")
    assert (folder / "runs/PtO/OH/relax/vasp.stdout").read_text() == "$HOME; touch x\n"


def test_tags_by_element_follow_the_blocks(folder, library):
    parameters = {"LDAU": True, "ldauu": {"O": 4}, "LDAUL": {"O": 1}, "IBRION": 1}
    run(
        folder,
        "vasp",
        potentials=library,
        inputs_only=True,
        settings={"parameters": parameters, "dipole": True},
    )
    tags = incar(folder / "runs/PtO/OH/relax")
    assert (tags["LDAU"], tags["LDAUU"], tags["LDAUL"], tags["IBRION"]) == (True, [0, 4, 0], [-1, 1, -1], 1)
    assert tags["LMAXMIX"] == 4
    assert (tags["IDIPOL"], tags["DIPOL"][2]) == (3, pytest.approx(4.3 / 20))


def test_another_potcar_is_another_method(folder, library):
    run(folder, "vasp", potentials=library, inputs_only=True)
    pretend(folder / "runs/PtO/OH/relax")
    run(folder, "vasp", potentials=library, inputs_only=True)
    with (library / "potpaw_PBE/O/POTCAR").open("a") as file:
        file.write("\n")
    with pytest.raises(InputError, match="potential of O was"):
        run(folder, "vasp", potentials=library, inputs_only=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"inputs_only": False}, "Give either the command"),
        ({"inputs_only": False, "command": "no-such-vasp"}, "not a program on the PATH"),
        ({"settings": {"potentials": {"O": "O_h"}}}, "has no O_h/POTCAR"),
        ({"settings": {"functional": "pbe0"}}, "no VASP tags for pbe0"),
        ({"settings": {"parameters": {"LDAUU": [4, 0]}}}, "by element"),
        ({"settings": {"parameters": {"LDAUU": {"pt": 4}}}}, "'pt' is not an element"),
        ({"settings": {"potentials": {"o": "O_h"}}}, "'o' is not an element"),
    ],
)
def test_what_cannot_run_is_refused_before_anything_is_written(folder, library, options, message):
    with pytest.raises(InputError, match=message):
        run(folder, "vasp", **{"potentials": library, "inputs_only": True, **options})
    assert not (folder / "runs").exists()


def test_a_bulk_metal_does_not_take_the_mesh_of_the_sheets(tmp_path, library):
    folder = write_set(tmp_path / "set", {"Pt": bulk("Pt", a=4, cubic=True)}, role=["bulk"])
    run(folder, "vasp", preset="single-atom-paper", potentials=library, inputs_only=True)
    assert (folder / "runs/Pt/Pt/relax/KPOINTS").read_text().splitlines()[3] == "10 10 10"


@pytest.mark.parametrize(("settings", "is_corrected"), [({}, True), ({"dipole": False}, False)])
def test_polar_slabs_get_a_dipole_correction_unless_their_runs_began_without(
    folder, library, settings, is_corrected
):
    (folder / "labels.csv").write_text("id,group,termination\nOH,PtO,PtO2\n")
    for stated in (settings, {}):
        run(folder, "vasp", potentials=library, inputs_only=True, settings=stated)
        assert ("IDIPOL" in incar(folder / "runs/PtO/OH/relax")) == is_corrected
