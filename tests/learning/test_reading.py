import json
from dataclasses import replace

import ase.db
import ase.io
import numpy as np
import pandas as pd
import pytest
from ase import Atoms
from ase.build import add_adsorbate, bulk, fcc111, molecule, surface

import sabatier
from sabatier import InputError
from sabatier.io.dataset import write_dataset
from sabatier.learning.provenance import Reference
from sabatier.learning.reading import read_examples, stream_examples
from tests import synthetic

DATA = synthetic.adsorption(("Cu", "Pt"))
DOS = synthetic.spectra(len(DATA))


@pytest.fixture
def folder(tmp_path):
    references = {"energy_ads": "electronic adsorption energy, in eV, against H2, H2O, CO2 and N2"}
    write_dataset(tmp_path, DATA.labels, references, DATA.structures, (DOS.layout, DOS.dos))
    return tmp_path


def test_a_folder_gives_its_rows_and_its_reference(folder):
    read = read_examples(folder, "ENERGY_ADS")
    assert read.targets == ("energy_ads",)
    assert read.values == pytest.approx(DATA.values)
    assert np.array_equal(read.dos, DOS.dos)
    reference = read.provenance.references["energy_ads"]
    assert (reference.energies, reference.molecules) == ("electronic", ("H2", "H2O", "CO2", "N2"))
    assert read.provenance.relaxed is None


def test_labels_that_a_spreadsheet_sorted_trimmed_and_saved_still_meet_their_structures(folder):
    kept = DATA.labels.iloc[[9, 2, 5]].rename(columns=str.upper)
    text = kept.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n")
    (folder / "labels.csv").write_text(
        f"\ufeff{text};;;\r\nTotal;;;1,5\r\n;PBE;;\r\n;400 eV;;\r\n", encoding="utf-8"
    )
    read = read_examples(folder, "energy_ads")
    assert read.labels["id"].tolist() == ["r2", "r5", "r9"]
    assert read.provenance.reference_of(read.targets[0]).energies == "electronic"
    assert read.values == pytest.approx(DATA.values[[2, 5, 9]])
    assert read.structures[1].positions == pytest.approx(DATA.structures[5].positions, abs=1e-7)
    assert np.array_equal(read.dos, DOS.dos[[2, 5, 9]])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("r1,CuCu,O,0.0", "r1,CuCu,O,weak", "row 3, column energy_ads: 'weak' is not a number"),
        ("r1,", "other,", "lacks other"),
        ("r1,", "r0,", "row 3: the id 'r0' is repeated"),
        ("energy_ads", "energy_ad", "no target 'energy_ads'. Did you mean energy_ad"),
        ("r1,CuCu,O,", "r1,CuCu,OH,", "id r1: the adsorbate is OH, but the atoms with tag 2 are O"),
    ],
)
def test_faulty_labels_are_refused_with_their_place(folder, old, new, message):
    (folder / "labels.csv").write_text((folder / "labels.csv").read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_examples(folder, "energy_ads")


def test_labels_without_ids_follow_the_order_of_the_structures(folder):
    (folder / "dos.npz").unlink()
    DATA.labels[["energy_ads", "group"]].to_csv(folder / "labels.csv", index=False)
    assert read_examples(folder, "energy_ads").labels["id"].tolist() == DATA.labels["id"].tolist()
    DATA.labels[["energy_ads", "group"]][1:].to_csv(folder / "labels.csv", index=False)
    with pytest.raises(InputError, match="differ in number"):
        read_examples(folder)


def test_columns_that_look_like_numbers_keep_their_text():
    table = pd.DataFrame(
        {"id": ["007", "NA"], "miller": ["1 1 1", "2 1 1"], "top": [True, False], "y": [1, 2]}
    )
    labels = read_examples(table, "y").labels
    assert labels[["id", "miller", "top"]].to_dict("list") == table.drop(columns="y").to_dict("list")


def test_blocks_hold_the_same_rows_as_the_whole(folder):
    blocks = list(stream_examples(folder, atoms=30))
    assert max(map(len, blocks)) == 4
    assert pd.concat(block.labels for block in blocks)["id"].tolist() == DATA.labels["id"].tolist()
    assert np.array_equal(np.vstack([block.dos for block in blocks]), DOS.dos)


def test_a_built_folder_gives_its_covered_surfaces_and_says_that_they_are_unrelaxed(tmp_path):
    sabatier.build_alloy(["Pt"], adsorbates=["OH"]).write(tmp_path, sheet=False)
    for read in map(read_examples, (tmp_path, tmp_path / "structures.extxyz.gz")):
        assert read.kinds.tolist() == ["OH"] * 4
        assert read.provenance.relaxed is False


def test_one_label_does_not_choose_between_two_structures(tmp_path):
    write_dataset(tmp_path, DATA.labels.iloc[[0, 1, 0]], {}, DATA.structures[:3])
    DATA.labels[:2].to_csv(tmp_path / "labels.csv", index=False)
    with pytest.raises(InputError, match="two structures with the id 'r0'"):
        read_examples(tmp_path)


def test_a_database_may_hold_bare_surfaces_and_molecules_without_a_label(tmp_path):
    database = ase.db.connect(tmp_path / "runs.db")
    database.write(DATA.structures[0], energy_ads=-1.0)
    database.write(fcc111("Pt", (2, 2, 2), vacuum=7))
    database.write(molecule("H2O"))
    assert read_examples(tmp_path / "runs.db", "energy_ads").is_labelled.tolist() == [True, False, False]


def test_a_folder_may_state_its_method_and_geometry(folder):
    (folder / "dataset.json").write_text(
        json.dumps({"format": 1, "method": {"code": "vasp"}, "relaxed": True})
    )
    provenance = read_examples(folder).provenance
    assert (provenance.method, provenance.relaxed, provenance.references) == ({"code": "vasp"}, True, {})


def platinum(layers, tags):
    atoms = fcc111("Pt", (2, 2, layers), vacuum=7)
    add_adsorbate(atoms, molecule("CO"), 1.9, "ontop", mol_index=1)
    atoms.set_tags(
        {"ase": atoms.get_tags(), "none": 0, "oc20": [0] * (4 * layers - 4) + [1] * 4 + [2, 2]}[tags]
    )
    return atoms


@pytest.mark.parametrize("layers", [2, 3])
@pytest.mark.parametrize("tags", ["ase", "none", "oc20"])
def test_the_adsorbate_is_found_under_other_peoples_tags(layers, tags):
    given = platinum(layers, tags)
    read = read_examples(given)
    assert read.kinds.tolist() == ["CO"]
    assert read.structures[0].get_tags().tolist() == [0] * 4 * layers + [2, 2]
    assert given.get_tags().tolist() == platinum(layers, tags).get_tags().tolist()


def oxide(adsorbate, name=None):
    atoms = surface(bulk("MgO", "rocksalt", 4.2, cubic=True), (0, 0, 1), 1, vacuum=7)
    add_adsorbate(atoms, adsorbate, 2, (0, 0))
    atoms.set_tags(0)
    atoms.info = {"adsorbate": name} if name else {}
    return atoms


@pytest.mark.parametrize(
    "atoms",
    [
        oxide("O"),
        oxide("O", "O"),
        oxide("H"),
        bulk("MgO", "rocksalt", 4.2),
        fcc111("Pt", (2, 2, 2), vacuum=7),
    ],
)
def test_an_adsorbate_that_could_be_part_of_the_surface_is_not_guessed(atoms):
    with pytest.raises(InputError, match=r"not clear which atoms .* Give them tag 2"):
        read_examples(atoms)


@pytest.mark.parametrize("tags", ["ase", "none", "oc20"])
def test_a_supercell_has_the_same_adsorbate(tags):
    assert read_examples(platinum(2, tags).repeat((2, 1, 1))).kinds.tolist() == ["CO"]


def test_two_adsorbates_in_one_cell_are_not_taken_for_one():
    atoms = synthetic.slab("Pt", "Pt").repeat((2, 1, 1))
    atoms.positions[-1, 0] += 1
    assert read_examples(atoms).kinds.tolist() == ["O + O"]


def test_a_name_settles_an_adsorbate_whose_elements_the_surface_lacks():
    assert read_examples(oxide("H", "H*")).structures[0].get_tags().tolist() == [0] * 8 + [2]


@pytest.mark.parametrize("name", ["MgO.cif", "MgO.vasp", "MgO.traj", "MgO.extxyz"])
def test_a_lone_structure_is_named_after_its_file(tmp_path, name):
    ase.io.write(tmp_path / name, bulk("MgO", "rocksalt", 4.2))
    for data in (tmp_path / name, tmp_path):
        read = read_examples(data, per_site=True)
        assert (read.labels["id"].tolist(), read.kinds.tolist()) == (["MgO"], ["Mg", "O"])


def test_per_atom_targets_are_found_beside_the_rows_of_collect(folder):
    crystals = synthetic.crystals(3)
    del crystals.structures[1].arrays["bader"]
    (folder / "sites").mkdir()
    write_dataset(folder / "sites", crystals.labels, {}, crystals.structures)
    read = read_examples(folder, "bader")
    assert read.per_site
    assert np.isnan(read.values[:, 0]).tolist() == [False] * 4 + [True] * 4 + [False] * 4


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "holds no structures"),
        (["POSCAR"], "hold a str"),
        ("nowhere", "nowhere does not exist"),
        (Atoms("PtO", [(0, 0, 0), (0, 0, np.nan)]), "an atom has no position"),
        (Atoms("PtO", [(0, 0, 0), (0, 0, 2)], pbc=True), "a periodic axis has no length"),
        (replace(DATA, labels=DATA.labels.assign(role="surface")), "none with an adsorbate"),
    ],
)
def test_what_cannot_be_rows_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        read_examples(data)


def test_a_reference_is_for_programs_only_if_it_is_complete():
    reference = Reference.of("Free H2O(l), h2")
    assert (reference.energies, reference.molecules) == ("free", ("H2O", "H2"))
    assert Reference.of(reference.text) == reference
    for words in ("H2 H2O", "free", "free atom", "the same adsorbate on Pt(111)"):
        assert Reference.of(words) == Reference(text=words)
    with pytest.raises(InputError, match="can be made from the others"):
        Reference.of("electronic H2 O2 H2O")


@pytest.mark.parametrize(
    ("name", "target", "rows", "labels"),
    [
        ("structures/wwl-complex", "energy_ads", 369, 369),
        ("structures/gaspy-oh-shells", "energy_ads", 4193, 4193),
        ("dos/chemlearn-metals", "e_bind", 1521, 1521),
        ("sites/aflow-bader", "bader_charge", 1326, 4709),
    ],
)
def test_public_sets_have_their_stated_sizes(shared, name, target, rows, labels):
    read = read_examples(shared / name, target)
    assert (len(read), np.isfinite(read.values).sum(), read.notes) == (rows, labels, ())
