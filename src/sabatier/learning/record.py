"""All that a model knows of itself except its arrays: the content of model.json."""

from typing import Any

from pydantic import Field

from sabatier.core.toml_file import Strict
from sabatier.learning.intervals import Intervals
from sabatier.learning.provenance import Reference


class Target(Strict):
    """One thing that a model predicts.

    Attributes:
        errors: On groups that a fit did not see, with `baseline_mae` from the mean of the same kind.
        strangers: For an adsorbate, the known elements with which it had hardly any label.
    """

    name: str
    reference: Reference
    errors: dict[str, int | float]
    intervals: Intervals
    strangers: dict[str, tuple[str, ...]] = Field(default_factory=dict)


class TrainingData(Strict):
    """What a model was trained on.

    Attributes:
        elements: Those of the catalysts, or None where the data do not show them.
        relaxed: Whether the model needs relaxed geometries, or None if the data did not say.
        surfaces_move: Whether relaxation moved the surfaces, so that one which has not moved is unrelaxed.
        shapes: For a per-site model, whether it knows bulk crystals, slabs and so on. Empty for any.
    """

    name: str
    checksum: str
    rows: int
    groups: int
    elements: tuple[str, ...] | None
    method: dict[str, str]
    relaxed: bool | None
    surfaces_move: bool = False
    shapes: tuple[str, ...] = ()


class Record(Strict):
    """A model's description.

    Attributes:
        version: Of the sabatier that trained it.
        parent: The model that it was fine-tuned from.
        description: The maker's own words for the model card, such as credit and licence.
    """

    version: str
    model: str
    settings: dict[str, Any]
    members: int = Field(ge=1)
    seed: int
    per_site: bool
    targets: tuple[Target, ...] = Field(min_length=1)
    data: TrainingData
    parent: str | None = None
    description: str = ""
    notes: tuple[str, ...] = ()
