"""For one host with many substitutions: what each element does at each place around the active site."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from pydantic import Field

from sabatier.core.errors import InputError
from sabatier.learning.dopants.places import choose_places, count_atoms, likely_weights, surroundings, traits
from sabatier.learning.dopants.process import Counted, Process
from sabatier.learning.examples import Examples, Floats
from sabatier.learning.learner import Arrays, Fitting, Learner, State
from sabatier.learning.networks.learner import reproducible
from sabatier.learning.site_columns import (
    JoinedColumns,
    positions_among,
    standardised,
    standardiser,
    stored_names,
)
from sabatier.learning.site_descriptors import MOST_DOPED_ROWS, active_sites

_ROWS_AT_ONCE = 512
_SHAPE = 10  # in the embedding, for an atom more or less at a near place; another element counts about 3


class Settings(JoinedColumns):
    """Attributes:
    reach: Of the atoms that count, in Å from the site.
    steps: Of the search for the kernel.
    lean: Whether to tell the side to which an adsorbate leans from the others.
    """

    reach: float = Field(9.0, ge=2, le=12)
    steps: int = Field(30, ge=1, le=1000)
    lean: bool = True


class DopantKernel(Learner[Settings, Arrays]):
    settings_type = Settings
    members = 4

    @classmethod
    def objection(cls, examples: Examples) -> str | None:
        return Settings.objection(examples)

    @classmethod
    def suited(cls, examples: Examples) -> dict[str, Any]:
        if len(examples) > MOST_DOPED_ROWS:
            raise InputError(
                f"{examples.source} has {len(examples):,} rows, and dopant-kernel takes up to "
                f"{MOST_DOPED_ROWS:,}. Give --model graph."
            )
        return Settings.suited(examples)

    def featurise(self, examples: Examples) -> Arrays:
        columns = self.settings.read_columns(examples)
        found: dict[str, Any] = surroundings(s.cluster(self.settings.reach) for s in active_sites(examples))
        found["bearings"][..., 2] *= self.settings.lean
        return Arrays(found | {"columns": columns, "kinds": examples.kinds})

    def fit(self, features: Arrays, fitting: Fitting) -> State:
        state: State = {
            "kinds": stored_names(np.unique(features.named["kinds"])),
            "places": choose_places(features),
            "scaling": standardiser(features.named["columns"]),
        }
        steps = math.ceil(self.settings.steps * fitting.effort)
        for target, values in enumerate(fitting.values.T):
            rows = np.flatnonzero(~np.isnan(values))
            counted = _counted(state, features[rows])
            with reproducible(fitting.seed):
                process = Process.fit(counted, state["places"], fitting.groups[rows], values[rows], steps)
            state |= process.state(f"{target}.")
            fitting.advance((target + 1) / fitting.values.shape[1])
        return state

    def predict(self, state: State, features: Arrays) -> Floats:
        targets = range(sum(name.endswith(".shifts") for name in state))
        processes = [Process.of(state, f"{target}.") for target in targets]
        with reproducible(0):
            return np.vstack(
                [np.column_stack([p.predict(c) for p in processes]) for c in _blocks(state, features)]
            )

    def embed(self, state: State, features: Arrays) -> Floats:
        """The number of atoms at each place shows another facet, site or lean."""
        likely, parts = likely_weights(state["places"]), []
        for _, sites, counts, elements in _blocks(state, features):
            parts.append(np.hstack([sites, likely @ counts @ elements, _SHAPE * likely * counts.sum(axis=2)]))
        return np.vstack(parts)

    def doubts(self, examples: Examples) -> Mapping[int, str]:
        return self.settings.gaps(examples)


def _counted(state: State, features: Arrays) -> Counted:
    named, elements = features.named, np.unique(features.named["numbers"])
    return Counted(
        positions_among(state["kinds"], named["kinds"]),
        np.hstack([named["site"], standardised(named["columns"], *state["scaling"])]),
        count_atoms(features, state["places"], elements),
        traits()[elements],
    )


def _blocks(state: State, features: Arrays) -> Iterator[Counted]:
    rows = np.arange(len(features))
    return (_counted(state, features[part]) for part in np.split(rows, rows[_ROWS_AT_ONCE::_ROWS_AT_ONCE]))
