from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sabatier
from sabatier.learning.groups import with_copies_together
from sabatier.learning.reading import read_examples
from tests import synthetic

DATA = synthetic.adsorption(("Cu", "Pt"))


@pytest.mark.parametrize(
    "columns", [{}, {"surface": ["111", "fcc(100)"] * 8}, {"catalyst": [f"run {row}" for row in range(16)]}]
)
def test_rows_are_grouped_by_their_slab_unless_a_column_names_materials(columns):
    read = read_examples(replace(DATA, labels=DATA.labels.drop(columns="group").assign(**columns)))
    assert read.labels["group"].value_counts().to_dict() == {"CuPt": 8, "Cu": 4, "Pt": 4}
    assert "formula of the bare slab" in read.notes[0]


def test_the_column_that_gives_a_tables_groups_is_named():
    read = read_examples(pd.DataFrame({"Metal": ["Pt", "Pt", "Co"], "y": [1, 2, 3]}), "y")
    assert read.labels["group"].tolist() == ["Pt", "Pt", "Co"]
    assert read.notes == ("The column metal gives the groups.",)


def test_a_copy_under_another_name_is_never_on_the_other_side_of_a_split():
    data = synthetic.adsorption()
    labels = pd.concat([data.labels] * 2, ignore_index=True)
    labels.loc[len(data) :, ["id", "group"]] += " again"
    twice = replace(data, labels=labels, structures=data.structures * 2, values=np.vstack([data.values] * 2))
    result = sabatier.evaluate(twice, model="mean", intervals=False)
    first, second = result.predictions["fold"].to_numpy().reshape(2, -1)
    assert first.tolist() == second.tolist()
    assert result.notes[0].startswith("16 groups were joined")


def test_copies_of_a_dos_join_groups_in_a_chain_but_missing_ones_do_not():
    data = synthetic.spectra(12)
    data.dos[2], data.dos[5], data.dos[[8, 10]] = data.dos[0], data.dos[3], np.nan
    assert with_copies_together(data).labels["group"][::2].tolist() == ["g0", "g0", "g0", "g3", "g4", "g5"]
