import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sabatier import InputError
from sabatier.learning.examples import Examples
from sabatier.learning.splits import assign_folds, plan


@given(st.integers(4, 3000), st.integers(4, 900), st.integers(1, 25), st.booleans(), st.booleans())
def test_a_plan_cuts_no_group_and_leaves_rows_to_calibrate_and_tune_on(count, kinds, members, quick, spare):
    rows, groups = 2 * np.arange(count), np.arange(count) % kinds
    parts = plan(rows, groups, members, quick=quick, spare=spare, seed=1)
    assert sum(part.is_member for part in parts) == members
    for part in parts:
        assert sorted([*part.seen, *part.held]) == rows.tolist()
        assert set(groups[part.seen // 2]).isdisjoint(groups[part.held // 2])
    held = set(groups[np.concatenate([part.held for part in parts]) // 2])
    assert 0 < len(held) <= len(set(groups)) * (0.65 if spare else 1)


@pytest.mark.parametrize(("each", "lacking"), [(10, 1000), (5, 500)])
def test_members_of_a_large_set_each_lack_a_tenth_or_less_and_together_lack_nothing(each, lacking):
    rows = np.arange(10_000)
    parts = plan(rows, rows // each, 5, quick=False, spare=False, seed=0)
    assert [len(part.held) for part in parts] == [lacking] * 5
    assert set(np.bincount(np.concatenate([part.held for part in parts]))) == {0, 2}


def test_members_of_four_groups_see_them_all():
    rows = np.arange(400)
    parts = plan(rows, rows % 4, 3, quick=False, spare=False, seed=0)
    assert [(part.is_member, len(part.seen)) for part in parts] == [(True, 400)] * 3 + [(False, 300)] * 4


def table(**columns):
    rows = np.arange(60)
    return Examples(pd.DataFrame({"id": rows.astype(str), "group": (rows // 3).astype(str), **columns}))


@pytest.mark.parametrize("split", ["grouped", "random"])
def test_folds_are_even_and_do_not_depend_on_the_order_of_rows(split):
    folds, order = assign_folds(table(), split, 5, 0), np.arange(60)[::-1]
    assert np.bincount(folds).tolist() == [12] * 5
    assert (np.ptp(folds.reshape(-1, 3), axis=1) == 0).all() == (split == "grouped")
    assert assign_folds(table()[order], split, 5, 0).tolist() == folds[order].tolist()


def test_a_column_gives_the_folds_or_the_groups():
    examples = table(Fold=np.arange(60) % 7 + 1, metal=list("abcdef") * 10)
    assert assign_folds(examples, "fold", 5, 0).tolist() == examples.labels["Fold"].tolist()
    by_metal = assign_folds(examples, "metal", 3, 0).reshape(10, 6)
    assert (by_metal == by_metal[0]).all()
    assert sorted(by_metal[0]) == [0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize(
    ("split", "message"),
    [("groupd", "Did you mean group"), ("same", "all rows have the same"), ("gaps", "id 1: gaps is empty")],
)
def test_a_column_that_cannot_split_is_refused(split, message):
    with pytest.raises(InputError, match=message):
        assign_folds(table(same="Pt", gaps=[1, None] * 30), split, 5, 0)
