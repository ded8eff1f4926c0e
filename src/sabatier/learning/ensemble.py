"""From rows to a model: the fits of an ensemble, and what their held-out errors then tell."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from sabatier.core.errors import InputError
from sabatier.learning.domain import SAMPLE, Reach
from sabatier.learning.examples import Floats, Rows
from sabatier.learning.fits import Fit
from sabatier.learning.intervals import Intervals
from sabatier.learning.learner import State
from sabatier.learning.model import Model
from sabatier.learning.problem import Problem
from sabatier.learning.record import Record, Target, TrainingData
from sabatier.learning.relaxation import surfaces_move
from sabatier.learning.scope import usual_shapes
from sabatier.learning.scores import scores
from sabatier.learning.site_descriptors import cell_marks
from sabatier.learning.splits import FEW_GROUPS, Part, plan


@dataclass(frozen=True, eq=False)
class Ensemble:
    """A model that is planned. Give `model` the states that its `fits` lead to."""

    problem: Problem
    rows: Rows
    parts: list[Part]
    seed: int
    start: Model | None = None

    @classmethod
    def on(
        cls,
        problem: Problem,
        rows: Rows,
        members: int | None = None,
        seed: int = 0,
        start: Model | None = None,
        *,
        intervals: bool = True,
        spare: bool = False,
    ) -> "Ensemble":
        """Without `intervals`, every member sees all rows."""
        members = problem.learner.members if members is None else members
        parts = [Part(rows, rows[:0])] * members
        if intervals:
            quick = problem.learner.quick
            parts = plan(rows, problem.groups[rows], members, quick=quick, spare=spare, seed=seed)
        return cls(problem, rows, parts, seed, start)

    @property
    def fits(self) -> list[Fit]:
        # Seeds 0 and 1 must not share members, and some libraries take only 31 bits.
        seeds = np.random.SeedSequence(self.seed).generate_state(len(self.parts)) >> 1
        starts = self.start.states if self.start else (None,)
        return [
            Fit(self.problem.learner, part.seen, int(seeds[index]), starts[index % len(starts)])
            for index, part in enumerate(self.parts)
        ]

    def model(self, states: Iterable[State]) -> Model:
        fitted = list(zip(self.parts, states, strict=True))
        members = tuple(state for part, state in fitted if part.is_member)
        problem, examples = self.problem, self.problem.examples[self.rows]
        with threadpool_limits(1):
            targets, reach = self._targets(fitted), self._reach(members[0])
        structures = examples.structures or ()
        data = TrainingData(
            name=Path(examples.source).resolve().name,
            checksum=problem.checksum,
            rows=len(examples),
            groups=examples.labels["group"].nunique(),
            elements=problem.acquaintance.elements(self.rows) if problem.acquaintance else None,
            method=examples.provenance.method,
            relaxed=problem.needs_relaxed,
            surfaces_move=bool(problem.needs_relaxed and not examples.per_site and surfaces_move(structures)),
            shapes=usual_shapes(structures) if examples.per_site else (),
        )
        record = Record(
            version=version("sabatier"),
            model=problem.name,
            settings=problem.learner.settings.model_dump(mode="json"),
            members=len(members),
            seed=self.seed,
            per_site=examples.per_site,
            targets=targets,
            data=data,
            parent=f"{self.start.name} on {self.start.record.data.name}" if self.start else None,
            notes=(*examples.notes, *self._cautions(data)),
        )
        earlier = self.start.marks if self.start and self.start.marks is not None else problem.marks[:0]
        if examples.per_site:  # so that a model which reads its descriptors can tell what it has seen
            earlier = np.union1d(earlier, cell_marks(examples))
        return Model(record, problem.learner, members, reach, np.union1d(problem.marks[self.rows], earlier))

    def _cautions(self, data: TrainingData) -> Iterator[str]:
        if inherited := self._inherited[self.rows].sum():
            yield f"The model to start from has seen {inherited:,} of the rows, so the errors omit them."
        if (count := data.groups) == 1:
            yield "All rows are of one group, so the errors and intervals say nothing of other materials."
        elif count < FEW_GROUPS:
            yield f"With {count} groups, the intervals are rough: a new material may well fall outside them."
        if data.relaxed and not self.problem.examples.provenance.relaxed:
            yield "The bond lengths are those of relaxed structures. If they are not, give --unrelaxed."

    @cached_property
    def _inherited(self) -> NDArray[np.bool_]:
        """Mark the rows that the model to start from has seen. Its errors on them would be too small."""
        marks = self.problem.marks
        return self.start.has_seen(marks) if self.start else np.zeros(len(marks), bool)

    def _targets(self, fitted: list[tuple[Part, State]]) -> tuple[Target, ...]:
        problem = self.problem
        kinds, points = problem.examples.kinds, problem.points(self.rows)
        groups = np.repeat(problem.groups, problem.point_counts)
        if len(np.unique(problem.groups[self.rows])) == 1:
            groups = np.repeat(np.arange(len(problem.groups)), problem.point_counts)
        predicted, baseline = self._held_out(fitted, kinds)
        targets = []
        for column, name in enumerate(problem.examples.targets):
            columns = {"computed": problem.values, "prediction": predicted, "baseline": baseline}
            table = pd.DataFrame(
                {"kind": kinds, "group": groups} | {k: a[:, column] for k, a in columns.items()}
            )
            table = table.assign(known=self._known(column)).iloc[points].dropna(subset="computed")
            errors = scores(table)
            errors |= {"baseline_mae": scores(table, "baseline")["mae"]} if errors else {}
            target = Target(
                name=name,
                reference=problem.examples.provenance.reference_of(name),
                errors=errors,
                intervals=Intervals.calibrate(table),
                strangers=self._strangers(column),
            )
            targets.append(target)
        return tuple(targets)

    def _strangers(self, target: int) -> dict[str, tuple[str, ...]]:
        problem = self.problem
        if problem.acquaintance is None or problem.examples.per_site:
            return {}
        return problem.acquaintance.strangers(problem.labelled(self.rows, target))

    def _known(self, target: int) -> NDArray[np.bool_]:
        """Mark the points whose adsorbate and elements every fit that left them out had met."""
        problem, kinds = self.problem, self.problem.examples.kinds
        known = np.ones(len(kinds), bool)
        for part in (part for part in self.parts if len(part.held)):
            seen, held = problem.labelled(part.seen, target), problem.points(part.held)
            known[held] &= np.isin(kinds[held], np.unique(kinds[problem.points(seen)]))
            if problem.acquaintance:
                knows = problem.acquaintance.knows(seen, part.held)
                known[held] &= np.repeat(knows, problem.point_counts[part.held])
        return known

    def _held_out(self, fitted: list[tuple[Part, State]], kinds: np.ndarray) -> Floats:
        """Return the model's and the baseline's [point, target], from the fits that left each point out."""
        problem = self.problem
        sums, counts = np.zeros((2, *problem.values.shape)), np.zeros((len(kinds), 1))
        for part, state in fitted:
            if len(rows := part.held[~self._inherited[part.held]]):
                seen, held = problem.points(part.seen), problem.points(rows)
                sums[0, held] += checked(problem.learner.predict(state, problem.features[rows]), problem)
                sums[1, held] += kind_means(kinds[seen], problem.values[seen], kinds[held])
                counts[held] += 1
        return np.divide(sums, counts, out=np.full_like(sums, np.nan), where=counts > 0)

    def _reach(self, state: State) -> Reach | None:
        problem = self.problem
        rows = np.random.default_rng(self.seed).permutation(self.rows)
        labelled = problem.examples.is_labelled
        sizes = problem.examples.row_sums(labelled)
        rows = np.sort(rows[: np.searchsorted(np.cumsum(sizes[rows]), SAMPLE) + 1])
        if (embedded := problem.learner.embed(state, problem.features[rows])) is None:
            return None
        kept = labelled[problem.points(rows)]
        return Reach.of(embedded[kept], np.repeat(problem.groups[rows], problem.point_counts[rows])[kept])


def kind_means(kinds: np.ndarray, values: Floats, wanted: np.ndarray) -> Floats:
    """Return the baseline: the mean of the same adsorbate or element, or of all if it is a new one."""
    table = pd.DataFrame(values)
    return table.groupby(kinds).mean().reindex(wanted).fillna(table.mean()).to_numpy()


def checked(predicted: Floats, problem: Problem) -> Floats:
    if not np.isfinite(predicted).all():
        raise InputError(
            f"{problem.examples.source}: the fit of {problem.name} diverged. Look for a wrong label, "
            "or lower the rate with --set learning_rate=VALUE."
        )
    return predicted
