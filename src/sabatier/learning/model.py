"""A trained ensemble, with its intervals and its domain."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sabatier.core.display import Displayed
from sabatier.core.errors import InputError
from sabatier.core.files import StrPath, output_folder
from sabatier.core.parallel import Progress
from sabatier.learning.card import model_card
from sabatier.learning.domain import Reach
from sabatier.learning.examples import Examples, Floats
from sabatier.learning.learner import Learner, State
from sabatier.learning.predictions import Predictions
from sabatier.learning.problem import make_learner
from sabatier.learning.provenance import Reference
from sabatier.learning.reading import Data, read_examples, stream_examples
from sabatier.learning.record import Record
from sabatier.learning.scope import Elements, new_elements, new_pairs, unlike_geometries
from sabatier.learning.site_descriptors import with_predicted
from sabatier.learning.store import DOMAIN, RECORD, ROWS, check_out, find_model, read_folder, write_files

FAR = "unlike the training data"
DESCRIBER = "descriptors"  # the folder, within a model's, of the per-site model that it carries


@dataclass(frozen=True, eq=False, repr=False)
class Model(Displayed):
    """What `train` and `load_model` return.

    Attributes:
        states: One a member. A prediction is the mean of theirs.
        marks: A checksum of each row that it, or a model that it started from, was trained on.
        folder: Where it was loaded from or saved to.
        describer: The per-site model that predicts the descriptors which this one reads.
    """

    record: Record
    learner: Learner[Any, Any]
    states: tuple[State, ...]
    reach: Reach | None = None
    marks: NDArray[np.uint32] | None = None
    folder: Path | None = None
    describer: "Model | None" = None

    @classmethod
    def load(cls, model: "StrPath | Self") -> Self:
        if isinstance(model, cls):
            return model
        folder = find_model(model)  # type: ignore[arg-type]
        record, states, extras = read_folder(folder)
        reach = Reach(**extras[DOMAIN]) if DOMAIN in extras else None
        marks = extras.get(ROWS, {}).get("marks")
        try:
            learner = make_learner(record.model, record.settings)
        except InputError as error:
            if record.version == version("sabatier") or isinstance(error.__cause__, ImportError):
                raise
            raise InputError(
                f"{folder} was trained with sabatier {record.version}, and may need that release. {error}"
            ) from error
        describer = cls.load(folder / DESCRIBER) if (folder / DESCRIBER / RECORD).is_file() else None
        return cls(record, learner, states, reach, marks, folder, describer)

    def save(self, folder: StrPath) -> None:
        check_out(folder, is_model=True)
        with output_folder(folder) as staged:
            self.write_files(staged)

    def write_files(self, folder: Path) -> None:
        """Write the model into an empty folder that is part of other results."""
        extras = {} if self.reach is None else {DOMAIN: self.reach.arrays}
        extras |= {} if self.marks is None else {ROWS: {"marks": self.marks}}
        write_files(folder, self.record, self.states, extras)
        if self.describer:
            (folder / DESCRIBER).mkdir()
            self.describer.write_files(folder / DESCRIBER)

    @property
    def name(self) -> str:
        return self.record.model

    @property
    def targets(self) -> tuple[str, ...]:
        return tuple(target.name for target in self.record.targets)

    @property
    def per_site(self) -> bool:
        return self.record.per_site

    @property
    def reference(self) -> Reference:
        """That of the first target."""
        return self.record.targets[0].reference

    @property
    def errors(self) -> Mapping[str, Mapping[str, float]]:
        """Each target's `mae`, `rmse` and more, on groups that a member did not see."""
        return {target.name: target.errors for target in self.record.targets}

    @property
    def adsorbates(self) -> tuple[str, ...]:
        kinds = {kind for target in self.record.targets for kind in target.intervals.widths}
        return () if self.per_site else tuple(sorted(kinds - {""}))

    @property
    def method(self) -> Mapping[str, str]:
        return self.record.data.method

    @property
    def relaxed(self) -> bool | None:
        """Whether it needs relaxed geometries, or None if its data did not say."""
        return self.record.data.relaxed

    def predict(self, data: Data, *, progress: Progress | None = None) -> Predictions:
        """Return `id`, `prediction`, `low` and `high` (90 %), `in_domain` and, where it is not, the `reason`.

        A per-site model adds `site` and `element`, and one with several targets a row for each `target`.
        """
        tables = [table for _, table in self.predict_blocks(data, progress)]
        return Predictions(pd.concat(tables, ignore_index=True))

    def predict_blocks(
        self, data: Data, progress: Progress | None = None
    ) -> Iterator[tuple[Examples, pd.DataFrame]]:
        """Yield the rows of `data` a block at a time, each with its predictions."""
        for examples in stream_examples(data, self.per_site, progress=progress):
            yield examples, self.table(examples, self.features(examples))

    def predict_members(self, data: Data) -> Floats:
        """Return [member, point, target]."""
        return np.concatenate([self.members_on(features) for features in self._features_of(data)], axis=1)

    def embed(self, data: Data, member: int = 0) -> Floats | None:
        """Return [point, dimension] as one member sees them, if this kind of model has an embedding."""
        parts = [self.learner.embed(self.states[member], features) for features in self._features_of(data)]
        return None if parts[0] is None else np.concatenate(parts)  # type: ignore[arg-type]

    def read(self, data: Data) -> Examples:
        return read_examples(data, per_site=self.per_site)

    def features(self, examples: Examples) -> Any:
        hidden = replace(self._described(examples).unlabelled(), targets=self.targets).unlabelled()
        if objection := self.learner.objection(hidden):
            raise InputError(f"{examples.source}: the model {self.name} {objection}. Give other data.")
        return self.learner.featurise(hidden)

    def members_on(self, features: Any) -> Floats:
        return np.stack([self.learner.predict(state, features) for state in self.states])

    def distances(self, features: Any) -> Floats | None:
        """Return how far each point is from the training data. Above 1 it is out of domain."""
        embedded = None if self.reach is None else self.learner.embed(self.states[0], features)
        return None if self.reach is None or embedded is None else self.reach.distances(embedded)

    def table(self, examples: Examples, features: Any) -> pd.DataFrame:
        """Do what `predict` does, for rows that are read and featurised."""
        predicted, kinds = self.members_on(features).mean(axis=0), examples.kinds
        elements = self.learner.elements(examples)
        reasons = self._reasons(examples, elements, features)
        inside = reasons == ""
        widths = [
            target.intervals.half_widths(kinds, inside[:, column], new_pairs(target, kinds, elements))
            for column, target in enumerate(self.record.targets)
        ]
        width = np.column_stack(widths)
        return point_names(examples, self.targets).assign(
            prediction=predicted.ravel(),
            low=(predicted - width).ravel(),
            high=(predicted + width).ravel(),
            in_domain=inside.ravel(),
            reason=pd.array(reasons.ravel(), dtype="str"),
        )

    def has_seen(self, marks: NDArray[np.uint32]) -> NDArray[np.bool_]:
        return np.isin(marks, () if self.marks is None else self.marks)

    def halved(self) -> Self:
        """Round the weight matrices to half precision, which halves the folder. Predictions move a little."""

        def rounded(array: NDArray[Any]) -> NDArray[Any]:
            fits = array.dtype == np.float32 and array.ndim > 1 and (np.abs(array) < 6e4).all()
            return array.astype(np.float16).astype(np.float32) if fits else array

        return replace(self, states=tuple({k: rounded(a) for k, a in s.items()} for s in self.states))

    def described(self, description: str) -> Self:
        """Add words of your own to the model card, such as the data's credit and licence."""
        return replace(self, record=self.record.model_copy(update={"description": description}))

    def __repr__(self) -> str:
        return model_card(self.record)

    def _described(self, examples: Examples) -> Examples:
        return with_predicted(examples, self.describer) if self.describer else examples

    def _features_of(self, data: Data) -> Iterable[Any]:
        return map(self.features, stream_examples(data, self.per_site))

    def _reasons(self, examples: Examples, elements: Elements, features: Any) -> NDArray[np.object_]:
        """Return [point, target], empty in the domain. A plainer reason replaces a vaguer one."""
        data, kinds = self.record.data, examples.kinds
        of_rows = {
            **self.learner.outliers(self.states[0], features),
            **unlike_geometries(data, examples),
            **self.learner.doubts(self._described(examples)),
            **new_elements(data, elements),
        }
        plain = np.array([of_rows.get(row, "") for row in range(len(examples))], dtype=object)
        of_points = np.repeat(plain, examples.point_counts)
        if (distances := self.distances(features)) is not None:
            of_points[(of_points == "") & ~(distances <= 1)] = FAR
        reasons = np.repeat(of_points[:, None], len(self.targets), axis=1)
        for column, target in enumerate(self.record.targets):
            for kind in set(kinds.tolist()) - target.intervals.widths.keys():
                what = kind or "a row that names no adsorbate"
                reasons[kinds == kind, column] = f"the training data have no {target.name} for {what}"
        return reasons


def point_names(examples: Examples, targets: tuple[str, ...]) -> pd.DataFrame:
    """Name each point and, if there are several, each target within it."""
    counts = examples.point_counts
    names = examples.labels[["id"]].iloc[np.repeat(np.arange(len(counts)), counts)]
    if examples.per_site:
        sites = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        names = names.assign(site=sites, element=examples.kinds)
    if len(targets) > 1:
        names = names.merge(pd.DataFrame({"target": targets}), how="cross")
    return names.reset_index(drop=True)
