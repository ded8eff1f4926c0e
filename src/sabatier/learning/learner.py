"""The contract between the learning core and every model.

A learner holds only its settings. What it learns is a `State` of plain arrays, from which it always
predicts, so a model that was saved and loaded cannot differ from one that was not.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, Self, TypeVar

import numpy as np
from ase.data import chemical_symbols
from numpy.typing import NDArray

from sabatier.core.toml_file import Strict
from sabatier.learning.examples import Examples, Floats, Rows
from sabatier.structures.covered import ADSORBATE_TAG

if TYPE_CHECKING:
    from optuna import Trial

State = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Stored:
    """A base for arrays that lie together in a `State`, under one prefix."""

    @classmethod
    def of(cls, state: State, prefix: str) -> Self:
        return cls(*(state[prefix + part.name] for part in fields(cls)))

    def state(self, prefix: str) -> State:
        return {prefix + part.name: getattr(self, part.name) for part in fields(self)}


class Features(Protocol):
    """What a learner reads of some rows. A numpy array will do."""

    def __len__(self) -> int: ...

    def __getitem__(self, rows: Rows, /) -> Self: ...


@dataclass(frozen=True)
class Arrays:
    """Features that are several arrays, each with one entry a row."""

    named: Mapping[str, NDArray[Any]]

    def __len__(self) -> int:
        return len(next(iter(self.named.values())))

    def __getitem__(self, rows: Rows, /) -> "Arrays":
        return Arrays({name: array[rows] for name, array in self.named.items()})

    @classmethod
    def joined(cls, parts: Sequence["Arrays"]) -> Self:
        return cls({name: np.concatenate([part.named[name] for part in parts]) for name in parts[0].named})


@dataclass(frozen=True)
class Fitting:
    """One member's training rows, and how to go about them.

    Attributes:
        values: [point, target], with NaN where there is no label.
        point_counts: The number of points in each row.
        groups: A code for each row's group. A learner that stops early holds out whole groups.
        start: A fitted state of the same settings, to fine-tune.
        effort: The share of the usual epochs or trees to spend. Tuning starts low.
        checkpoint: A file in which a long fit may keep its place, and from which it goes on.
        advance: Is told the share of this fit that is done.
    """

    values: Floats
    point_counts: Rows
    groups: Rows
    seed: int = 0
    start: State | None = None
    effort: float = 1.0
    checkpoint: Path | None = None
    advance: "Advance" = lambda share: None


class Advance(Protocol):
    def __call__(self, share: float, /) -> object: ...


S = TypeVar("S", bound=Strict)
F = TypeVar("F", bound=Any)  # anything that behaves as `Features`


class Learner(ABC, Generic[S, F]):
    """One kind of model. A fit uses one thread, so that a seed settles it; the core runs several at once."""

    settings_type: ClassVar[type[Strict]]
    members: ClassVar[int] = 5  # in an ensemble, by default
    can_fine_tune: ClassVar[bool] = False
    quick: ClassVar[bool] = False  # whether fits cost so little that the intervals can have their own
    reads_geometry: bool = True  # whether relaxing a structure changes what the model is given
    slow_features: ClassVar[bool] = False  # whether workers make them, as `Arrays` of a fixed shape a row
    describes_data: ClassVar[tuple[str, ...]] = ()  # settings from `suited` that fine-tuning renews
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}  # named sets of settings

    def __init__(self, settings: S) -> None:
        self.settings = settings

    @classmethod
    @abstractmethod
    def objection(cls, examples: Examples) -> str | None:
        """Say what these examples lack, as in "needs structures", or return None if they will do."""

    @classmethod
    def suited(cls, examples: Examples) -> dict[str, Any]:
        """Return the settings that follow from the data's size and layout. Labels are hidden here."""
        return {}

    @classmethod
    def search_space(cls, trial: "Trial") -> dict[str, Any]:
        """Draw settings to try. None of them may change what `featurise` returns."""
        return {}

    @abstractmethod
    def featurise(self, examples: Examples) -> F:
        """Describe each row from that row and the settings alone, so that all folds can share the result."""

    @abstractmethod
    def fit(self, features: F, fitting: Fitting) -> State:
        """Learn from these rows, and from nothing else. Scaling and augmentation belong here."""

    @abstractmethod
    def predict(self, state: State, features: F) -> Floats:
        """Return [point, target], finite even for an element or adsorbate that training lacked."""

    def embed(self, state: State, features: F) -> Floats | None:
        """Return [point, dimension], in which points lie close if the model takes them to be alike."""
        return None

    def importances(self, state: State) -> dict[str, float]:
        """Return how much each named feature matters, where the model can tell."""
        return {}

    def doubts(self, examples: Examples) -> Mapping[int, str]:
        """Name the rows that this model cannot read in full, each with the reason. They are out of domain."""
        return {}

    def outliers(self, state: State, features: F) -> Mapping[int, str]:
        """Name the rows that lie outside what this fit has seen, where it can say in what way."""
        return {}

    def elements(self, examples: Examples) -> Sequence[set[str]] | None:
        """Return the elements of each row's catalyst, without its adsorbate, or None if they are unknown."""
        if examples.structures is None:
            return None
        numbers = (
            atoms.numbers if examples.per_site else atoms.numbers[atoms.get_tags() != ADSORBATE_TAG]
            for atoms in examples.structures
        )
        return [{chemical_symbols[number] for number in set(row.tolist())} for row in numbers]
