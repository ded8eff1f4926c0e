import numpy as np
import pytest

from sabatier.core.words import counted


@pytest.mark.parametrize(
    ("count", "text"), [(0, "0 rows"), (1, "1 row"), (np.int64(1), "1 row"), (1200, "1,200 rows")]
)
def test_a_noun_agrees_with_its_count(count, text):
    assert counted(count, "row") == text


def test_a_verb_or_an_irregular_plural_is_given_in_both_forms():
    assert [counted(n, "energy is", "energies are") for n in (1, 2)] == ["1 energy is", "2 energies are"]
