import re

import numpy as np
import pytest
from ase import Atoms
from ase.build import fcc100, fcc111, molecule
from ase.io import write

import sabatier
from examples.toy_runs import write_run
from sabatier import InputError
from sabatier.chemistry.reaction import BUILT_IN, built_in_reaction
from sabatier.chemistry.references import scale_of_molecules
from sabatier.io.dataset import read_dataset
from sabatier.structures.adsorbate import molecules_in
from sabatier.structures.builders.shapes import ADSORBATES
from sabatier.workflows.build import build_alloy, build_perovskite, build_single_atom, build_surface
from tests.structures.builders.checks import rows

OF_REACTIONS = sorted({name for reaction in BUILT_IN for name in built_in_reaction(reaction).adsorbates})


def collected(built, root):
    """Pass each structure off as a finished run, under a name that tells nothing."""
    for number, atoms in enumerate(built.structures()):
        write_run(root / str(number), atoms, -float(len(atoms)))
    return sabatier.collect(root, workers=1)


@pytest.mark.parametrize(
    "make",
    [
        lambda: build_alloy("Cu", adsorbates=OF_REACTIONS, sites=["top", "bridge"]),
        lambda: build_alloy(["Pt", "Ni"], adsorbates="OH"),
        lambda: build_single_atom("Fe", size=(3, 3), adsorbates=OF_REACTIONS),
        lambda: build_single_atom(
            "Co",
            ["g-c3n4", "divacancy-graphene", "black-phosphorus", "bn", "c2n"],
            adsorbates=["H", "CO", "N"],
        ),
        lambda: build_perovskite("LaCoO3", ["001", "211"], reaction="oer"),
    ],
    ids=["metal", "alloys", "single-atom", "supports", "perovskite"],
)
def test_collect_pairs_and_names_what_is_built(make, tmp_path):
    built = make()
    labels = built.labels
    runs = collected(built, tmp_path).runs.set_index("path").loc[labels.index.astype(str)]
    species = labels["adsorbate"].fillna(labels["group"].where(labels["role"] == "molecule", "*"))
    assert runs["species"].tolist() == species.tolist()
    assert "skipped" not in set(runs["status"])
    on_surface = (labels["role"] != "molecule").to_numpy()
    pairs = set(zip(labels["group"][on_surface], runs["catalyst"][on_surface], strict=True))
    assert len(pairs) == len({group for group, _ in pairs}) == len({name for _, name in pairs})


@pytest.mark.parametrize("reaction", BUILT_IN)
def test_a_reaction_brings_all_that_screen_needs(reaction, tmp_path):
    found = collected(build_single_atom("Fe", size=(3, 3), reaction=reaction), tmp_path)
    scale = scale_of_molecules(dict.fromkeys(found.molecules["species"], 0.0))
    for name in (reaction, *built_in_reaction(reaction).competitors):
        adsorbates = built_in_reaction(name).adsorbates
        assert found.energies[["*", *adsorbates]].notna().all(axis=None)
        assert all(map(scale.covers, adsorbates))


@pytest.mark.parametrize(
    ("options", "molecules"),
    [
        ({"adsorbates": "H"}, ["H2"]),
        ({"adsorbates": ["SH", "CO"]}, ["H2", "H2O", "CO2", "H2S"]),
        ({"adsorbates": "COOH"}, ["H2", "H2O", "CO2"]),
        ({"reaction": "oer"}, ["H2", "H2O", "O2"]),
        ({"reaction": "nrr"}, ["H2", "N2", "NH3"]),
        ({"reaction": "co2rr-co"}, ["H2", "H2O", "CO2", "CO", "HCOOH"]),
    ],
)
def test_reference_molecules(options, molecules):
    assert build_alloy("Pt", sites="top", **options).summary()["molecules"] == molecules


def test_notes_say_what_is_missing():
    (unreferenced,) = build_alloy("Pt", adsorbates=Atoms("Br")).notes
    (crowded,) = build_surface(fcc100("Pt", (2, 2, 3), vacuum=8), adsorbates=["H", "COOH"]).notes
    assert "No reference molecule is built for *Br" in unreferenced
    assert crowded.endswith("left out, for *COOH (1).")


def test_free_species_are_whole_and_have_the_spin_of_their_ground_state():
    boxes = {
        row.group: atoms
        for row, atoms in rows(
            build_alloy("Pt", sites="top", adsorbates=ADSORBATES, free_adsorbates=True), "molecule"
        )
    }
    assert all(molecules_in(atoms) == [name] for name, atoms in boxes.items())
    spins = {name: round(atoms.get_initial_magnetic_moments().sum()) for name, atoms in boxes.items()}
    assert all(spins[name] % 2 == atoms.numbers.sum() % 2 for name, atoms in boxes.items())
    assert [spins[name] for name in ("H2O", "O2", "CH2", "N", "OOH")] == [0, 2, 2, 3, 1]


def test_the_folder_reads_back_whole_and_has_the_same_bytes_each_time(tmp_path):
    def make(metals):
        return build_alloy(metals, adsorbates=["N*N", "N2", "O2"], approach=True, sites="bridge")

    built = make(["Fe", "Co"])
    built.write(tmp_path / "a", sheet=False)
    make(["Fe", "Co"]).write(tmp_path / "b", sheet=False)
    assert all(
        file.read_bytes() == (tmp_path / "b" / file.name).read_bytes()
        for file in (tmp_path / "a").glob("*.*[zv]")
    )
    data = read_dataset(tmp_path / "a")
    ids = data.labels["id"]
    assert list(data.labels)[:5] == ["id", "group", "role", "adsorbate", "site"]
    assert ids.str.lower().is_unique
    assert all(re.fullmatch(r"[A-Za-z0-9][\w.-]*[A-Za-z0-9]", name, re.ASCII) for name in ids)
    assert set(ids) < set(make(["Ni", "Co", "Fe"]).labels["id"])
    for ours, read in zip(built.structures(), data.structures, strict=True):
        assert read.positions == pytest.approx(ours.positions, abs=1e-7)
        assert (read.get_tags() == ours.get_tags()).all()
        assert np.allclose(read.get_initial_magnetic_moments(), ours.get_initial_magnetic_moments())
        assert [rule.index.tolist() for rule in read.constraints if len(rule.index)] == [
            rule.index.tolist() for rule in ours.constraints
        ]


def test_changing_a_structure_leaves_the_build_as_it_was():
    built = build_alloy("Pt", adsorbates="H", sites="top")
    before = list(built.structures())
    for atoms in built.structures():
        atoms.positions += 1
        atoms.cell[0, 0] += 1
        atoms.pbc[0] ^= True
    assert list(built.structures()) == before


def test_files_give_slabs_adsorbates_and_reactions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Cu 111").mkdir()
    write("Cu 111/CONTCAR", fcc111("Cu", (3, 3, 3), vacuum=7, periodic=True))
    write("cyanide.xyz", Atoms("CN", [(1, 1, 1), (1, 1, 2.17)]))
    steps = '["* + H2S -> *SH + H+ + e-", "*SH + H2S -> * + S2 + 3 H+ + 3 e-"]'
    (tmp_path / "sulfur.toml").write_text(f'references = ["H2S"]\nsteps = {steps}')
    built = build_surface("Cu 111/CONTCAR", adsorbates="cyanide.xyz", reaction="sulfur.toml", sites="top")
    assert built.labels["id"].tolist()[:3] == ["Cu-111_bare", "Cu-111_CN_top-Cu", "Cu-111_SH_top-Cu"]
    assert built.summary()["molecules"] == ["H2", "H2O", "CO2", "N2", "H2S", "S2"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"adsorbates": "OCCO"}, "no built-in shape for .OCCO"),
        ({"adsorbates": "missing.xyz"}, "missing.xyz"),
        ({"adsorbates": molecule("NH3")}, "must be lowest"),
        ({"adsorbates": Atoms("O2", [(0, 0, 0), (0, 0, 3)])}, "not one molecule"),
        ({"reaction": "or"}, "no reaction 'or'"),
        ({"approach": True}, "need adsorbates"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        build_alloy("Pt", **options)


def test_names_may_be_spelled_as_people_do():
    constants = {"PtNi": 3.8, "NiPt3": 3.85, "pt": 3.9}
    found = build_alloy("pt, ni", lattice_constants=constants).labels.set_index("group")["a"]
    assert found[["NiPt", "Pt3Ni", "Pt"]].tolist() == [3.8, 3.85, 3.9]
    assert len(build_surface(fcc111("Cu", (1, 1, 3), vacuum=7), adsorbates="H", on="cu")) == 6
