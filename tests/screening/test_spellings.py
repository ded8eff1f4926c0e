"""A table's names against those that `build` gives."""

import pandas as pd
import pytest

from sabatier.learning.provenance import Reference
from sabatier.screening.predictions import predicted_table
from sabatier.screening.spellings import spelled_as


@pytest.mark.parametrize(
    ("given", "candidates", "expected"),
    [
        ("PtNi NiPt3 pd Pt1Cu1", "NiPt Pt3Ni Ni3Pt Pd CuPt", "NiPt Pt3Ni Pd CuPt"),
        ("Pt13 Pt(111) Ni@Pt Pt2Ni2", "Pt NiPt Pt@Ni", "Pt13 Pt(111) Ni@Pt Pt2Ni2"),
        ("PtNi NiPt", "NiPt", "PtNi NiPt"),  # the table tells the two apart
        ("PtNiCu", "NiCuPt CuNiPt", "PtNiCu"),  # and here the candidates do
        ("PtNi nipt", "NiPt", "NiPt nipt"),
    ],
)
def test_only_a_plain_match_is_renamed_and_that_is_said(given, candidates, expected):
    energies = pd.DataFrame(0.0, given.split(), ["*H"])
    table = predicted_table(energies, Reference(energies="free", molecules=("H2",)))
    renamed, findings = spelled_as(table, pd.Series(candidates.split()))
    assert renamed.names.tolist() == expected.split()
    assert len(findings) == (given != expected)
