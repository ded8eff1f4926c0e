"""Gradient-boosted trees on a site's local environment, on band moments, or on columns of a table."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from sabatier.core.toml_file import Strict
from sabatier.learning.examples import Examples, Floats
from sabatier.learning.learner import Arrays, Fitting, Learner, State
from sabatier.learning.local.descriptors import Descriptors, numeric_columns
from sabatier.learning.local.environments import listed_elements, lists_shells
from sabatier.learning.models.mean import Mean

if TYPE_CHECKING:
    from lightgbm import Booster
    from optuna import Trial

EMBEDDED = 32  # the most important features, by which the distance from the training rows is measured
FINE_TUNING_TREES = 0.25  # of the usual number
_BOND = "shell1_min_distance"
_BOND_MARGIN = 150  # in the steps of a coarse feature, about 15 % past the bonds in training


class TreesSettings(Descriptors):
    trees: int = Field(600, ge=1)
    leaves: int = Field(24, ge=2, le=4096)
    rows_in_leaf: int = Field(3, ge=1)
    learning_rate: float = Field(0.06, gt=0)
    feature_share: float = Field(0.2, gt=0, le=1)  # that each tree sees, of 60 features or more
    huber: float = Field(0.3, gt=0)  # standard deviations; larger errors count linearly
    random_splits: bool = True  # which gives smoother predictions between the training rows


class Trees(Learner[TreesSettings, Arrays]):
    """LightGBM, one booster a target. The adsorbate's name is a feature too."""

    settings_type = TreesSettings
    members = 1
    quick = True
    slow_features = True
    can_fine_tune = True

    @classmethod
    def objection(cls, examples: Examples) -> str | None:
        if examples.per_site:
            return "gives one number a row, not one an atom"
        has_input = examples.structures is not None or examples.dos is not None or lists_shells(examples)
        if not has_input and not set(numeric_columns(examples)) - set(examples.targets):
            return "needs structures, shells, a DOS or numeric columns"
        return None

    @classmethod
    def suited(cls, examples: Examples) -> dict[str, Any]:
        large = {"trees": 1000, "leaves": 63, "learning_rate": 0.1} if len(examples) > 5000 else {}
        return Descriptors.suited(examples) | large

    @classmethod
    def search_space(cls, trial: "Trial") -> dict[str, Any]:
        return {
            "leaves": trial.suggest_int("leaves", 4, 255, log=True),
            "rows_in_leaf": trial.suggest_int("rows_in_leaf", 1, 30, log=True),
            "learning_rate": trial.suggest_float("learning_rate", 0.02, 0.2, log=True),
            "feature_share": trial.suggest_float("feature_share", 0.05, 0.6, log=True),
            "huber": trial.suggest_float("huber", 0.1, 2, log=True),
            "random_splits": trial.suggest_categorical("random_splits", [True, False]),
        }

    def featurise(self, examples: Examples) -> Arrays:
        return Arrays({"values": self.settings.read(examples), "kinds": Mean(Strict()).featurise(examples)})

    def fit(self, features: Arrays, fitting: Fitting) -> State:
        start, targets = fitting.start, fitting.values.shape[1]
        if start is None:
            spread = np.nanstd(fitting.values, axis=0)
            state = {"kinds": np.unique(features.named["kinds"]), "scale": np.where(spread > 0, spread, 1.0)}
            state["center"] = np.nanmedian(fitting.values, axis=0)
        else:
            state = {name: start[name] for name in ("kinds", "scale")}
            state["center"] = start["center"] + np.nanmedian(
                fitting.values - self.predict(start, features), 0
            )
        table, standard = _table(state, features), (fitting.values - state["center"]) / state["scale"]
        gains = np.zeros(table.shape[1])
        for target in range(targets):
            booster = self._boost(table, standard[:, target], target, fitting)
            state[f"trees{target}"] = np.frombuffer(booster.model_to_string().encode(), np.uint8).copy()
            gains += booster.feature_importance("gain")
        state["importances"] = gains / (gains.sum() or 1)
        if self.settings.reads == "structures":
            bonds = table[:, self.settings.names.index(_BOND)]
            state["bonds"] = np.array([bonds.min() - _BOND_MARGIN, bonds.max() + _BOND_MARGIN])
        return state | _embedding(table, state["importances"])

    def predict(self, state: State, features: Arrays) -> Floats:
        table, targets = _table(state, features), range(len(state["center"]))
        standard = [_booster(state, target).predict(table, num_threads=1) for target in targets]
        return np.asarray(np.array(standard).T * state["scale"] + state["center"])

    def embed(self, state: State, features: Arrays) -> Floats:
        """The last coordinate marks an adsorbate that hovers, which the leading features may well miss."""
        table = _table(state, features)
        embedded = (table[:, state["embedded"]] - state["embedded_center"]) * state["embedded_scale"]
        if "bonds" in state:
            bonds = table[:, self.settings.names.index(_BOND)]
            embedded = np.column_stack([embedded, bonds - bonds.clip(*state["bonds"])])
        return np.nan_to_num(embedded).astype(float)

    def importances(self, state: State) -> dict[str, float]:
        """Return each feature's share of the fall in the loss, largest first."""
        names, shares = self.settings.names, state["importances"].astype(float)
        named = [*zip(names, shares.tolist(), strict=False), ("adsorbate", float(shares[len(names) :].sum()))]
        return {name: share for name, share in sorted(named, key=lambda pair: -pair[1]) if share}

    def doubts(self, examples: Examples) -> Mapping[int, str]:
        return self.settings.gaps(examples)

    def elements(self, examples: Examples) -> Sequence[set[str]] | None:
        return listed_elements(examples) if self.settings.reads == "shells" else super().elements(examples)

    def _boost(self, table: NDArray[np.float32], values: Floats, target: int, fitting: Fitting) -> "Booster":
        import lightgbm  # slow to import

        settings, labelled = self.settings, ~np.isnan(values)
        rounds = math.ceil(settings.trees * fitting.effort * (FINE_TUNING_TREES if fitting.start else 1))
        options = {
            "objective": "huber",
            "alpha": settings.huber,
            "boost_from_average": False,
            "num_leaves": settings.leaves,
            "min_data_in_leaf": settings.rows_in_leaf,
            "min_data_in_bin": 1,
            "max_bin": 63 if settings.reads_environment else 255,
            "learning_rate": settings.learning_rate,
            "feature_fraction": min(1.0, max(settings.feature_share, 12 / table.shape[1])),
            "extra_trees": settings.random_splits,
            "seed": fitting.seed % 2**31,
            "deterministic": True,
            "force_col_wise": True,
            "num_threads": 1,
            "verbosity": -1,
        }

        def report(step: lightgbm.callback.CallbackEnv) -> None:
            done = (step.iteration - step.begin_iteration + 1) / rounds
            fitting.advance((target + done) / fitting.values.shape[1])

        rows = lightgbm.Dataset(table[labelled], values[labelled])
        earlier = _booster(fitting.start, target) if fitting.start else None
        # Keeping the training booster saves writing it as text and reading it back.
        return lightgbm.train(
            options, rows, rounds, init_model=earlier, callbacks=[report], keep_training_booster=True
        )


def _table(state: State, features: Arrays) -> NDArray[np.float32]:
    """Add a column for each adsorbate that training had."""
    kinds = features.named["kinds"][:, None] == state["kinds"]
    return np.hstack([features.named["values"], kinds], dtype=np.float32)


def _embedding(table: NDArray[np.float32], importances: Floats) -> State:
    chosen = np.argsort(-importances, kind="stable")[:EMBEDDED]
    values = np.ma.masked_invalid(table[:, chosen].astype(float))
    scale = np.sqrt(importances[chosen]) / values.std(axis=0)
    return {
        "embedded": chosen,
        "embedded_center": values.mean(0).filled(0),
        "embedded_scale": scale.filled(0),
    }


def _booster(state: State, target: int) -> "Booster":
    return _parsed(state[f"trees{target}"].tobytes())


@lru_cache(maxsize=8)  # A long file is predicted block by block.
def _parsed(text: bytes) -> "Booster":
    import lightgbm  # slow to import

    return lightgbm.Booster(model_str=text.decode())
