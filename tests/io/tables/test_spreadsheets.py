"""Layouts that people make by hand."""

import numpy as np
import pandas as pd
import pytest

from sabatier import InputError
from sabatier.core.source import Source
from sabatier.io.labels import read_labels
from sabatier.io.tables.sites import metals_and_supports
from tests.io.tables.test_energies import EXPECTED, by_name, read

ROWS = "Pt,0.75,1.7\nRu,-0.25,0.5\n"


@pytest.mark.parametrize(
    "text",
    [
        "System,ΔG (eV),\n,OH*,O*\n" + ROWS,
        "Table S3\n,ΔG,ΔG\ncatalyst,OH,O\n" + ROWS,
        "Surface,OH,O\nSurface,ΔG (eV),ΔG (eV)\n" + ROWS,
        "name,ΔG (meV),,Comments\n,OH,O,\nPt,750,1700,checked\nRu,-250,500,\n",
        "name,surface,ΔG,,material\n,,OH,O,\nPt,a,0.75,1.7,b\nRu,a,-0.25,0.5,b\n",
    ],
)
def test_a_header_of_two_rows(text):
    table = read(text, None)
    assert (table.kind, by_name(table)) == ("free", EXPECTED)


def test_each_label_spans_its_own_columns():
    text = "name,ΔE,,ΔG,\n,OH,O,OH,O\nPt,1,2,3,4\n"
    assert by_name(read(text, "electronic")) == {"Pt": {"*OH": 1, "*O": 2}}
    assert by_name(read(text, "free")) == {"Pt": {"*OH": 3, "*O": 4}}


def test_labels_centred_by_hand_are_not_guessed_at():
    with pytest.raises(InputError, match="both hold"):
        read(",,ΔE,,,ΔG,\nname,OH,O,OOH,OH,O,OOH\nPt,1,2,3,4,5,6\n", "electronic")


@pytest.mark.parametrize("above", ["Total energies\ncatalyst", "System,slab\ncatalyst", "ΔG\n"])
def test_a_title_or_metadata_does_not_settle_the_kind(above):
    with pytest.raises(InputError, match="do not settle"):
        read(f"{above},OH,O\n{ROWS}", None)


def test_a_name_stands_once_beside_its_block():
    table = read("Metal,Site,OH\nFe,N4,1\n,N3,2\nCo,N4,3\n,N3,4\n,,\nMean,,2.5\n")
    assert table.catalysts["catalyst"].tolist() == ["Fe N4", "Fe N3", "Co N4", "Co N3"]
    assert metals_and_supports(table.catalysts).to_numpy().tolist()[1:3] == [["Fe", "N3"], ["Co", "N4"]]


@pytest.mark.parametrize("rows", ["Fe,N4,1\n,N3,2\nCo,N4,3\n", "Fe,N4,1\n,N4,2\n", ",N4,1\nFe,N3,2\n"])
def test_a_forgotten_name_is_not_filled_in(rows):
    with pytest.raises(InputError, match="has no name"):
        read("metal,site,OH\n" + rows)


def test_only_columns_of_identity_extend_a_name():
    def names(header):
        return read(f"{header},OH\nFe,a,1\nFe,b,2\n").catalysts["catalyst"].tolist()

    assert names("metal,support") == ["Fe a", "Fe b"]
    assert names("metal,comment") == names("catalyst,support") == ["Fe", "Fe"]


def test_supports_in_names():
    names = pd.DataFrame({"catalyst": ["Rh-N3", "Fe/N-C", "Co_C2N", "Pt-Ni", "Pt-Co3", "Ti-Nb2"]})
    assert metals_and_supports(names)["support"].tolist() == ["N3", "N-C", "C2N", "", "", ""]


def test_words_for_a_missing_run_are_gaps_but_a_column_of_them_is_kept():
    table = read("catalyst,OH,O,status\nPt,Not converged,1,failed\nRu,2,running,pending\n")
    np.testing.assert_array_equal(table.values, [[np.nan, 1], [2, np.nan]])
    assert table.catalysts["status"].tolist() == ["failed", "pending"]


def test_all_bad_cells_are_named_at_once():
    with pytest.raises(InputError) as refusal:
        read("catalyst,OH,O\nPt,1.8*,#REF!\nRu,~2,1\n")
    assert str(refusal.value).startswith(
        "t.csv, row 2, column OH: '1.8*' is not a number. "
        "Nor are row 3, column OH: '~2'; row 2, column O: '#REF!'."
    )


@pytest.mark.parametrize("units", [",eV,e", ",,e", ",-,-"])
def test_units_and_totals_are_no_training_rows(units):
    text = f"catalyst,y,charge\n{units}\nA,1,0.5\nB,2,0.25\nC,3,0\nTotal,6,0.75\n"
    labels = read_labels(Source("t.csv", text.encode()), ["y"])
    assert labels.to_dict("list") == {"catalyst": ["A", "B", "C"], "y": [1, 2, 3], "charge": [0.5, 0.25, 0]}


def test_a_target_in_another_unit_cannot_pass_for_electronvolts():
    assert "y" not in read_labels(Source("t.csv", b"id,y\n,kJ/mol\nA,96\n"), ["y"])
