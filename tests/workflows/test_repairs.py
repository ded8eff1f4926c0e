"""Which broken runs to repeat first."""

import shutil

import pandas as pd
import pytest

import sabatier
from examples.toy_runs import write_tree


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    root = tmp_path_factory.mktemp("runs")
    write_tree(root)
    shutil.rmtree(root / "Pd/O/freq")
    (root / "Pd/O/OUTCAR").write_bytes(bytes(100))
    bare = root / "Ir/slab/OUTCAR"
    bare.write_text(bare.read_text().replace("reached required accuracy", ""))
    return root


def test_only_runs_whose_energy_is_missed_are_to_be_repeated(tree):
    result = sabatier.screen(tree, reaction="orr")
    # Au has two bad tries at *OOH, but also a good one. The states of Ir only wait for their surface.
    assert result.to_repeat[["path", "catalyst"]].to_numpy().tolist() == [["Ir/slab", "Ir"], ["Pd/O", "Pd"]]
    assert "without converging), Pd/O (it cannot be read)." in result.findings[0].message


def test_a_table_has_none():
    result = sabatier.screen(pd.DataFrame({"catalyst": ["Pt"], "dG_H": [0.1]}), reaction="her")
    assert result.to_repeat is None


def test_skipped_runs_are_counted_by_cause_with_no_long_paths(tree):
    found = sabatier.collect(tree)
    assert found.skipped["count"].sum() == (found.runs["status"] == "skipped").sum()
    counts = found.skipped.set_index("cause")["count"]
    assert counts["Its bare surface has no usable run: see Ir/slab"] >= 3
    assert not found.runs["reason"].str.contains(str(tree), regex=False).any()
