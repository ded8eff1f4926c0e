import gzip

import ase.db
import ase.io
import numpy as np
import pytest
from ase import Atoms
from ase.build import bulk, fcc111, molecule
from ase.calculators.singlepoint import SinglePointCalculator
from ase.constraints import FixAtoms
from hypothesis import given
from hypothesis import strategies as st

from sabatier import InputError
from sabatier.io.frames import read_frames

INFO = st.dictionaries(
    st.sampled_from(["a", "name", "E_ads", "site-name"]),
    st.sampled_from([1, -2.5e-7, True, "Pt3Ni", "top site", 'say "x"', "a=b", np.array([1, 2, 3]), {"k": 1}]),
)


@st.composite
def structures(draw):
    atoms = draw(
        st.sampled_from(
            [bulk("NaCl", "rocksalt", 5.6), molecule("H2O"), Atoms("Os"), fcc111("Pt", (1, 2, 2), vacuum=4)]
        )
    ).copy()
    atoms.info = draw(INFO)
    if draw(st.booleans()):
        atoms.arrays["center"] = np.r_[np.nan, np.arange(1, len(atoms))]
        atoms.arrays["is_top"] = np.arange(len(atoms)) % 2 == 0
        atoms.arrays["vector"] = -atoms.positions
    if draw(st.booleans()):
        atoms.constraints = [FixAtoms([0])]
    return atoms


@given(st.lists(structures(), min_size=1, max_size=4))
def test_extxyz_is_read_as_ase_reads_it(tmp_path_factory, frames):
    path = tmp_path_factory.mktemp("frames") / "frames.extxyz"
    ase.io.write(path, frames)
    for ours, theirs in zip(read_frames(path), ase.io.read(path, ":"), strict=True):
        assert ours == theirs
        np.testing.assert_equal(ours.info, theirs.info)
        np.testing.assert_equal(ours.arrays, theirs.arrays)
        np.testing.assert_equal([c.index for c in ours.constraints], [c.index for c in theirs.constraints])


def test_names_stay_text_in_a_compressed_file_from_windows(tmp_path):
    frame = '1\r\nLattice="3 0 0 0 3 0 0 0 3" id=007 group=F {}\r\nF 0 0 0\r\n'
    text = frame.format("") + frame.format('x="a b"') + "\r\n"
    (tmp_path / "a.xyz.gz").write_bytes(gzip.compress(text.encode()))
    found = [(atoms.info["id"], atoms.info["group"]) for atoms in read_frames(tmp_path / "a.xyz.gz")]
    assert found == [("007", "F")] * 2


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("2\n\nH 0 0 0\n", "line 4: this frame has 1 of 2 atoms"),
        ("H 0 0 0\n", "line 4: no frame starts here"),
        ("-5\n\nH 0 0 0\n", "line 4: no frame starts here"),
        ("1\n\nQq 0 0 0\n", "line 4: the atoms of this frame"),
        ("1\n\nH 0 zero 0\n", "line 4: the atoms of this frame"),
        ("1\n\n\n", "line 4: the atoms of this frame"),
    ],
)
def test_a_broken_frame_is_named_by_its_line(tmp_path, second, message):
    (tmp_path / "a.xyz").write_text(f"1\n\nH 0 0 0\n{second}")
    with pytest.raises(InputError, match=message):
        list(read_frames(tmp_path / "a.xyz"))


def test_a_database_gives_its_keys_and_its_numbers_for_each_atom(tmp_path):
    atoms = bulk("NaCl", "rocksalt", 5.6)
    atoms.calc = SinglePointCalculator(atoms, energy=-3.0, magmoms=[0.1, 0.2])
    with ase.db.connect(tmp_path / "a.db") as database:
        database.write(atoms, gap=5.0, data={"bader": [0.8, -0.8]})
    [read] = read_frames(tmp_path / "a.db")
    assert read.info == {"id": "1", "gap": 5.0, "energy": -3.0}
    assert (read.arrays["bader"].tolist(), read.arrays["magmoms"].tolist()) == ([0.8, -0.8], [0.1, 0.2])


def test_a_file_that_holds_no_structure_is_refused(tmp_path):
    (tmp_path / "a.traj").write_text("not a trajectory")
    with pytest.raises(InputError, match=r"a\.traj: cannot read structures"):
        list(read_frames(tmp_path / "a.traj"))
