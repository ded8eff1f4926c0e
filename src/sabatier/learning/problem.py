"""The labelled rows, the learner and its features: what all fits of one job share."""

import hashlib
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sabatier.core.errors import InputError, suggest
from sabatier.core.parallel import parallel_map, usable_workers
from sabatier.core.toml_file import validate
from sabatier.core.words import counted
from sabatier.learning.acquaintance import Acquaintance
from sabatier.learning.cautions import label_cautions
from sabatier.learning.examples import Examples, Floats, Rows, points_of
from sabatier.learning.groups import with_copies_together
from sabatier.learning.learner import Arrays, Learner
from sabatier.learning.models import learner_named
from sabatier.learning.relaxation import looks_relaxed
from sabatier.learning.splits import codes

FEWEST_LABELS = 10  # a 90 % interval needs nine errors
_ROWS_A_TASK = 2000  # to featurise


@dataclass(frozen=True, eq=False)
class Problem:
    name: str
    learner: Learner[Any, Any]
    examples: Examples
    features: Any = field(repr=False)

    @cached_property
    def values(self) -> Floats:
        return np.asarray(self.examples.values)

    @cached_property
    def point_counts(self) -> Rows:
        return self.examples.point_counts

    @cached_property
    def groups(self) -> Rows:
        return codes(self.examples.labels["group"])

    @cached_property
    def checksum(self) -> str:
        """Changes with any label, atom or DOS."""
        data = self.examples
        digest = hashlib.sha256(pd.util.hash_pandas_object(data.labels, index=False).to_numpy().tobytes())
        digest.update(self.values.tobytes())
        for atoms in data.structures or ():
            # Some models read their descriptors from per-atom arrays.
            arrays = (array for _, array in sorted(atoms.arrays.items()) if array.dtype != object)
            for array in (*arrays, atoms.cell.array, atoms.pbc):
                digest.update(array.tobytes())
        if data.dos is not None and data.layout is not None:
            for row in data.dos:
                digest.update(np.ascontiguousarray(row).data)
            digest.update(data.layout.energy.tobytes())
        return digest.hexdigest()

    @cached_property
    def marks(self) -> NDArray[np.uint32]:
        """Recognise a row in another data set, by its group and label, since ids are often renumbered."""
        sums = self.examples.row_sums(np.nan_to_num(self.values).sum(axis=1))
        texts = map("{} {:.4f}".format, self.examples.labels["group"], sums)
        return np.array([zlib.crc32(text.encode()) for text in texts], dtype=np.uint32)

    @cached_property
    def needs_relaxed(self) -> bool | None:
        """Whether a model of these rows needs relaxed structures, or None if that cannot be told."""
        data = self.examples
        if not self.learner.reads_geometry or data.structures is None:
            return False
        if data.provenance.relaxed is None and not data.per_site and looks_relaxed(data):
            return True
        return data.provenance.relaxed

    @cached_property
    def acquaintance(self) -> Acquaintance | None:
        """None where the data do not show the elements. To a per-site model, all rows have one adsorbate."""
        data = self.examples
        if (elements := self.learner.elements(data)) is None:
            return None
        return Acquaintance.of(elements, np.full(len(data), "") if data.per_site else data.kinds, self.groups)

    def points(self, rows: Rows) -> Rows:
        return points_of(rows, self.point_counts)

    def labelled(self, rows: Rows, target: int) -> Rows:
        """Return those of the rows that have some value of a target."""
        return rows[self.examples.row_sums(~np.isnan(self.values[:, target]))[rows] > 0]

    def with_settings(self, changes: Mapping[str, Any]) -> "Problem":
        """The features are kept, so this is for the settings that tuning draws."""
        return replace(self, learner=make_learner(self.name, self.learner.settings.model_dump() | changes))


def make_learner(name: str, settings: Mapping[str, Any]) -> Learner[Any, Any]:
    kind, where = learner_named(name), f"The settings of {name}"
    checked = validate(dict(settings), kind.settings_type, where)
    # Through JSON, as in a model's folder, so that a loaded model has the very same settings.
    return kind(validate(checked.model_dump(mode="json"), kind.settings_type, where))


def pose(
    examples: Examples,
    name: str,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    inherited: Mapping[str, Any] | None = None,
    workers: int | None = 1,
) -> Problem:
    """Settle the settings and featurise. Later ones win: the data's, inherited, the preset's, the user's."""
    kind = learner_named(name)
    if objection := kind.objection(examples.unlabelled()):
        raise InputError(f"{examples.source}: the model {name} {objection}. Choose another --model.")
    if preset is not None and preset not in kind.presets:
        cure = suggest(preset, kind.presets) if kind.presets else "It has none."
        raise InputError(f"The model {name} has no preset {preset!r}. {cure}")
    examples = with_copies_together(_usable(examples, kind))
    hidden = examples.unlabelled()
    kept = {key: value for key, value in (inherited or {}).items() if key not in kind.describes_data}
    chosen = {**kind.suited(hidden), **kept, **(kind.presets[preset] if preset else {}), **(settings or {})}
    learner = make_learner(name, chosen)
    features = _features(learner, hidden, workers)
    cautions = label_cautions(examples, getattr(learner.settings, "columns", ()))
    return Problem(name, learner, examples.noted(*cautions), features)


def _features(learner: Learner[Any, Any], examples: Examples, workers: int | None) -> Any:
    if not learner.slow_features:
        return learner.featurise(examples)
    rows = np.arange(len(examples))
    blocks = [examples[part] for part in np.split(rows, rows[_ROWS_A_TASK::_ROWS_A_TASK])]
    return Arrays.joined(list(parallel_map(learner.featurise, blocks, workers=usable_workers(workers))))


def _usable(examples: Examples, kind: type[Learner[Any, Any]]) -> Examples:
    """Leave out the rows that have no label, or no DOS for a model that needs one."""
    if examples.values is None:
        raise InputError(f"{examples.source}: no target is named. Give one with --target.")
    lacking = {"no label": examples.row_sums(examples.is_labelled) == 0}
    if examples.dos is not None and kind.objection(replace(examples.unlabelled(), dos=None, layout=None)):
        lacking["no DOS"] = ~examples.has_dos
    counts = {what: rows.sum() for what, rows in lacking.items()}
    notes = [
        counted(count, f"row has {what}, and is left out.", f"rows have {what}, and are left out.")
        for what, count in counts.items()
        if count
    ]
    if notes:
        examples = examples[np.flatnonzero(~np.any(list(lacking.values()), axis=0))].noted(*notes)
    for target, count in zip(examples.targets, pd.DataFrame(examples.values).count(), strict=True):
        if count < FEWEST_LABELS or len(examples) < 4:
            raise InputError(
                f"{examples.source} has {counted(count, 'value')} of {target} in "
                f"{counted(len(examples), 'usable row')}. "
                f"A model and its intervals need at least {FEWEST_LABELS}, in 4 rows."
            )
    return examples
