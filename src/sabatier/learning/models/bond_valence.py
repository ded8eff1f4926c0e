"""The bond-valence baseline: an atom's value is the sum of ±exp((R0 − R) / 0.37 Å) over its neighbours.

R0 and the sign belong to an ordered pair of elements. The sum is linear in ±exp(R0 / 0.37 Å), so
least squares finds them all at once, for targets of either sign. Unlike the paper's, it adds a
constant for each element, without which it often loses to the element's mean.
"""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from ase.data import chemical_symbols, covalent_radii
from scipy import sparse
from scipy.sparse.linalg import spsolve

from sabatier.chemistry.elements import LAST_ELEMENT
from sabatier.core.toml_file import Strict
from sabatier.learning.examples import Examples, Floats, Rows
from sabatier.learning.learner import Fitting, Learner, State
from sabatier.learning.models.element_mean import ElementMean, smoothed_means
from sabatier.learning.site_graphs import site_graphs
from sabatier.structures.graphs import Graphs

SOFTNESS = 0.37  # Å
CUTOFF, NEAREST = 7.0, 12  # Å, and neighbours with those that tie
_ELEMENTS = LAST_ELEMENT + 1
_PAIRS = _ELEMENTS**2
_PENALTIES, _FOLDS = (1e-6, 1e-3, 0.03, 1.0, 30.0), 5


class BondValenceSettings(Strict):
    offset: bool = True  # whether each element has a constant besides its bonds


class BondValence(Learner[BondValenceSettings, Graphs]):
    """A pair's strength is drawn towards that of its centre's other pairs, which an unseen pair gets.

    An unseen element gets about the mean of those that are like it.
    """

    settings_type = BondValenceSettings
    members = 1
    quick = True
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {"published": {"offset": False}}

    @classmethod
    def objection(cls, examples: Examples) -> str | None:
        return ElementMean.objection(examples)

    def featurise(self, examples: Examples) -> Graphs:
        return site_graphs(examples, CUTOFF, NEAREST)

    def fit(self, features: Graphs, fitting: Fitting) -> State:
        pairs, terms = _bonds(features)
        seen, columns = np.unique(pairs, return_inverse=True)
        size, numbers = len(features.numbers), features.numbers
        sums = sparse.csr_array((terms, (features.first, columns)), shape=(size, len(seen)))
        own = sparse.csr_array((np.ones(size), (np.arange(size), numbers)), shape=(size, _ELEMENTS))
        design = sparse.csr_array(
            sparse.hstack([sums, own * sums.sum(axis=1)[:, None], own * self.settings.offset])
        )
        folds = np.random.default_rng(fitting.seed).permutation(fitting.groups.max() + 1) % _FOLDS
        folds = np.repeat(folds[fitting.groups], fitting.point_counts)
        found = []
        for values in fitting.values.T:
            known = np.flatnonzero(~np.isnan(values))
            solution = _ridge(design[known], values[known], folds[known], len(seen))
            strengths, shared, offsets = np.split(solution, [len(seen), len(seen) + _ELEMENTS])
            middle, spread = values[known].mean(), values[known].std() or 1.0
            alike = middle + spread * smoothed_means(numbers, features.owners, (values - middle) / spread)
            offsets = np.where(np.isin(range(_ELEMENTS), numbers[known]), offsets, alike)
            counted = ~np.isnan(values[features.first])
            bonds, total, square = (np.bincount(columns, counted * terms**power) for power in range(3))
            found.append(
                {
                    "strengths": strengths + shared[seen // _ELEMENTS],
                    "shared": shared,
                    "offsets": offsets,
                    "bonds": bonds.astype(np.int64),
                    # Weighted by itself, so that the bonds count and not the many distant neighbours.
                    "usual_term": square / np.where(total > 0, total, 1),
                }
            )
        return {"pairs": seen, **{name: np.stack([one[name] for one in found], axis=1) for name in found[0]}}

    def predict(self, state: State, features: Graphs) -> Floats:
        strengths = np.repeat(state["shared"], _ELEMENTS, axis=0).astype(float)
        strengths[state["pairs"]] = state["strengths"]
        pairs, terms = _bonds(features)
        sums = sparse.csr_array((terms, (features.first, pairs)), shape=(len(features.numbers), _PAIRS))
        return np.asarray(sums @ strengths + state["offsets"][features.numbers])


def bond_table(states: Sequence[State], targets: Sequence[str]) -> pd.DataFrame:
    """Return a row for each target and pair of elements that training held, averaged over the members.

    `r0` and `length`, the pair's usual distance, are in Å. `effect` is what one bond of that length adds.
    """
    members = (
        pd.DataFrame({name: state[name][:, column] for name in ("strengths", "usual_term", "bonds")}).assign(
            target=target, pair=state["pairs"]
        )
        for state in states
        for column, target in enumerate(targets)
    )
    rows = pd.concat(members).query("bonds > 0 and strengths != 0")
    rows = rows.groupby(["target", "pair"], sort=False, as_index=False).mean()
    centres, neighbours = np.divmod(rows["pair"].to_numpy(), _ELEMENTS)
    contact = covalent_radii[centres] + covalent_radii[neighbours]
    return pd.DataFrame(
        {
            "target": rows["target"],
            "element": np.array(chemical_symbols)[centres],
            "neighbour": np.array(chemical_symbols)[neighbours],
            "r0": contact + SOFTNESS * np.log(rows["strengths"].abs()),
            "sign": np.sign(rows["strengths"]).astype(int),
            "length": contact - SOFTNESS * np.log(rows["usual_term"]),
            "effect": rows["strengths"] * rows["usual_term"],
            "bonds": rows["bonds"].round().astype(int),
        }
    )


def _bonds(graphs: Graphs) -> tuple[Rows, Floats]:
    """Return each edge's pair, and its term if R0 were the sum of the covalent radii."""
    centres, neighbours = graphs.numbers[graphs.first], graphs.numbers[graphs.second]
    contact = covalent_radii[centres] + covalent_radii[neighbours]
    return centres * _ELEMENTS + neighbours, np.exp((contact - graphs.lengths) / SOFTNESS)


def _ridge(design: sparse.csr_array, values: Floats, folds: Rows, penalised: int) -> Floats:
    """Solve with the penalty, on the first `penalised` columns, that best predicts groups held out."""

    def solutions(rows: Rows, penalties: Sequence[float]) -> Floats:
        part = design[rows]
        gram, moments, is_pair = part.T @ part, part.T @ values[rows], np.arange(part.shape[1]) < penalised
        ridges = (sparse.diags_array(np.where(is_pair, penalty, _PENALTIES[0])) for penalty in penalties)
        return np.column_stack([spsolve((gram + ridge).tocsc(), moments) for ridge in ridges])

    errors = np.zeros(len(_PENALTIES))
    for fold in np.unique(folds):
        held, others = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        errors += np.abs(design[held] @ solutions(others, _PENALTIES) - values[held, None]).sum(axis=0)
    return solutions(np.arange(len(values)), [_PENALTIES[errors.argmin()]])[:, 0]
