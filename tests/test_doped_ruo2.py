"""The example that predicts doped RuO2 holds its dopants out in full."""

from types import SimpleNamespace

import pandas as pd

import sabatier
from examples import doped_ruo2


def test_each_slab_is_predicted_once_by_a_model_that_never_saw_its_dopant(shared, monkeypatch):
    slabs, energies = doped_ruo2.read_slabs(shared / "tables/ruo2-doped")
    slabs, train = slabs[::20], sabatier.train
    dopants = {slab.info["id"]: doped_ruo2.nearest_dopant(slab) for slab in slabs}

    def watched(seen, target, **options):
        model = train(seen, target, settings={"steps": 1}, workers=1, **options)

        def predict(new):
            hidden = {dopants[atoms.info["group"]] for atoms in new} - {"Ru"}
            assert hidden.isdisjoint(model.record.data.elements)
            return model.predict(new)

        return SimpleNamespace(predict=predict)

    monkeypatch.setattr(sabatier, "train", watched)
    predicted = doped_ruo2.predict_unseen(slabs, energies, folds=3)
    ranking = doped_ruo2.screen(predicted).ranking
    assert sorted(ranking["catalyst"]) == sorted(dopants)
    assert set(ranking["predicted"]) == {"*O *OH *OOH"}


def test_the_best_ten_are_counted_among_sound_rows(capsys):
    computed = pd.DataFrame({"catalyst": range(100), "rank": range(100), "overpotential": 0.5})
    computed.loc[:4, "rank"] = None
    doped_ruo2.compare(computed, computed)
    assert "5 are among the predicted best 10; by chance, 1.0" in capsys.readouterr().out
