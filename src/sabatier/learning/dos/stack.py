"""A fitted `dos-kernel`: one Gaussian process, and one more for each time that it was fine-tuned.

A later process reads the predictions of those before it as features. For an adsorbate that they know, it
learns only their error, so a few new rows correct a model without making it forget.
"""

from dataclasses import dataclass
from itertools import count, takewhile
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from sabatier.learning.dos.evidence import Evidence, Points
from sabatier.learning.dos.process import Process, Search, fit_process
from sabatier.learning.dos.relevance import weight_prior
from sabatier.learning.examples import Floats
from sabatier.learning.learner import Fitting, State

Codes = NDArray[np.int64]
MOST_TARGETS = 2**20  # a task's code is its adsorbate's times this, plus its target's position


@dataclass(frozen=True)
class Layer:
    process: Process
    tasks: Codes


@dataclass(frozen=True)
class Stack:
    layers: tuple[Layer, ...]
    targets: int

    @classmethod
    def of(cls, state: State, precision: DTypeLike = float) -> Self:
        prefixes = takewhile(lambda prefix: f"{prefix}tasks" in state, (f"{depth}." for depth in count()))
        layers = tuple(
            Layer(Process.of(state, prefix).rounded(precision), state[f"{prefix}tasks"])
            for prefix in prefixes
        )
        return cls(layers, int(state["targets"][0]) if layers else 0)

    def state(self) -> State:
        state: State = {"targets": np.array([self.targets])}
        for depth, layer in enumerate(self.layers):
            state |= {f"{depth}.tasks": layer.tasks, **layer.process.state(f"{depth}.")}
        return state

    def predict(self, x: Floats, kinds: Codes) -> Floats:
        """Return [row, target]. An unknown adsorbate gets the mean over the known ones."""
        table, tasks = self._table(x)
        predicted = np.zeros((len(x), self.targets))
        for target in range(self.targets):
            columns = _places(kinds * MOST_TARGETS + target, tasks)
            if (own := tasks % MOST_TARGETS == target).any():
                known = table[np.arange(len(x)), columns]
                predicted[:, target] = np.where(columns < 0, table[:, own].mean(axis=1), known)
        return predicted

    def embed(self, x: Floats) -> Floats:
        earlier = Stack(self.layers[:-1], self.targets)._table(x)[0]
        return self.layers[-1].process.embed(np.hstack([x, earlier]))

    def extended(
        self, x: Floats, kinds: Codes, fitting: Fitting, columns: pd.DataFrame, search: Search
    ) -> "Stack":
        """Add a process that fits these rows. `columns` gives each feature's band, kind and energy."""
        earlier, known = self._table(x)
        rows, targets = np.nonzero(~np.isnan(fitting.values))
        codes = kinds[rows] * MOST_TARGETS + targets
        # A task that is not found has the index -1, which is this column of zeros.
        expected = np.pad(earlier, ((0, 0), (0, 1)))[rows, _places(codes, known)]
        tasks, of_points = np.unique(codes, return_inverse=True)
        described, of_rows = _distinct(np.hstack([x, earlier])[rows])
        inherited = [{"band": "inherited", "kind": "prediction", "energy": np.nan}] * len(known)
        centre, design = weight_prior(
            described, pd.DataFrame([*columns.to_dict("records"), *inherited]), search.freedom
        )
        points = Points(
            described, of_rows, of_points, fitting.values[rows, targets] - expected, np.ones(len(rows))
        )
        random = np.random.default_rng(fitting.seed)
        process = fit_process(
            points, fitting.groups[rows], Evidence(centre, design, len(tasks)), search, random
        )
        return Stack((*self.layers, Layer(process, tasks)), fitting.values.shape[1])

    def _table(self, x: Floats) -> tuple[Floats, Codes]:
        """Return [row, task] for every task that any layer knows, and their codes."""
        table, tasks = np.zeros((len(x), 0), dtype=x.dtype), np.zeros(0, dtype=np.int64)
        for layer in self.layers:
            added = layer.process.predict(np.hstack([x, table]) if len(tasks) else x)
            new = np.setdiff1d(layer.tasks, tasks)
            table, tasks = np.pad(table, ((0, 0), (0, len(new)))), np.concatenate([tasks, new])
            table[:, _places(layer.tasks, tasks)] += added
        return table, tasks


def _places(codes: Codes, known: Codes) -> NDArray[np.intp]:
    """Return where each code is among the known ones, or -1."""
    return pd.Index(known).get_indexer(pd.Index(codes))


def _distinct(x: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """Return the rows that differ by more than round-off, and which of them each row is."""
    codes = pd.factorize(np.array([row.tobytes() for row in x.round(6) + 0.0], dtype=object))[0]
    return x[np.unique(codes, return_index=True)[1]], codes
