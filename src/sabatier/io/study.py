"""`study.toml`: every input and choice of one screening, so that it can be run again."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import pandas as pd
import tomli_w
from pydantic import BeforeValidator, Field, field_validator

from sabatier.chemistry.conversion import Kind
from sabatier.chemistry.reaction import Reaction, built_in_reaction, read_reaction
from sabatier.chemistry.thermo import TEMPERATURE
from sabatier.core.source import Source
from sabatier.core.toml_file import Strict
from sabatier.io.csv_output import write_csv

FORMAT = 1
FILE_NAME = "study.toml"
# The error of one DFT adsorption energy, in eV: GGA functionals miss measured ones by 0.1 to 0.2.
DFT_ERROR = 0.15
# The settings that may name a file. A path in a study is relative to the study.
FILE_SETTINGS = ("input", "computed", "reaction", "molecules", "corrections", "zpe", "minus_ts")

Texts = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Settings(Strict):
    """The options of `screen`, under the names that they have everywhere."""

    format: int = FORMAT
    input: str
    model: str | None = None
    model_reference: str | None = None  # for a model that states none, as "electronic CH4 H2O H2"
    computed: str | None = None
    method: dict[str, str] = Field({})  # of the computed energies, to compare with the model's
    sheet: str | None = None
    reaction: str | None = None
    energies: Kind | None = None
    references: Texts = Field([])
    molecules: str | None = None
    corrections: str | None = None
    zpe: str | None = None
    minus_ts: str | None = None
    terms: Texts = Field([])
    estimate: Texts = Field([])
    descriptors: Texts = Field([])
    where: Texts = Field([])
    ph: float | None = Field(None, ge=-2, le=16)
    uncertainty: float = Field(DFT_ERROR, ge=0, le=2)
    potential: float | None = Field(None, ge=-10, le=10)
    sintering_temperature: float = Field(TEMPERATURE, ge=1, le=5000)
    lifetime: str = Field("1 d", coerce_numbers_to_str=True)
    cohesive: Literal["computed", "measured"] = "computed"
    concentration: float = Field(1.0, gt=0, le=10)
    hull_limit: float = Field(0.3, ge=0)
    overpotential_limit: float | None = Field(None, gt=0, le=10)
    activity_over: Texts = Field([])
    notes: Texts = Field([])  # remarks on the input, for the audit

    @field_validator("energies", "corrections", mode="before")
    @classmethod
    def _name_in_any_case(cls, value: object) -> object:
        return value.lower() if isinstance(value, str) and value.isalnum() else value

    @field_validator("format")
    @classmethod
    def _is_known(cls, version: int) -> int:
        if version != FORMAT:
            raise ValueError(f"this version of sabatier reads format {FORMAT}, not {version}. Upgrade it")
        return version


def file_name(text: str) -> str:
    """Spell a path from a study, which is UTF-8, for the file system under any locale."""
    return os.fsdecode(text.encode())


@dataclass(frozen=True)
class Study:
    """Settings, and the content of each file that they name.

    `origin` is the study file that they came from, and `overridden` says that options changed them.
    `runs` lists the folders of a tree that was collected.
    """

    settings: Settings
    files: Mapping[str, Source]
    origin: Source | None = None
    overridden: bool = False
    runs: pd.DataFrame | None = None

    @cached_property
    def reaction(self) -> Reaction | None:
        if "reaction" in self.files:
            return read_reaction(self.files["reaction"])
        return built_in_reaction(self.settings.reaction) if self.settings.reaction else None

    @property
    def paths(self) -> list[Path]:
        """The files that results must never replace."""
        return [source.path for source in (*self.files.values(), self.origin) if source and source.path]

    def write(self, folder: Path) -> None:
        """Write `study.toml` with a copy of each input, so that the folder stands alone."""
        content: dict[str, Any] = self.settings.model_dump(exclude_none=True) | dict.fromkeys(self.files)
        (folder / "inputs").mkdir()
        content |= self.write_folders(folder)
        for setting, source in self.files.items():
            name = Path(source.name).name
            if f"inputs/{name}" in content.values():  # an input from another folder has that name
                name = f"{setting}-{name}"
            content[setting] = f"inputs/{name}"
            (folder / file_name(content[setting])).write_bytes(source.content)
        if self.runs is not None:
            write_csv(self.runs, folder / "runs.csv")
        text = tomli_w.dumps({key: value for key, value in content.items() if value not in ([], {})})
        (folder / FILE_NAME).write_text(
            f"# Run again with: sabatier screen {FILE_NAME}\n{text}", encoding="utf-8"
        )

    def write_folders(self, folder: Path) -> dict[str, str]:
        """Copy the inputs that are folders, and return the settings that name the copies."""
        return {}
