import numpy as np
import pytest

import sabatier
from sabatier.io import shared_curves
from sabatier.io.dataset import read_dataset, write_dataset
from tests.learning.dos.sites import sites

EXAMPLES = sites(12)


@pytest.fixture
def folder(tmp_path):
    write_dataset(tmp_path, EXAMPLES.labels, {}, dos=(EXAMPLES.layout, EXAMPLES.dos))
    return tmp_path


@pytest.mark.parametrize(
    "key", [3, slice(2, 5), np.arange(24)[::-1], (1, [4, 6]), (slice(3), 2, slice(50, 60))]
)
def test_a_large_dos_holds_each_curve_once_and_reads_like_the_array(folder, monkeypatch, key):
    monkeypatch.setattr(shared_curves, "MOST_PLAIN_BYTES", 200_000)
    dos = read_dataset(folder).dos
    assert len(dos.table) == len(np.unique(EXAMPLES.dos.reshape(-1, dos.shape[2]), axis=0))
    assert np.array_equal(dos[key], EXAMPLES.dos[key])


def test_training_gives_the_same_model_from_shared_curves(folder, monkeypatch):
    plain = sabatier.train(folder, model="band-center", workers=1)
    monkeypatch.setattr(shared_curves, "MOST_PLAIN_BYTES", 200_000)
    monkeypatch.setattr("sabatier.learning.dos.reading._NUMBERS_AT_ONCE", 40_000)
    shared = sabatier.train(folder, model="band-center", workers=1)
    assert shared.record.data == plain.record.data
    assert shared.predict(folder)["prediction"].to_numpy() == pytest.approx(
        plain.predict(EXAMPLES)["prediction"]
    )
