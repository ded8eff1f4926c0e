"""`campaign.json`: all that a campaign has decided. Every other file of its folder follows from it."""

import json
from pathlib import Path
from typing import Self

from pydantic import Field

from sabatier.core.disk import replace_file
from sabatier.core.errors import InputError
from sabatier.core.json_text import to_json
from sabatier.core.toml_file import Strict, validate
from sabatier.learning.provenance import Reference

FORMAT = 2  # format 1 kept fewer features of each site
RECORD = "campaign.json"
TOLERANCE = 0.05  # V


class Suggestion(Strict):
    """`chance` is that of changing the shortlist. A survey has none."""

    id: str
    batch: int
    chance: float | None
    reason: str


class Standing(Strict):
    """A ranking: each catalyst's rank and limiting potential, and a digest of the `results` behind it."""

    results: str = ""
    places: dict[str, tuple[int | None, float | None]] = Field(default={})


class Choices(Strict):
    """What may change from one call to the next. Each stays until it is given again."""

    count: int = Field(default=10, ge=0, le=1000)
    top: int | None = Field(default=None, ge=1, le=1000)
    tolerance: float = Field(default=TOLERANCE, ge=0, le=10)
    seed: int = Field(default=0, ge=0)


class Record(Strict):
    """
    Attributes:
        request: A digest of each argument that started the campaign, to know the same command again.
        filters: The options `where` and `terms`, where a later call has changed them.
        reference, method: Of the model's energies.
        basis: What was done to make free energies of those, as the fields of a `Basis`.
        notes: What there was to say of the model.
        before, latest: The last two rankings that rest on different results.
    """

    format: int = FORMAT
    request: dict[str, str]
    choices: Choices = Field(default_factory=Choices)
    filters: dict[str, list[str]] = Field(default={})
    reference: Reference | None = None
    method: dict[str, str] = Field(default={})
    basis: tuple[str, str, list[str]] | None = None
    notes: list[tuple[str, str, str]] = Field(default=[])
    suggestions: list[Suggestion] = Field(default=[])
    before: Standing = Field(default_factory=Standing)
    latest: Standing = Field(default_factory=Standing)

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / RECORD
        try:
            content = json.loads(path.read_bytes())
            stated = content["format"]
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            raise InputError(f"{path} is damaged ({error}). Restore it from a copy.") from error
        if stated not in (1, FORMAT):
            raise InputError(
                f"{path} has format {stated}, and this release reads up to {FORMAT}. Upgrade sabatier."
            )
        return validate(content, cls, f"{path} is damaged")

    def write(self, folder: Path) -> None:
        replace_file(folder / RECORD, to_json(self.model_dump(mode="json")).encode())

    def advanced(self, standing: Standing, new: list[Suggestion]) -> Self:
        before = self.before if standing.results == self.latest.results else self.latest
        suggestions = [*self.suggestions, *new]
        return self.model_copy(
            update={"format": FORMAT, "before": before, "latest": standing, "suggestions": suggestions}
        )
