"""Short answers to what matters: to one prediction, and to a model as a whole."""

import numpy as np
import pandas as pd

from sabatier.learning.examples import Examples
from sabatier.learning.explanations.neighbours import atom_effects
from sabatier.learning.explanations.probe import Probe
from sabatier.learning.explanations.response import ALL, spread_of
from sabatier.learning.model import Model


def contributions(model: Model, examples: Examples) -> list[pd.Series]:
    """Return, for each row, Δ without each orbital's DOS or else without each near atom, largest first.

    The values do not add up to the prediction. A model that reads neither gives empty series.
    """
    found = [_without_each(Probe(model, examples[np.array([row])])) for row in range(len(examples))]
    return [changes[changes != 0].sort_values(key=np.abs, ascending=False) for changes in found]


def _without_each(probe: Probe) -> pd.Series:
    if probe.reads_dos:
        coarser = {ALL, *(part.shell for part in probe.parts)}
        whole = np.array([0]), np.array([len(probe.grid)])
        parts = [p for p in probe.parts if p.name not in coarser and probe.curves[p.channels].any()]
        return pd.Series(probe.occluded(parts, *whole).mean(axis=(1, 2)), [part.name for part in parts])
    if probe.example.structures is None:
        return pd.Series(dtype=float)
    effects = atom_effects(probe, brief=True)
    return effects["change"].set_axis(effects["element"] + effects["atom"].astype(str))


def importances(model: Model) -> pd.DataFrame:
    """Return each `feature` with its share of the model's `importance`, and that share's `spread`."""
    members = pd.DataFrame([model.learner.importances(state) for state in model.states]).fillna(0).abs()
    shares = members.div(members.sum(axis=1), axis=0).fillna(0).to_numpy(float)
    columns = {"feature": members.columns, "importance": shares.mean(axis=0), "spread": spread_of(shares)}
    table = pd.DataFrame(columns).sort_values("importance", ascending=False, kind="stable")
    return table[table["importance"] > 0].reset_index(drop=True)
